// Places the rows of another file in the clusters of the result or, with `clustering` in the
// address, of an earlier clustering.

import { get, upload, uploadAndDownload } from "../lib/api.js";
import { announce, fill, h } from "../lib/dom.js";
import { counted, figure, listed, moment, percent, rowNumber, whole } from "../lib/format.js";
import { withMenu } from "../lib/popovers.js";
import { attempt } from "../lib/problems.js";
import { sessionLink } from "../lib/router.js";
import { kept } from "../lib/tab.js";
import { bar, card, heading, heads, notes, table } from "../parts/blocks.js";
import { dropzone } from "../parts/dropzone.js";
import { field, FORMATS, select } from "../parts/fields.js";
import { influenceOf } from "../parts/influence.js";
import { clusterName, colourOf } from "../parts/marks.js";
import { rate } from "../parts/outcome.js";
import { resultLink } from "../parts/pinning.js";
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

/** What each cluster leads one to expect of the label, by its id. */
function expectations({ clusters, probabilities, values }, outcome) {
  if (values) return Object.fromEntries(clusters.map((id, row) => [id, values[row]]));
  const chance = (chances) => {
    const likeliest = Object.keys(chances).reduce((a, b) => (chances[b] > chances[a] ? b : a));
    const name = outcome?.case ?? likeliest;
    return `${rate(chances[name])} ${name}`;
  };
  const entries = Object.entries(probabilities ?? {});
  return Object.fromEntries(entries.map(([id, chances]) => [id, chance(chances)]));
}

/** All that the view shows of an assignment. It is small, so the tab can keep it. */
function summarised(placed, file, clustering) {
  const counts = {};
  for (const id of placed.clusters) counts[id] = (counts[id] ?? 0) + 1;
  const total = placed.clusters.length;
  const expected = expectations(placed, clustering.outcome);
  const notes = warnings(placed);
  return { file: file.name, clustering: clustering.id, total, counts, expected, notes };
}

function countsTable({ counts, total, expected }, { clusters }, label) {
  const knownRows = clusters.reduce((sum, { size }) => sum + size, 0);
  const rows = clusters.map((cluster) => {
    const count = counts[cluster.id] ?? 0;
    const share = count / (total || 1);
    return h(
      "tr",
      h("th.wrap", { scope: "row" }, clusterName(cluster)),
      h("td.number", whole(count)),
      h("td.long", bar(share, colourOf(cluster.id))),
      h("td.number", percent(share)),
      h("td.number.hint", percent(cluster.size / knownRows)),
      label && h("td.number", figure(expected[cluster.id])),
    );
  });
  const last = label && `#Expected “${label}”`;
  const head = heads("Cluster", "#New rows", "_Bar", "#Share", "#In the table", last);
  return table("New rows by cluster", head, rows);
}

/** The last file, for its download. No copy of it is stored, so a reload loses it. */
let last = { key: null, form: null };

export async function assignView(route, { session }) {
  const { best, label } = session;
  if (!best) return noResultYet("Assign", session);
  const find = (id) =>
    id === best.id && !label ? best : get(`/clusterings/${encodeURIComponent(id)}`);
  const clustering = await find(route.query.clustering ?? best.id);
  const key = `assigned.${session.id}`;
  const outcome = h("div.stack");
  const classifier = select({}, CLASSIFIERS);

  function named({ id, created_at: when }) {
    if (id === best.id) return resultLink(session);
    const href = sessionLink(session.id, "result", { clustering: id });
    return [h("a", { href }, `the clustering of ${moment(when)}`), ", which is not the result"];
  }

  function downloads(form, { id }) {
    const path = `/clusterings/${id}/predict`;
    const button = h("button.primary.small", "Download");
    const stem = form.get("file").name.replace(/(\.\w+)?(\.gz)?$/, "");
    const item = ([format, text]) => {
      const query = { classifier: classifier.value, download: format };
      const work = () => uploadAndDownload(`${stem}-clusters.${format}`, path, form, { query });
      return h("button", { onclick: () => attempt(button, work) }, text);
    };
    return withMenu(button, "These rows with their clusters", () => FORMATS.map(item));
  }

  function show(summary, by) {
    const tools =
      last.key === key
        ? downloads(last.form, by)
        : h("span.hint", "To download them, choose the file again");
    const title = `${counted(summary.total, "row")} assigned`;
    const about = { title, hint: summary.file, tools, flush: true };
    const basis = h("p.hint.inset", "By ", named(by), ".");
    fill(outcome, notes(summary.notes), card(about, basis, countsTable(summary, by, label)));
    return title;
  }

  async function send(form, { onProgress, signal }) {
    fill(outcome);
    const watching = { onProgress, signal: AbortSignal.any([signal, route.signal]) };
    const placed = await upload(`/clusterings/${clustering.id}/predict`, form, watching);
    const summary = summarised(placed, form.get("file"), clustering);
    kept.set(key, summary);
    last = { key, form };
    announce(show(summary, clustering));
  }

  const earlier = kept.get(key);
  if (earlier) show(earlier, await find(earlier.clustering));
  const used = (await influenceOf(clustering.id)).filter(([, , weight]) => weight > 0);
  const needed = `Columns are matched by name: ${listed(used.map(([name]) => name))}.`;
  const content = h(
    "div.page.medium",
    heading("Assign new rows", [
      ["This uses ", named(clustering), ". "],
      `Each row goes to its nearest cluster, and the server stores nothing. ${needed}`,
    ]),
    dropzone("Drop a file of new rows here", send),
    session.label_kind !== "number" &&
      label &&
      h("div.inline", field(`Predict “${label}” in the download from`, classifier)),
    outcome,
  );
  return { title: "Assign", content };
}
