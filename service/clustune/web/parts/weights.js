// The learned weights as bars, the heaviest first.

import { fill, h } from "../lib/dom.js";
import { percent, whole } from "../lib/format.js";
import { bar } from "./blocks.js";

const FIRST = 10;

export function weightBars(weights) {
  const sorted = Object.entries(weights).sort(([, one], [, other]) => other - one);
  const list = h("ul.weights", { "aria-label": "Weights" });
  const toggle = h("button.small.quiet", { onclick: () => show(toggle.ariaExpanded !== "true") });

  function show(all) {
    const lines = (all ? sorted : sorted.slice(0, FIRST)).map(([name, weight]) =>
      h(
        "li",
        h("span.clip", { title: name }, name),
        bar(weight / sorted[0][1]),
        h("span.number", percent(weight)),
      ),
    );
    fill(list, lines).tabIndex = all ? 0 : -1;
    fill(toggle, all ? "Show the heaviest" : `Show all ${whole(sorted.length)}`).ariaExpanded = all;
  }

  show(false);
  return [list, sorted.length > FIRST && h("div", toggle)];
}
