// A clustering as rules and as SQL, for those who take it over.

import { download, get, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { percent, whole } from "../lib/format.js";
import { actionButton, actionForm, errorSlot } from "../lib/problems.js";
import { sessionLink } from "../lib/router.js";
import { card, heads, later, table } from "./blocks.js";
import { field, filledIn, numberInput, select, submitButton } from "./fields.js";
import { clusterName } from "./marks.js";

const DIALECTS = [
  ["duckdb", "DuckDB"],
  ["postgres", "Postgres"],
  ["sqlite", "SQLite"],
  ["spark", "Spark"],
  ["databricks", "Databricks (not tested)"],
  ["snowflake", "Snowflake (not tested)"],
  ["bigquery", "BigQuery (not tested)"],
];

const line = (rule, at) =>
  h(
    "tr",
    h("td.number", `${at + 1}`),
    h("td", { style: { "white-space": "normal", "min-width": "14rem" } }, rule.text),
    h("td", clusterName({ id: rule.cluster, name: rule.name })),
    h("td.number", percent(rule.coverage)),
    h("td.number", rule.precision == null ? "–" : percent(rule.precision)),
  );

function standing({ agreement, held_out_rows, is_exact, without_rule }) {
  if (is_exact) return "These rules are the clustering itself.";
  const rows = `${percent(agreement)} of ${whole(held_out_rows)} held-out rows`;
  const lacking = without_rule.length ? ` No rule gives cluster ${without_rule.join(", ")}.` : "";
  return `The rules put ${rows} in their own cluster.${lacking}`;
}

/** The cards, a function that draws the rules again, and one that downloads the report. */
export function handover(clustering, route) {
  const path = `/clusterings/${clustering.id}`;
  const listed = h("div");
  let leaves;

  async function adopt() {
    await post(`${path}/rules`, { leaves });
    route.redirect(sessionLink(clustering.session_id, "result"));
  }

  async function rules() {
    const found = await get(`${path}/rules`, { leaves });
    const head = heads("#Rule", "Takes a row if", "Cluster", "#Coverage", "#Precision");
    const slot = errorSlot();
    return [
      table("Rules", head, found.rules.map(line)),
      h("p.hint", standing(found)),
      !found.is_exact && h("div.tools", actionButton("button", "Adopt the rules", adopt, slot)),
      slot,
    ];
  }

  const redraw = () => fill(listed, later("div.stack", "Finding rules…", rules));
  const resize = actionForm(
    "form.stack",
    (form) => {
      ({ leaves } = filledIn(form));
      redraw();
    },
    field("Most rules", numberInput("leaves", { min: 2, max: 256 }), "By default two a cluster."),
    h("div.tools", submitButton("Find rules", "button")),
  );

  const sql = actionForm(
    "form.stack",
    (form) => {
      const wanted = filledIn(form);
      return download(`${path}/sql`, wanted.form === "rules" ? { ...wanted, leaves } : wanted);
    },
    field("Database", select({ name: "dialect" }, DIALECTS)),
    field("Table", h("input", { name: "table" }), "name or schema.name. By default the dataset’s."),
    field(
      "Assign rows",
      select({ name: "form" }, [
        ["exact", "Exactly as here"],
        ["rules", "By the rules"],
      ]),
    ),
    h("div.tools", submitButton("Download SQL", "button")),
  );

  redraw();
  const cards = h(
    "div.columns.wide-first",
    card({ title: "Rules", hint: "A row goes to the first that it fits" }, listed, resize),
    card({ title: "SQL", hint: "Assigns rows where they are stored" }, sql),
  );
  return { cards, redraw, report: () => download(`${path}/report`, { leaves }) };
}
