// A session's table and its versions, its refreshes, its settings, and its file.

import { download, getAll, patch, post, upload } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, listed, moment, whole } from "../lib/format.js";
import { actionButton, actionForm, errorSlot } from "../lib/problems.js";
import { link } from "../lib/router.js";
import { card, heading, heads, notes, table, tag } from "../parts/blocks.js";
import { dropzone } from "../parts/dropzone.js";
import { field, submitButton, tick } from "../parts/fields.js";
import { refreshCard } from "../parts/refresh.js";
import { reusedCard } from "../parts/reused.js";
import { optionName } from "../setup/advanced.js";

const ORIGINS = {
  upload: "Uploaded",
  append: "Rows added",
  replace: "Rows replaced",
  retype: "Columns changed",
};

function refreshOffer(session, latest, route) {
  const slot = errorSlot();
  const refresh = () =>
    post(`/sessions/${session.id}/refresh`, { dataset_version: latest.version }).then(route.reload);
  const text =
    `The table has a version ${latest.version}, with ${counted(latest.row_count, "row")}. ` +
    "Refreshing moves this session to it; clusters keep their names.";
  const button = actionButton("button.primary", "Refresh the session", refresh, slot);
  return [h("div.notice.heading", h("p", text), button), slot];
}

function versionsCard(session, versions, route) {
  const rows = versions.map(({ version, origin, row_count, created_at }) =>
    h(
      "tr",
      h(
        "th",
        { scope: "row" },
        version,
        " ",
        version === session.dataset_version && tag("In use", "good"),
      ),
      h("td", ORIGINS[origin]),
      h("td.number", whole(row_count)),
      h("td.hint", moment(created_at)),
    ),
  );
  const way = (value, text) =>
    tick({ type: "radio", name: "way", value, checked: value === "rows" }, text);
  const ways = h(
    "div.fields.options",
    { role: "radiogroup", "aria-label": "What the file does" },
    way("rows", "Add rows to the table"),
    way("versions", "Replace all of its rows"),
  );
  const send = (form, onProgress) => {
    const path = `/datasets/${session.dataset_id}/${ways.querySelector(":checked").value}`;
    return upload(path, form, { onProgress }).then(route.reload);
  };
  return card(
    { title: "Versions of the table", hint: "Earlier ones are kept", flush: true },
    h("div.stack.inset", ways, dropzone("Drop newer data here", send), notes(versions[0].notes)),
    table("Versions", heads("Version", "Change", "#Rows", "When"), rows),
  );
}

function settingsCard(session, route) {
  const path = `/sessions/${session.id}`;
  const { strategy, metric, p, clusterer, seed, representations } = session.options;
  const settings = [
    ["Learns from", session.label ? `“${session.label}”` : "Ratings"],
    ["Columns", listed(session.columns, 6)],
    ["Strategy", optionName(strategy)],
    ["Distance", optionName(metric) + (metric === "minkowski" ? `, p = ${p}` : "")],
    ["Clusterer", optionName(clusterer)],
    ["Representations", representations.map((each) => each.kind).join(", ") || "None"],
    ["Seed", seed],
  ];
  const rename = ({ elements }) =>
    patch(path, { name: elements.name.value.trim() || null }).then(route.reload);
  const name = h("input", { name: "name", value: session.name ?? "", maxlength: 200 });
  return card(
    { title: "This session" },
    actionForm("form.inline", rename, field("Name", name), submitButton("Rename", "button")),
    h(
      "dl.pairs",
      settings.map(([term, value]) => [h("dt", term), h("dd", value)]),
    ),
    notes(session.notes),
    h(
      "div",
      actionButton("button", "Export the session", () => download(`${path}/export`)),
    ),
    h(
      "p.hint",
      "One file with what was learned and none of the rows, to import on another server.",
    ),
  );
}

export async function dataView(route, { session, dataset }) {
  const [versions, refreshes] = await Promise.all([
    getAll(`/datasets/${dataset.id}/versions`),
    getAll(`/sessions/${session.id}/refreshes`),
  ]);
  const [latest] = versions;
  const another = h(
    "a.button",
    { href: link(`/datasets/${dataset.id}`) },
    "New session on this table",
  );
  const content = h(
    "div.page",
    heading("Data", `${dataset.name} · ${counted(dataset.row_count, "row")}`, another),
    latest.version > session.dataset_version && refreshOffer(session, latest, route),
    refreshes.slice(0, 1).map(refreshCard),
    session.reused && reusedCard(session.reused),
    h("div.columns", versionsCard(session, versions, route), settingsCard(session, route)),
    refreshes.slice(1).map(refreshCard),
  );
  return { title: "Data", content };
}
