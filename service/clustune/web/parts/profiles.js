// The grid of clusters against the columns that set them apart.

import { h, shortened } from "../lib/dom.js";
import { figure, finePercent, percent, shapeOfColumn, whole } from "../lib/format.js";
import { bar } from "./blocks.js";
import { INFLUENCE } from "./influence.js";
import { clusterName, colourOf } from "./marks.js";
import { wideTable } from "./wide.js";

const ROOMY_CLUSTERS = 4;
const CLEAR_EFFECT = 0.5;
const FULL_EFFECT = 1.6;

/** The label, the columns that a cluster's description names, then the other profiled ones. */
function tellingColumns({ clusters, columns, label }) {
  const named = new Set(clusters.flatMap((cluster) => cluster.distinguishing));
  const sorted = columns.toSorted((one, other) => named.has(other.name) - named.has(one.name));
  return label ? [label, ...sorted] : sorted;
}

/** The table's column names: what names a row, those of the grid in its order, then the rest. */
export function columnOrder(clustering, { columns }) {
  const naming = columns.filter((column) => column.kind === "text").slice(0, 1);
  return [
    ...new Set([...naming, ...tellingColumns(clustering), ...columns].map(({ name }) => name)),
  ];
}

export const levelName = (level) => level ?? "blank";

export function details(cell) {
  const spread = [cell.lower_quartile, cell.upper_quartile].map(figure).join(" to ");
  const lines = cell.levels.length
    ? cell.levels.map(
        ({ level, share, overall_share: overall }) =>
          `${levelName(level)}: ${percent(share)} (all rows: ${percent(overall)})`,
      )
    : [`Median ${cell.text}, mean ${figure(cell.mean)}`, `Middle half: ${spread}`];
  return [...lines, cell.missing_share > 0 && `${percent(cell.missing_share)} blank`]
    .filter(Boolean)
    .join("\n");
}

/** A cell is tinted if it stands out, and bold if it is `named` in its cluster's description. */
function valueCell(cell, named) {
  const [lead] = cell.levels;
  const side = cell.effect < 0 ? "below" : "above";
  const effect = Math.abs(cell.effect);
  const clear = effect >= CLEAR_EFFECT;
  const heat = clear ? Math.min(effect / FULL_EFFECT, 1) : 0;
  const direction = clear && [
    h("span.arrow", { "aria-hidden": true }, side === "below" ? "▼" : "▲"),
    h("span.unseen", `${side} average, `),
  ];
  const content = lead
    ? [shortened("span.value", levelName(lead.level), 18), h("span.share", percent(lead.share))]
    : h("span", direction, cell.text);
  const look = { class: [lead ? "level" : side, named && "telling"], style: { "--heat": heat } };
  return h("td", { title: details(cell) }, h("div.heat", look, content));
}

/** `onPick(id)` hears of a click on a cluster's name, and the element's `highlight(id)` marks
 * it. `clusterLock(cluster)`, `clusterTools(cluster)` and `columnHead(name, label)` add to it. */
export function profileGrid(clustering, extras = {}) {
  const { onPick, clusterLock, clusterTools, columnHead, dense } = extras;
  const { clusters } = clustering;
  const largest = Math.max(...clusters.map((cluster) => cluster.share));
  const pickers = new Map();

  function head(column) {
    const name = shortened("span.clamp", column.name, 26);
    if (column === clustering.label) return [name, h("span.weight", "the label")];
    const about = { title: `${INFLUENCE}. Its weight is ${finePercent(column.weight)}.` };
    const shape = shapeOfColumn(column.name, clustering.shapes);
    return [
      columnHead?.(column.name, name) ?? name,
      shape && h("span.shape", { title: shape }, shape),
      h("span.weight", about, finePercent(column.influence)),
    ];
  }

  const cellsOf = (column) => [
    h("th", { scope: "col" }, head(column)),
    ...clusters.map((cluster, at) =>
      valueCell(column.clusters[at], cluster.distinguishing.includes(column.name)),
    ),
    valueCell(column.overall),
  ];

  const rows = clusters.map((cluster) => {
    const { id, size, share, description } = cluster;
    const pick = { "aria-pressed": false, onclick: () => onPick(id) };
    const name = onPick ? h("button.bare", pick, clusterName(cluster)) : clusterName(cluster);
    pickers.set(id, name);
    const who = h(
      "div.who",
      name,
      clusterLock?.(cluster),
      h("span.size", `${whole(size)} · ${percent(share)}`, bar(share / largest, colourOf(id))),
      clusterTools && h("div.remarks", clusterTools(cluster)),
    );
    const words = h("p.description.clamp", { title: description }, description);
    return h("tr", h("th", { scope: "row" }, who, words));
  });

  const total = clusters.reduce((sum, cluster) => sum + cluster.size, 0);
  const overall = h(
    "tr.overall",
    h("th", { scope: "row" }, h("div.who", "All rows", h("span.size", whole(total)))),
  );
  const corner = h("th", { scope: "col" }, "Cluster", h("span.weight", "Column’s influence"));
  const kind = ["profiles", (dense || clusters.length > ROOMY_CLUSTERS) && "dense"];
  const columns = tellingColumns(clustering);
  const element = wideTable("Cluster profiles", corner, [rows, overall], {
    columns,
    cellsOf,
    kind,
  });
  element.highlight = (chosen) => {
    for (const [id, picker] of pickers) picker.ariaPressed = id === chosen;
  };
  return element;
}

export const profileKey = () =>
  h(
    "p.key",
    h("span.heat.above", "▲ high median"),
    h("span.heat.below", "▼ low median"),
    h("span.heat.level", "frequent here"),
  );
