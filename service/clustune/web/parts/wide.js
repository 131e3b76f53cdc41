// A table whose columns are made as they scroll into view: hundreds would be slow to lay out.

import { table } from "./blocks.js";

const BATCH = 10;

/** `head` and `rows` hold the leading cells. `cellsOf(column)` makes a column, header first. */
export function wideTable(label, head, rows, { columns, cellsOf, kind }) {
  const element = table(label, head, rows, kind);
  const lines = [...element.querySelectorAll("tr")];
  const waiting = [...columns];
  const onSight = (entries) => entries.some((entry) => entry.isIntersecting) && extend();
  const observer = new IntersectionObserver(onSight, { root: element, rootMargin: "0px 25%" });

  function extend() {
    observer.disconnect();
    const made = waiting.splice(0, BATCH).map(cellsOf);
    lines.forEach((line, at) => line.append(...made.map((cells) => cells[at])));
    if (waiting.length) observer.observe(lines[0].lastChild);
  }

  extend();
  return element;
}
