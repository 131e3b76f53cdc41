// Rows of the user's table, as they were read.

import { h, shortened } from "../lib/dom.js";
import { wideTable } from "./wide.js";

const LONG_TEXT = 26;

function cell(value, kind) {
  if (value == null) return h("td.blank", { class: kind }, h("span.unseen", "blank"));
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  return h("td", { class: kind, title: text.length > LONG_TEXT ? text : null }, text);
}

/** Each row is `{lead, values}`: `lead` are its cells under `leadHeads`. */
export function rowsTable(label, leadHeads, names, rows) {
  function cellsOf(name) {
    const values = rows.map((row) => row.values[name]);
    const kind = values.some((value) => typeof value === "number") && "number";
    const head = h("th", { scope: "col", class: kind }, shortened("span", name, LONG_TEXT));
    return [head, ...values.map((value) => cell(value, kind))];
  }

  const lines = rows.map((row) => h("tr", row.lead));
  return wideTable(label, leadHeads, lines, { columns: names, cellsOf, kind: "data" });
}
