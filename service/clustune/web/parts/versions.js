// A table's versions: adding one, and downloading, restoring or deleting an earlier one.

import { download, post, remove, upload } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { moment, whole } from "../lib/format.js";
import { withMenu } from "../lib/popovers.js";
import { attempt } from "../lib/problems.js";
import { card, confirmDelete, heads, notes, table, tag } from "./blocks.js";
import { dropzone } from "./dropzone.js";
import { FORMATS, tick } from "./fields.js";

const ORIGINS = {
  upload: "Uploaded",
  append: "Rows added",
  replace: "Rows replaced",
  retype: "Columns changed",
};

function actions(path, version, isLatest, route) {
  const what = `version ${version}`;
  const button = h("button.small", { "aria-label": `Actions on ${what}` }, "Actions");
  const item = (text, work) => h("button", { onclick: () => attempt(button, work) }, text);
  const restore = () => post(`${path}/versions/${version}/restore`).then(route.reload);
  const drop = () => remove(`${path}/versions/${version}`).then(route.reload);
  const onclick = () => confirmDelete(what, "The other versions keep all of their rows.", drop);
  return withMenu(button, `Version ${version}`, () => [
    FORMATS.map(([format, name]) =>
      item(`Download (${name})`, () => download(`${path}/versions/${version}/export`, { format })),
    ),
    !isLatest && [
      h("hr"),
      item("Restore as the latest version", restore),
      h("button", { onclick }, "Delete…"),
    ],
  ]);
}

export function versionsCard(session, versions, route) {
  const path = `/datasets/${session.dataset_id}`;
  const rows = versions.map(({ version, origin, row_count, created_at }, at) => {
    const inUse = version === session.dataset_version && tag("In use", "good");
    return h(
      "tr",
      h("th", { scope: "row" }, version, " ", inUse),
      h("td.wrap", ORIGINS[origin], h("p.hint", moment(created_at))),
      h("td.number", { "data-unit": "rows" }, whole(row_count)),
      h("td.actions", actions(path, version, at === 0, route)),
    );
  });
  const way = (value, text) =>
    tick({ type: "radio", name: "way", value, checked: value === "rows" }, text);
  const ways = h(
    "div.fields.options",
    { role: "radiogroup", "aria-label": "What the file does" },
    way("rows", "Add rows to the table"),
    way("versions", "Replace all of its rows"),
  );
  const send = (form, watching) =>
    upload(`${path}/${ways.querySelector(":checked").value}`, form, watching).then(route.reload);
  return card(
    { title: "Versions of the table", hint: "Earlier ones are kept", flush: true },
    h("div.stack.inset", ways, dropzone("Drop newer data here", send), notes(versions[0].notes)),
    table("Versions", heads("Version", "Change", "#Rows", "_Actions"), rows, "listing"),
  );
}
