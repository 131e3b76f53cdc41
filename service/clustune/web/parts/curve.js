// The best reward so far against the evaluations spent.

import { svg } from "../lib/dom.js";
import { figure, fixed, whole } from "../lib/format.js";
import { chart, scale } from "./chart.js";

const [LEFT, RIGHT, TOP, BOTTOM] = [52, 24, 12, 40];

/** Round values from at most `low` to at least `high`. */
function ticks(low, high) {
  const rough = (high - low || Math.abs(high) || 1) / 5;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.floor(low / step);
  const length = Math.max(Math.ceil(high / step) - first, 1) + 1;
  return Array.from({ length }, (_, at) => (first + at) * step);
}

/** The element's `show(points, session)` redraws it. */
export function rewardCurve() {
  let points = [];
  let session;

  function draw(width, height) {
    if (!points.length) return svg("text", { x: width / 2, y: height / 2 }, "Nothing tried so far");
    const rewards = points.map((point) => point.reward);
    const levels = ticks(Math.min(...rewards), Math.max(...rewards));
    const end = Math.max(session.budget, session.evaluations);
    const x = scale(0, end, LEFT, width - RIGHT);
    const y = scale(levels[0], levels.at(-1), height - BOTTOM, TOP);
    const now = x(Math.max(session.evaluations, points.at(-1).evaluation));
    const steps = points.map((point) => `H${x(point.evaluation)}V${y(point.reward)}`).join("");
    const line = `M${x(points[0].evaluation)} ${y(rewards[0])}${steps}H${now}`;
    return [
      levels.map((level) => [
        svg("path.rule", { d: `M${LEFT} ${y(level)}H${width - RIGHT}` }),
        svg("text.level", { x: LEFT - 8, y: y(level) }, figure(level)),
      ]),
      ticks(0, end)
        .filter((at) => at <= end && Number.isInteger(at))
        .map((at) => svg("text", { x: x(at), y: height - BOTTOM + 16 }, whole(at))),
      svg("text", { x: (LEFT + width - RIGHT) / 2, y: height - 6 }, "Clusterings tried"),
      svg("path.area", { d: `${line}V${height - BOTTOM}H${x(points[0].evaluation)}z` }),
      svg("path.line", { d: line }),
      svg("circle", { cx: now, cy: y(rewards.at(-1)), r: 4 }),
    ];
  }

  const element = chart("curve", "Reward curve", draw);
  element.show = (...shown) => {
    [points, session] = shown;
    const [first, last] = [points[0], points.at(-1)];
    const rise = first ? `: from ${fixed(first.reward)} to ${fixed(last.reward)}` : "";
    element.firstChild.ariaLabel = `Reward curve${rise}`;
    element.redraw();
  };
  return element;
}
