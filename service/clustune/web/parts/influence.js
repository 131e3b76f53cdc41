// What drives a clustering: each column's measured influence, with its weight beside it.

import { get } from "../lib/api.js";
import { fill, h, shortened } from "../lib/dom.js";
import { finePercent, shapeOfColumn, whole } from "../lib/format.js";
import { bar, later } from "./blocks.js";

const FIRST = 10;

export const INFLUENCE = "The share of rows that change cluster when a column alone is shuffled";

/** Follows a column's name, as in "income, by ratio". */
export const shapeNote = (name, shapes) =>
  shapeOfColumn(name, shapes) && h("span.hint", { title: shapes[name] }, `, ${shapes[name]}`);

const asked = new Map();

/** `[column, influence, weight]`, the strongest first. A clustering is asked about once. */
export function influenceOf(id) {
  const ranked = ({ columns, weights }) =>
    Object.entries(columns)
      .map(([name, share]) => [name, share, weights[name]])
      .sort((one, other) => other[1] - one[1] || other[2] - one[2]);
  if (!asked.has(id)) {
    asked.set(id, get(`/clusterings/${id}/influence`).then(ranked));
    asked.get(id).catch(() => asked.delete(id));
  }
  return asked.get(id);
}

function bars(sorted, shapes) {
  const first = sorted.slice(0, FIRST).filter(([, , weight]) => weight > 0);
  const list = h("ul.weights.influence", { "aria-label": "Influence" });
  const toggle = h("button.small", { onclick: () => show(toggle.ariaExpanded !== "true") });

  function show(all) {
    const lines = (all ? sorted : first).map(([name, share, weight]) =>
      h(
        "li",
        h("span.influencer", shortened("span.clip", name, 30), shapeNote(name, shapes)),
        share ? bar(share / sorted[0][1]) : h("span"),
        h("b.number", finePercent(share)),
        h("span.hint", `weight ${finePercent(weight)}`),
      ),
    );
    fill(list, lines).tabIndex = all ? 0 : -1;
    fill(toggle, all ? "Show the strongest" : `Show all ${whole(sorted.length)}`);
    toggle.ariaExpanded = all;
  }

  show(false);
  return [list, sorted.length > first.length && h("div", toggle)];
}

export const influenceBars = ({ id, shapes }) =>
  later("div.stack", "Measuring…", async () => bars(await influenceOf(id), shapes));
