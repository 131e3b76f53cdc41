// What differs between a clustering and the one it was compared with.

import { h, shortened } from "../lib/dom.js";
import { counted, percent, shaped, whole } from "../lib/format.js";
import { later } from "./blocks.js";
import { influenceOf } from "./influence.js";
import { clusterName, clusterOf } from "./marks.js";

const SHOWN = 3;
const NOTICEABLE = 0.03;

const arrow = () => [h("span.hint", { "aria-hidden": true }, "→"), h("span.unseen", " to ")];

/** Of the columns that `clustering` profiles, which has their influence at hand. */
async function influenceChanges({ columns, shapes }, against) {
  const before = new Map(await influenceOf(against));
  const lines = columns
    .map(({ name, influence }) => ({ name, was: before.get(name) ?? 0, now: influence }))
    .filter(({ was, now }) => Math.abs(now - was) >= NOTICEABLE)
    .sort((one, other) => Math.abs(other.now - other.was) - Math.abs(one.now - one.was))
    .slice(0, SHOWN)
    .map(({ name, was, now }) =>
      h(
        "li",
        shortened("span.clip", shaped(name, shapes), 32),
        h("span.number", "influence ", percent(was), " ", arrow(), " ", h("b", percent(now))),
      ),
    );
  return lines.length > 0 && h("ul", { "aria-label": "Largest changes of influence" }, lines);
}

/** `before` need only have `clusters`. */
export function changes(clustering, before) {
  const { moved_share: share, moved_rows: moved, flows, against } = clustering.comparison;
  const flowLines = flows
    .filter((flow) => flow.moved && flow.before !== flow.after)
    .slice(0, SHOWN)
    .map((flow) =>
      h(
        "li",
        clusterName(clusterOf(before, flow.before)),
        arrow(),
        clusterName(clusterOf(clustering, flow.after)),
        h("span.number", counted(flow.rows, "row")),
      ),
    );
  return h(
    "div.changes",
    h("p", moved ? [h("b", percent(share)), ` of rows moved (${whole(moved)})`] : "No row moved."),
    flowLines.length > 0 && h("ul", { "aria-label": "Largest moves" }, flowLines),
    moved > 0 && later("div", null, () => influenceChanges(clustering, against)),
  );
}
