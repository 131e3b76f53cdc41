// An SVG that is drawn in the pixels of its box, so that text and marks keep their size.

import { fill, h, svg } from "../lib/dom.js";

/** `draw(width, height)` returns the shapes. The element's `redraw()` calls it again. */
export function chart(kind, label, draw) {
  const picture = svg("svg", { role: "img", "aria-label": label });
  const box = h("div.chart", { class: kind }, picture);
  box.redraw = () => box.clientWidth && fill(picture, draw(box.clientWidth, box.clientHeight));
  new ResizeObserver(box.redraw).observe(box);
  return box;
}

/** Maps `low`…`high` onto `from`…`to`. */
export const scale = (low, high, from, to) => (value) =>
  from + (high > low ? (value - low) / (high - low) : 0.5) * (to - from);
