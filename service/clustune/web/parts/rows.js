// Rows of the user's table, as they were read.

import { fill, h, shortened } from "../lib/dom.js";
import { whole } from "../lib/format.js";
import { table } from "./blocks.js";

const FIRST_COLUMNS = 60;
const LONG_TEXT = 26;

const isNumber = (value) => typeof value === "number";

function cell(value, kind) {
  if (value == null) return h("td.blank", { class: kind }, h("span.unseen", "blank"));
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  const title = text.length > LONG_TEXT ? text : null;
  return h("td", { class: kind, title }, text);
}

/** Each row is `{lead, values}`: `lead` are its cells under `leadHeads`. Of a wide table the
 * first columns are shown, and the others on request. */
export function rowsTable(label, leadHeads, names, rows) {
  const element = h("div.rows");

  function show(count) {
    const shown = names.slice(0, count);
    const more = names.length - shown.length;
    const kinds = shown.map((name) => rows.some((row) => isNumber(row.values[name])) && "number");
    const head = shown.map((name, at) =>
      h("th", { scope: "col", class: kinds[at] }, shortened("span", name, LONG_TEXT)),
    );
    const widen = () => {
      const { scrollLeft } = element.firstChild;
      const wider = show(count * 4).firstChild;
      wider.focus();
      wider.scrollLeft = scrollLeft;
    };
    const rest =
      more > 0 && h("td", h("button.small", { onclick: widen }, `${whole(more)} more columns`));
    const body = rows.map(({ lead, values }) =>
      h("tr", lead, shown.map((name, at) => cell(values[name], kinds[at]))),
    );
    return fill(element, table(label, [leadHeads, head, rest], body, "data"));
  }

  return show(FIRST_COLUMNS);
}
