// Typical and borderline rows, any two of which can be said to belong together or apart.

import { fill, h } from "../lib/dom.js";
import { rowNumber } from "../lib/format.js";
import { card, heads } from "../parts/blocks.js";
import { clusterName, clusterOf } from "../parts/marks.js";
import { columnOrder } from "../parts/profiles.js";
import { rowsTable } from "../parts/rows.js";

const MOST_ROWS = 60;

/** Every cluster's most typical row, then every cluster's second, and the borderline ones last. */
function examples(clusters) {
  const ranked = (kind) =>
    clusters
      .flatMap((cluster) => cluster[kind].map((example, rank) => ({ ...example, cluster, rank })))
      .sort((one, other) => one.rank - other.rank);
  const [typical, borderline] = [ranked("typical"), ranked("borderline")];
  const firsts = (rows) => rows.filter((row) => row.rank === 0);
  const all = clusters.length > 1 ? [...firsts(typical), ...firsts(borderline)] : [];
  const distinct = new Map([...all, ...typical, ...borderline].map((each) => [each.row, each]));
  return [...distinct.values()].slice(0, Math.max(MOST_ROWS, clusters.length));
}

/** The element's `highlight(id)` narrows it to one cluster, or to none with null. */
export function exampleRows(clustering, dataset, remarks) {
  const present = clustering.clusters[0].typical[0]?.values ?? {};
  const names = columnOrder(clustering, dataset).filter((name) => Object.hasOwn(present, name));
  const [tools, body] = [h("div.tools"), h("div.rows")];
  let picked = [];

  function showTools() {
    const [first, second] = picked.toSorted((one, other) => one - other);
    const hint = [
      "Tick two rows to say whether they belong together",
      `Row ${rowNumber(first)} and…`,
      `Rows ${rowNumber(first)} and ${rowNumber(second)}`,
    ][picked.length];
    fill(tools, h("span.hint", hint), picked.length === 2 && remarks.rowPair(first, second));
    for (const box of body.querySelectorAll("input")) box.checked = picked.includes(+box.value);
  }

  function pick(row) {
    picked = picked.includes(row) ? picked.filter((r) => r !== row) : [...picked, row].slice(-2);
    showTools();
  }

  function line({ row, values, cluster, rival }) {
    const about = { value: row, "aria-label": `Row ${rowNumber(row)}`, onchange: () => pick(row) };
    const box = h("label.tick", h("input", { type: "checkbox", ...about }), rowNumber(row));
    const place = rival == null ? "typical" : `near ${clusterOf(clustering, rival).name}`;
    const lead = [
      h("th", { scope: "row" }, box),
      h("td", clusterName(cluster)),
      h("td.hint", { title: place }, place),
    ];
    return { lead, values };
  }

  const element = card({ title: "Example rows", tools, flush: true, kind: "examples" }, body);
  element.highlight = (id) => {
    const clusters = clustering.clusters.filter((cluster) => id === null || cluster.id === id);
    const head = heads("Row", "Cluster", "Place");
    fill(body, rowsTable("Example rows", head, names, examples(clusters).map(line)));
    showTools();
  };
  element.highlight(null);
  return element;
}
