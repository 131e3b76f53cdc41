// The options that have good defaults.

import { h } from "../lib/dom.js";
import { field, folded, numberInput, select } from "../parts/fields.js";
import { representationList } from "./representations.js";

export const STRATEGIES = [
  ["adaptive", "Adaptive"],
  ["paper", "As in the paper"],
  ["hill_climbing", "Hill climbing"],
  ["density", "Density heuristic"],
];
const METRICS = [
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

/** Options that apply only beside certain others. */
export const APPLIES = {
  label: ({ learn }) => learn === "label",
  budget: ({ learn }) => learn === "label",
  label_share: ({ learn }) => learn === "label",
  p: ({ metric }) => metric === "minkowski",
  threshold: ({ clusterer }) => ["nearest_neighbour", "mutual_neighbour"].includes(clusterer),
  neighbours: ({ clusterer }) => ["mutual_neighbour", "knn_graph"].includes(clusterer),
};

export function advancedOptions(dataset, draft) {
  const choice = (label, name, choices) => field(label, select({ name }, choices));
  const number = (label, name, more) =>
    field(label, numberInput(name, { placeholder: "Automatic", min: 1, ...more }));
  return folded(
    "Advanced options",
    h(
      "div.fields",
      choice("Proposals", "proposals", PROPOSALS),
      choice("Strategy", "strategy", STRATEGIES),
      choice("Distance", "metric", METRICS),
      number("Exponent p", "p", { step: "any", value: 3, required: true, placeholder: null }),
      choice("Clusterer", "clusterer", CLUSTERERS),
      number("Threshold", "threshold", { min: 0, step: "any" }),
      number("Neighbours", "neighbours"),
      number("Clusterings to try", "budget"),
      number("Label’s share", "label_share", { min: 0, max: 1, step: "any", placeholder: 0.5 }),
      number("Open list length", "beam_width"),
      number("Seed", "seed", { min: 0, placeholder: 0 }),
    ),
    representationList(dataset, draft),
  );
}
