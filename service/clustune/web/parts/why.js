// Why one row is in its cluster.

import { get } from "../lib/api.js";
import { h, shortened } from "../lib/dom.js";
import { fixed, percent, rowNumber } from "../lib/format.js";
import { openDialog } from "../lib/popovers.js";
import { attempt } from "../lib/problems.js";
import { heads, table } from "./blocks.js";
import { clusterName, clusterOf } from "./marks.js";

function reasonsTable({ reasons, cluster, next_cluster: next }, clustering) {
  const [own, rival] = [cluster, next].map((id) => clusterOf(clustering, id));
  const rows = reasons.map(({ column, value, in_cluster, in_next, pull }) =>
    h(
      "tr",
      h("th", { scope: "row" }, shortened("span", column, 24)),
      [value ?? "blank", in_cluster, in_next].map((text) => h("td.number", String(text))),
      h("td.number", `${percent(Math.abs(pull))} ${pull > 0 ? "for" : "against"}`),
    ),
  );
  const sides = [own, rival].map((each) => h("th.number", { scope: "col" }, clusterName(each)));
  return table("Reasons", [heads("Column", "#This row"), sides, heads("#Pull")], rows);
}

async function explain(clustering, row) {
  const why = await get(`/clusterings/${clustering.id}/rows/${row}`);
  openDialog(`Row ${rowNumber(row)}`, (close) => [
    h("p.why", why.summary),
    why.reasons.length > 0 && reasonsTable(why, clustering),
    why.margin != null &&
      h("p.hint", `Margin ${fixed(why.margin, 2)}, from 0 on the border to 1 at the centre.`),
    h("div.tools", h("button.primary", { onclick: close, autofocus: true }, "Close")),
  ]);
}

export function whyButton(clustering, row) {
  const onclick = () => attempt(button, () => explain(clustering, row));
  const label = `Why is row ${rowNumber(row)} here?`;
  const button = h("button.chip", { onclick, "aria-label": label }, "Why?");
  return button;
}
