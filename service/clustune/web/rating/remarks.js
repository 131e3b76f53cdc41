// Orders and remarks on the clusters, columns and rows of the clustering on screen.

import { fill, h } from "../lib/dom.js";
import { withMenu } from "../lib/popovers.js";
import { attempt, unhurried } from "../lib/problems.js";
import { clusterName, lock } from "../parts/marks.js";
import { COLUMN_ORDERS, orderForms } from "./forms.js";
import { holdOn, ordersCard } from "./orders.js";

const COLUMN_STATES = { matters: "matters", ignore: "left out" };

/** The `desk` has the `session`, its `dataset`, `log`, `orders`, `latest` proposal and `news`,
 * and `give`, `undo`, `pin` and `unpin`, which also tell the analyst. */
export function remarksOn(clustering, desk) {
  const forms = orderForms(clustering, desk);
  const watchers = [];
  const watch = (update) => watchers.push(update) && update();

  /** A menu's item. A refusal is shown at the button that opened the menu. */
  const item = (label, anchor, work) =>
    h("button", { onclick: () => attempt(anchor, unhurried(work)) }, label);

  function clusterLock(cluster) {
    const place = h("span.lock-place");
    watch(() => fill(place, lock(holdOn(cluster, desk.orders, desk.latest))));
    return place;
  }

  function clusterTools(cluster) {
    const order = (remark, more) => () =>
      desk.give({
        kind: "cluster",
        clustering_id: clustering.id,
        cluster: cluster.id,
        remark,
        ...more,
      });
    const label = (button, verb) =>
      Object.assign(fill(button, verb), { ariaLabel: `${verb} ${cluster.name}` });
    const isKept = () => holdOn(cluster, desk.orders, desk.latest) === "kept";
    const flip = () => attempt(keep, unhurried(order(isKept() ? "release" : "keep")));
    const keep = h("button.chip", { onclick: flip });
    watch(() => label(keep, isKept() ? "Release" : "Keep").classList.toggle("on", isKept()));
    const split = label(h("button.chip", { onclick: () => forms.split(cluster) }), "Split");
    const merge = label(h("button.chip"), "Merge");
    const others = () =>
      clustering.clusters
        .filter((other) => other !== cluster)
        .map((other) => item(clusterName(other), merge, order("merge", { other: other.id })));
    return [keep, split, withMenu(merge, `Merge ${cluster.name} with`, others)];
  }

  function columnHead(column, label) {
    const state = h("span.tag");
    const button = h("button.bare.column", label, state);
    const standing = () => desk.orders.orders.find((order) => order.column === column)?.about;
    watch(() => fill(state, COLUMN_STATES[standing()]));
    return withMenu(button, column, () =>
      [...COLUMN_ORDERS, ["release", "Release it"]]
        .filter(([remark]) => remark !== (standing() ?? "release"))
        .map(([remark, text]) =>
          item(text, button, () => desk.give({ kind: "column", column, remark })),
        ),
    );
  }

  function moreOrders() {
    const button = h("button.small", "More orders");
    return withMenu(button, "More orders", () => [
      h("button", { onclick: forms.rule }, "Set rows apart by a rule…"),
      h("button", { onclick: forms.sizes }, "Number and size of clusters…"),
      h("button", { onclick: forms.column }, "An order on a column…"),
      h("hr"),
      item("Make this the result", button, desk.pin),
    ]);
  }

  function orders() {
    const element = ordersCard(desk, forms);
    watch(element.refresh);
    return element;
  }

  /** Each is pressed while its answer stands. */
  const rowPair = (first, second) =>
    [true, false].map((together) => {
      const answer = { kind: "rows", first, second, together };
      const given = () => desk.log.latest(answer);
      const flip = unhurried(() => (given() ? desk.undo(given()) : desk.give(answer)));
      const label = together ? "Belong together" : "Belong apart";
      const button = h("button.small", { onclick: () => attempt(button, flip) }, label);
      watch(() => (button.ariaPressed = Boolean(given())));
      return button;
    });

  const refresh = () => watchers.forEach((update) => update());
  return { clusterLock, clusterTools, columnHead, moreOrders, orders, rowPair, refresh };
}
