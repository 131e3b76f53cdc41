// Remarks on the clusters, columns and rows of the clustering on screen. Each is saved at once,
// and the clustering stays until it is rated, so that several can be made.

import { fill, h } from "../lib/dom.js";
import { openDialog, withMenu } from "../lib/popovers.js";
import { actionButton, attempt, errorSlot, unhurried } from "../lib/problems.js";
import { field, select } from "../parts/fields.js";
import { clusterName } from "../parts/marks.js";

const COLUMN_REMARKS = [
  ["matters", "This column matters", "matters"],
  ["ignore", "Leave it out", "left out"],
];

/** `desk` has the `log`, and `give` and `undo`, which also tell the analyst. */
export function remarksOn(clustering, desk) {
  const { log } = desk;
  const watchers = [];
  const watch = (update) => watchers.push(update) && update();

  /** Pressed while the answer stands. A refusal is shown at `anchor`. */
  function toggle(selector, label, answer, anchor) {
    const flip = () => (log.latest(answer) ? desk.undo(log.latest(answer)) : desk.give(answer));
    const onclick = () => attempt(anchor ?? button, unhurried(flip));
    const button = h(selector, { onclick }, label);
    watch(() => (button.ariaPressed = Boolean(log.latest(answer))));
    return button;
  }

  function clusterTools(cluster) {
    const about = { kind: "cluster", clustering_id: clustering.id, cluster: cluster.id };
    const merging = { ...about, remark: "merge" };
    const plain = ["Keep", "Split"].map((label) => {
      const button = toggle("button.chip", label, { ...about, remark: label.toLowerCase() });
      return Object.assign(button, { ariaLabel: `${label} ${cluster.name}` });
    });
    const merge = h("button.chip", { "aria-label": `Merge ${cluster.name}` }, "Merge");
    watch(() => merge.classList.toggle("on", Boolean(log.latest(merging))));
    const others = () =>
      clustering.clusters
        .filter((other) => other !== cluster)
        .map((other) =>
          toggle("button", clusterName(other), { ...merging, other: other.id }, merge),
        );
    return [plain, withMenu(merge, `Merge ${cluster.name} with`, others)];
  }

  function columnHead(column, label) {
    const state = h("span.tag");
    const button = h("button.bare.column", label, state);
    watch(() => {
      const said = log.latest({ kind: "column", column })?.answer.remark;
      fill(state, COLUMN_REMARKS.find(([remark]) => remark === said)?.[2]);
    });
    return withMenu(button, column, () =>
      COLUMN_REMARKS.map(([remark, text]) =>
        toggle("button", text, { kind: "column", column, remark }, button),
      ),
    );
  }

  /** Reaches the columns that the grid has no room for. */
  function anyColumn(columns) {
    const content = (close) => {
      const [choice, slot] = [
        select(
          {},
          columns.map((name) => [name, name]),
        ),
        errorSlot(),
      ];
      const buttons = COLUMN_REMARKS.map(([remark, text]) => {
        const say = () => desk.give({ kind: "column", column: choice.value, remark }).then(close);
        return actionButton("button", text, say, slot);
      });
      const cancel = h("button.quiet", { onclick: close }, "Cancel");
      return [field("Column", choice), slot, h("div.tools", cancel, buttons)];
    };
    const onclick = () => openDialog("Remark on a column", content);
    return h("button.small", { onclick }, "Remark on a column");
  }

  const rowPair = (first, second) =>
    [true, false].map((together) => {
      const label = together ? "Belong together" : "Belong apart";
      return toggle("button.small", label, { kind: "rows", first, second, together });
    });

  const refresh = () => watchers.forEach((update) => update());
  return { clusterTools, columnHead, anyColumn, rowPair, refresh };
}
