// How the clusters differ in a label that is a number or has two classes.

import { fill, h } from "../lib/dom.js";
import { figure, fixed, percent, whole } from "../lib/format.js";
import { bar, card, heads, table } from "./blocks.js";
import { clusterName, clusterOf, colourOf } from "./marks.js";

export const rate = (share) => `${fixed(100 * share, 1)}%`;
const known = (value, spell) => (value == null ? "–" : spell(value));

/** Null without an outcome. The element's `redraw()` takes up new names. */
export function outcomeCard(clustering) {
  const { outcome } = clustering;
  if (!outcome) return null;
  const isRate = outcome.case != null;
  const spell = isRate ? rate : figure;
  const segments = outcome.clusters.toSorted(
    (one, other) => (other.value ?? -Infinity) - (one.value ?? -Infinity),
  );
  const values = segments.map(({ value }) => value ?? 0);
  const [low, high] = [Math.min(0, ...values), Math.max(...values)];
  const body = h("div");

  const row = ({ id, rows, value, interval, lift, share_of_total: share }) =>
    h(
      "tr",
      h("th.wrap", { scope: "row" }, clusterName(clusterOf(clustering, id))),
      h("td.number", h("b", known(value, spell))),
      h("td.long", value != null && bar((value - low) / (high - low || 1), colourOf(id))),
      h("td.number.hint", interval?.map(spell).join(" to ") ?? "–"),
      h("td.number", lift == null ? "–" : `× ${fixed(lift, 2)}`),
      h("td.number", known(share, percent)),
      h("td.number", whole(rows)),
    );

  function redraw() {
    const [value, share] = isRate ? ["#Rate", "#Of all cases"] : ["#Mean", "#Of the total"];
    const head = heads("Cluster", value, "_Bar", "#95% interval", "#Lift", share, "#Rows");
    fill(body, table("Outcome by cluster", head, segments.map(row)));
  }

  redraw();
  const what = isRate
    ? `How often “${outcome.label}” is ${outcome.case}`
    : `Mean “${outcome.label}”`;
  const hint = `All rows: ${spell(outcome.overall)}`;
  return Object.assign(card({ title: what, hint, flush: true }, body), { redraw });
}
