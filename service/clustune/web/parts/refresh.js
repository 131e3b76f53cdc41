// What became of a session's clusters on another version of its table.

import { h } from "../lib/dom.js";
import { moment, percent, whole } from "../lib/format.js";
import { sessionLink } from "../lib/router.js";
import { card, facts, heads, notes, table, tag } from "./blocks.js";
import { clusterName } from "./marks.js";

const TONES = { new: "good", vanished: "bad", grew: "live", shrank: "live" };

function clusterRow(cluster) {
  const size = (rows, share) => h("td.number", whole(rows), h("p.hint", percent(share)));
  const changes = cluster.changes.map((change) => tag(change, TONES[change] ?? "warn"));
  const share = cluster.share_after > cluster.share_before ? "larger share" : "smaller share";
  const unchanged = cluster.steady ? tag("steady") : tag(share, "live");
  return h(
    "tr",
    h("th.wrap", { scope: "row" }, clusterName(cluster)),
    size(cluster.size_before, cluster.share_before),
    size(cluster.size_after, cluster.share_after),
    h("td", h("div.tools", changes.length ? changes : unchanged)),
    h("td.wrap", cluster.summary),
  );
}

export function refreshCard(refresh) {
  const open = (text, clustering) =>
    h("a.button.small", { href: sessionLink(refresh.session_id, "result", { clustering }) }, text);
  const title = `Refresh from version ${refresh.from_version} to ${refresh.to_version}`;
  const tools = [open("Before", refresh.before_id), open("After", refresh.after_id)];
  const head = heads("Cluster", "#Before", "#After", "Change", "In words");
  return card(
    { title, hint: moment(refresh.created_at), tools, flush: true },
    h(
      "div.stack.inset",
      h("p", refresh.summary),
      facts([
        ["Rows", `${whole(refresh.rows_before)} → ${whole(refresh.rows_after)}`],
        ["Old rows that kept their cluster", percent(refresh.kept_share)],
        ["Rows far from the old clusters", whole(refresh.far_rows)],
      ]),
      notes(refresh.notes),
    ),
    table(title, head, refresh.clusters.map(clusterRow)),
  );
}
