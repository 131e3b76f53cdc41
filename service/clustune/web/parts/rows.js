// Rows of the user's table, as they were read.

import { fill, h } from "../lib/dom.js";
import { whole } from "../lib/format.js";
import { table } from "./blocks.js";

const FIRST_COLUMNS = 60;
const LONG_TEXT = 24;

function cell(value) {
  if (value == null) return h("td.blank", h("span.unseen", "blank"));
  const text = typeof value === "object" ? JSON.stringify(value) : String(value);
  const title = text.length > LONG_TEXT ? text : null;
  return h("td", { class: typeof value === "number" && "number", title }, text);
}

/** Each row is `{lead, values}`: `lead` are its cells under `leadHeads`. Of a wide table the
 * first columns are shown, and the others on request. */
export function rowsTable(label, leadHeads, names, rows) {
  const element = h("div.rows");

  function show(count) {
    const shown = names.slice(0, count);
    const more = names.length - shown.length;
    const head = shown.map((name) => {
      const isNumber = rows.some((row) => typeof row.values[name] === "number");
      return h("th", { scope: "col", title: name, class: isNumber && "number" }, name);
    });
    const widen = () => {
      const { scrollLeft } = element.firstChild;
      const wider = show(count * 4).firstChild;
      wider.focus();
      wider.scrollLeft = scrollLeft;
    };
    const rest =
      more > 0 && h("td", h("button.small", { onclick: widen }, `${whole(more)} more columns`));
    const body = rows.map(({ lead, values }) =>
      h("tr", lead, shown.map((name) => cell(values[name]))),
    );
    return fill(element, table(label, [leadHeads, head, rest], body, "data"));
  }

  return show(FIRST_COLUMNS);
}
