// What differs between a clustering and the one it was compared with.

import { h, shortened } from "../lib/dom.js";
import { counted, percent, whole } from "../lib/format.js";
import { clusterName, clusterOf } from "./marks.js";

const SHOWN = 3;
const NOTICEABLE_WEIGHT = 0.01;

const arrow = () => [h("span.hint", { "aria-hidden": true }, "→"), h("span.unseen", " to ")];

/** `before` need only have `clusters`. */
export function changes(clustering, before) {
  const { moved_share: share, moved_rows: moved, flows, weight_changes } = clustering.comparison;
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
  const weightLines = weight_changes
    .filter((change) => Math.abs(change.after - change.before) >= NOTICEABLE_WEIGHT)
    .slice(0, SHOWN)
    .map(({ column, before: was, after }) =>
      h(
        "li",
        shortened("span.clip", column, 24),
        h("span.number", percent(was), " ", arrow(), " ", h("b", percent(after))),
      ),
    );
  return h(
    "div.changes",
    h("p", moved ? [h("b", percent(share)), ` of rows moved (${whole(moved)})`] : "No row moved."),
    flowLines.length > 0 && h("ul", { "aria-label": "Largest moves" }, flowLines),
    weightLines.length > 0 && h("ul", { "aria-label": "Largest changes of weight" }, weightLines),
  );
}
