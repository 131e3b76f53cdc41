// The orders in force: which clusters they hold, and their list.

import { fill, h } from "../lib/dom.js";
import { actionButton } from "../lib/problems.js";
import { sessionLink } from "../lib/router.js";
import { sentence } from "../lib/words.js";
import { card } from "../parts/blocks.js";
import { clusterName, clusterOf } from "../parts/marks.js";

/** "kept", "apart" or nothing. The orders name the clusters of the `latest` proposal, and an
 * earlier clustering may have other rows under the same id. */
export function holdOn(cluster, { kept, apart }, latest) {
  if (clusterOf(latest, cluster.id).size !== cluster.size) return null;
  return (kept.includes(cluster.id) && "kept") || (apart.includes(cluster.id) && "apart");
}

/** Such as "Keep this cluster (Cluster 2)". */
export function orderInWords({ text, clusters }, clustering) {
  const names = clusters.toSorted((a, b) => a - b).map((id) => clusterOf(clustering, id).name);
  return names.length ? `${text} (${names.join(", ")})` : text;
}

/** The answer that ends an order. There is always a number of clusters, so none ends that. */
function releaseOf({ about, column, clusters: [cluster] }, latest) {
  if (column != null) return { kind: "column", column, remark: "release" };
  if (about === "min_share") return { kind: "sizes", min_share: 0 };
  if (about !== "cluster" || !latest) return null;
  return { kind: "cluster", clustering_id: latest.id, cluster, remark: "release" };
}

/** The element's `refresh()` draws it anew from the `desk`. It is hidden while it is empty. */
export function ordersCard(desk, forms) {
  const body = h("div.stack", { tabindex: 0, role: "group", "aria-label": "List of orders" });
  const element = card({ title: "Orders in force", kind: "orders" }, body);

  function line(order) {
    const release = releaseOf(order, desk.latest);
    const button = release
      ? actionButton("button.chip", "Release", () => desk.give(release))
      : h("button.chip", { onclick: forms.sizes }, "Change");
    button.ariaLabel = `${button.textContent}: ${orderInWords(order, desk.latest)}`;
    const held = order.clusters.map((id) => clusterName(clusterOf(desk.latest, id)));
    return h("li", h("div", order.text, h("div.held-ones", held)), button);
  }

  function pinned() {
    const link = h("a", { href: sessionLink(desk.session.id, "result") }, "The result");
    const unpin = actionButton("button.chip", "Unpin", desk.unpin);
    return h("li", h("div", link, " is pinned, so answers don’t change it"), unpin);
  }

  element.refresh = () => {
    const { orders, unmet, pinned_id: pinnedId } = desk.orders;
    const lines = [...orders.map(line).reverse(), pinnedId && pinned()].filter(Boolean);
    const news = [...desk.news, ...unmet.map((why) => `No longer in force: ${why}`)];
    fill(
      body,
      news.map((text) => h("p.notice.warn", sentence(text))),
      lines.length > 0 && h("ul", lines),
    );
    element.hidden = !body.firstChild;
  };
  return element;
}
