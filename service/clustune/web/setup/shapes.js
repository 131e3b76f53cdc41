// How a number counts in the distance, where the analyst fixes that.

import { h } from "../lib/dom.js";
import { select } from "../parts/fields.js";

const SHAPES = [
  ["", "As learned"],
  ["straight", "By difference"],
  ["log", "By ratio"],
  ["rank", "By rank"],
  ["over", "Over a threshold or not"],
];

export const hasShape = ({ kind, used }) => used && ["number", "date"].includes(kind);

/** `onChange(shape)` gets the API's form of it, or undefined while none is complete. */
export function shapeChoice({ name, kind, shape }, onChange) {
  const isStep = shape?.over != null;
  const about = { "aria-label": `How ${name} counts`, value: isStep ? "over" : (shape ?? "") };
  const choice = select(
    { ...about, onchange: changed },
    SHAPES.filter(([value]) => value !== "log" || kind === "number"),
  );
  const threshold = h("input.threshold", {
    type: kind,
    step: "any",
    value: shape?.over,
    hidden: !isStep,
    placeholder: "Threshold",
    "aria-label": `Threshold of ${name}`,
    oninput: changed,
  });

  function changed() {
    threshold.hidden = choice.value !== "over";
    const over = kind === "number" ? threshold.valueAsNumber : threshold.value;
    onChange((threshold.hidden ? choice.value : threshold.value && { over }) || undefined);
  }

  return [choice, threshold];
}
