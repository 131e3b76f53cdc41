// The grid of clusters against the columns that set them apart.

import { breakable, h } from "../lib/dom.js";
import { figure, percent, whole } from "../lib/format.js";
import { bar, table } from "./blocks.js";
import { clusterName, colourOf } from "./marks.js";

const ROOMY_CLUSTERS = 4;
const CLEAR_EFFECT = 0.5;
const FULL_EFFECT = 1.6;

/** The profiled columns, those that a cluster's description names first. */
export function tellingColumns({ clusters, columns }) {
  const named = new Set(clusters.flatMap((cluster) => cluster.distinguishing));
  return columns.toSorted((one, other) => named.has(other.name) - named.has(one.name));
}

const levelName = (level) => level ?? "blank";

function details(cell) {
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

function valueCell(cell) {
  const [lead] = cell.levels;
  const side = cell.effect < 0 ? "below" : "above";
  const clear = Math.abs(cell.effect) >= CLEAR_EFFECT;
  const heat = clear ? Math.min(Math.abs(cell.effect) / FULL_EFFECT, 1) : 0;
  const direction = clear && [
    h("span.arrow", { "aria-hidden": true }, side === "below" ? "▼" : "▲"),
    h("span.unseen", `${side} average, `),
  ];
  const content = lead
    ? [h("span.clip", levelName(lead.level)), h("span.share", percent(lead.share))]
    : h("span.clip", direction, cell.text);
  const look = { class: lead ? "level" : side, style: { "--heat": heat } };
  return h("td", { title: details(cell) }, h("div.heat", look, content));
}

/** `onPick(id)` hears of a click on a cluster's name, and the element's `highlight(id)` marks
 * it. `clusterTools(cluster)` and `columnHead(name, label)` add controls. */
export function profileGrid(clustering, { onPick, clusterTools, columnHead, dense } = {}) {
  const { clusters } = clustering;
  const columns = tellingColumns(clustering);
  const largest = Math.max(...clusters.map((cluster) => cluster.share));
  const pickers = new Map();

  const head = columns.map(({ name, weight }) => {
    const label = h("span.clamp", { title: name }, breakable(name));
    const weighs = h("span.weight", { title: "Its weight in the distance" }, percent(weight));
    return h("th", { scope: "col" }, columnHead?.(name, label) ?? label, weighs);
  });

  const rows = clusters.map((cluster, at) => {
    const { id, size, share, description } = cluster;
    const pick = { "aria-pressed": false, onclick: () => onPick(id) };
    const name = onPick ? h("button.bare", pick, clusterName(cluster)) : clusterName(cluster);
    pickers.set(id, name);
    const about = [
      h(
        "div.who",
        name,
        h("span.size", `${whole(size)} · ${percent(share)}`, bar(share / largest, colourOf(id))),
        clusterTools && h("div.remarks", clusterTools(cluster)),
      ),
      h("p.description.clamp", { title: description }, description),
    ];
    const cells = columns.map((column) => valueCell(column.clusters[at]));
    return h("tr", h("th", { scope: "row" }, about), cells);
  });

  const total = clusters.reduce((sum, cluster) => sum + cluster.size, 0);
  const overall = h(
    "tr.overall",
    h("th", { scope: "row" }, h("div.who", "All rows", h("span.size", whole(total)))),
    columns.map((column) => valueCell(column.overall)),
  );
  const corner = h("th", { scope: "col" }, "Cluster", h("span.weight", "Column’s weight"));
  const kind = ["profiles", (dense || clusters.length > ROOMY_CLUSTERS) && "dense"];
  const element = table("Cluster profiles", [corner, head], [rows, overall], kind);
  element.highlight = (chosen) => {
    for (const [id, picker] of pickers) picker.ariaPressed = id === chosen;
  };
  return element;
}

export const profileKey = () =>
  h(
    "p.key",
    h("span", "Medians:"),
    h("span.heat.above", "▲ high"),
    h("span.heat.below", "▼ low"),
    h("span.heat.level", "typical value"),
  );
