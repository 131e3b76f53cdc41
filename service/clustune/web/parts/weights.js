// The learned weights as bars, the heaviest first.

import { fill, h, shortened } from "../lib/dom.js";
import { finePercent, whole } from "../lib/format.js";
import { bar } from "./blocks.js";

const FIRST = 10;

export function weightBars(weights) {
  const sorted = Object.entries(weights).sort(([, one], [, other]) => other - one);
  const first = sorted.slice(0, FIRST).filter(([, weight]) => weight > 0);
  const list = h("ul.weights", { "aria-label": "Weights" });
  const toggle = h("button.small", { onclick: () => show(toggle.ariaExpanded !== "true") });

  function show(all) {
    const lines = (all ? sorted : first).map(([name, weight]) =>
      h(
        "li",
        shortened("span.clip", name, 30),
        weight ? bar(weight / sorted[0][1]) : h("span"),
        h("span.number", finePercent(weight)),
      ),
    );
    fill(list, lines).tabIndex = all ? 0 : -1;
    fill(toggle, all ? "Show the heaviest" : `Show all ${whole(sorted.length)}`).ariaExpanded = all;
  }

  show(false);
  return [list, sorted.length > first.length && h("div", toggle)];
}
