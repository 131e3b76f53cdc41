// Places the rows of another file in the best clustering's clusters.

import { upload, uploadAndDownload } from "../lib/api.js";
import { announce, fill, h } from "../lib/dom.js";
import { counted, listed, percent, rowNumber, whole } from "../lib/format.js";
import { withMenu } from "../lib/popovers.js";
import { attempt } from "../lib/problems.js";
import { bar, card, heading, heads, notes, table } from "../parts/blocks.js";
import { dropzone } from "../parts/dropzone.js";
import { field, FORMATS, select } from "../parts/fields.js";
import { influenceOf } from "../parts/influence.js";
import { clusterName, colourOf } from "../parts/marks.js";
import { noResultYet } from "./session.js";

const NAMED_ROWS = 8;
const CLASSIFIERS = [
  ["ncc", "The nearest centroid, refined to tell the classes apart"],
  ["1nn", "The nearest known row’s class"],
];

function someRows(rows) {
  const first = rows.slice(0, NAMED_ROWS).map(rowNumber).join("; ");
  return rows.length > NAMED_ROWS ? `${first}; …` : first;
}

function warnings({ notes: said, far, unseen, blank }) {
  const distant = [...far.keys()].filter((row) => far[row]);
  return [
    ...said,
    distant.length > 0 &&
      `${counted(distant.length, "row")} far from every cluster: ${someRows(distant)}`,
    ...Object.entries(unseen).map(
      ([column, rows]) =>
        `${counted(rows.length, "row")} with a new value in “${column}”, placed by the other ` +
        `columns: ${someRows(rows)}`,
    ),
    ...Object.entries(blank).map(
      ([column, rows]) =>
        `${counted(rows.length, "row")} with a blank in “${column}”: ${someRows(rows)}`,
    ),
  ].filter(Boolean);
}

function countsTable({ clusters }, best, knownRows) {
  const counts = new Map();
  for (const id of clusters) counts.set(id, (counts.get(id) ?? 0) + 1);
  const rows = best.clusters.map((cluster) => {
    const count = counts.get(cluster.id) ?? 0;
    const share = count / (clusters.length || 1);
    return h(
      "tr",
      h("th.wrap", { scope: "row" }, clusterName(cluster)),
      h("td.number", whole(count)),
      h("td.long", bar(share, colourOf(cluster.id))),
      h("td.number", percent(share)),
      h("td.number.hint", percent(cluster.size / knownRows)),
    );
  });
  const head = heads("Cluster", "#New rows", "_Bar", "#Share", "#In the table");
  return table("New rows by cluster", head, rows);
}

export async function assignView(route, { session }) {
  const { best, label } = session;
  if (!best) return noResultYet("Assign", session);
  const path = `/clusterings/${best.id}/predict`;
  const outcome = h("div.stack");
  const classifier = select({}, CLASSIFIERS);

  function downloads(form) {
    const button = h("button.primary.small", "Download");
    const stem = form.get("file").name.replace(/(\.\w+)?(\.gz)?$/, "");
    const item = ([format, text]) => {
      const query = { classifier: classifier.value, download: format };
      const work = () => uploadAndDownload(`${stem}-clusters.${format}`, path, form, { query });
      return h("button", { onclick: () => attempt(button, work) }, text);
    };
    return withMenu(button, "These rows with their clusters", () => FORMATS.map(item));
  }

  async function send(form, onProgress) {
    fill(outcome);
    const placed = await upload(path, form, { onProgress, signal: route.signal });
    const title = `${counted(placed.clusters.length, "row")} assigned`;
    const about = { title, hint: form.get("file").name, tools: downloads(form), flush: true };
    fill(
      outcome,
      notes(warnings(placed)),
      card(about, countsTable(placed, best, session.row_count)),
    );
    announce(title);
  }

  const used = (await influenceOf(best.id)).filter(([, , weight]) => weight > 0);
  const needed = `Columns are matched by name: ${listed(used.map(([name]) => name))}.`;
  const content = h(
    "div.page.medium",
    heading(
      "Assign new rows",
      `Each row goes to its nearest cluster; nothing is stored. ${needed}`,
    ),
    dropzone("Drop a file of new rows here", send),
    label && h("div.inline", field(`Predict “${label}” in the download from`, classifier)),
    outcome,
  );
  return { title: "Assign", content };
}
