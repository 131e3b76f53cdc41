// The options that have good defaults.

import { h } from "../lib/dom.js";
import { LABELS } from "../lib/words.js";
import { field, folded, numberInput, select } from "../parts/fields.js";

export const STRATEGIES = [
  ["adaptive", "Adaptive"],
  ["paper", "As in the paper"],
  ["hill_climbing", "Hill climbing"],
  ["density", "Density heuristic"],
];
const METRICS = [
  ["learned", "Learned"],
  ["manhattan", "Manhattan"],
  ["euclidean", "Euclidean"],
  ["minkowski", "Minkowski"],
];
const CLUSTERERS = [
  ["kmeans", "k-means"],
  ["split_merge", "Split and merge"],
  ["nearest_neighbour", "Nearest neighbour"],
  ["mutual_neighbour", "Mutual neighbour"],
  ["knn_graph", "Neighbour graph"],
];
const PROPOSALS = [
  ["single", "One to rate"],
  ["pairs", "Two to compare"],
];

/** What the page calls a strategy, a metric or a clusterer. */
export const optionName = (value) =>
  new Map([...STRATEGIES, ...METRICS, ...CLUSTERERS]).get(value) ?? value;

/** Options that apply only beside certain others. `kinds` has each column's. */
export const APPLIES = {
  label: ({ learn }) => learn === "label",
  label_kind: ({ learn, label }, kinds) => learn === "label" && kinds.get(label) === "number",
  budget: ({ learn }) => learn === "label",
  label_share: ({ learn }) => learn === "label",
  p: ({ metric }) => metric === "minkowski",
  threshold: ({ clusterer }) => ["nearest_neighbour", "mutual_neighbour"].includes(clusterer),
  neighbours: ({ clusterer }) => ["mutual_neighbour", "knn_graph"].includes(clusterer),
};

export function advancedOptions(representations) {
  // What is left as it is goes unsent, so that the server's default, or the source's, applies.
  const choice = (name, choices) =>
    field(LABELS[name], select({ name }, [["", "Automatic"], ...choices]));
  const number = (name, more) =>
    field(LABELS[name], numberInput(name, { placeholder: "Automatic", min: 1, ...more }));
  return folded(
    "Advanced options",
    h(
      "div.fields",
      number("min_share", { min: 0, max: 50, step: "any" }),
      choice("proposals", PROPOSALS),
      choice("strategy", STRATEGIES),
      choice("metric", METRICS),
      number("p", { step: "any", value: 3, required: true, placeholder: null }),
      choice("clusterer", CLUSTERERS),
      number("threshold", { min: 0, step: "any" }),
      number("neighbours"),
      number("budget"),
      number("label_share", { min: 0, max: 1, step: "any" }),
      number("beam_width"),
      number("seed", { min: 0 }),
    ),
    representations,
  );
}
