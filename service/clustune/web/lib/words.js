// The API's sentences as the page says them: an option goes by the name of its control.

import { h } from "./dom.js";

/** The labels of the controls, by the option that each one sets. */
export const LABELS = {
  k: "Number of clusters",
  label: "Label",
  label_kind: "Read the label as",
  matters: "Columns that you care about",
  min_share: "Smallest cluster (%)",
  columns: "Columns",
  kind: "Kind",
  kinds: "Kind",
  shapes: "Counts",
  rank: "By rank",
  log: "By ratio",
  reuse: "Build on",
  proposals: "Proposals",
  strategy: "Strategy",
  strategies: "Strategies",
  metric: "Distance",
  minkowski: "Minkowski",
  p: "Exponent p",
  clusterer: "Clusterer",
  threshold: "Threshold",
  neighbours: "Neighbours",
  budget: "Clusterings to try",
  label_share: "Label’s share",
  beam_width: "Open list length",
  seed: "Seed",
  folds: "Folds",
  repeats: "Repeats",
  ordered: "Ordered categories",
  components: "Components",
  separator: "Separator",
  levels: "Values",
  by: "Split by",
  into: "Parts",
  at: "At",
  format: "Format",
  sheet: "Sheet",
  header_row: "Header row",
  units_row: "Row of units",
  totals_row: "Row of totals",
  footer_rows: "Rows of remarks at the end",
  delimiter: "Separator",
  decimal: "Decimal mark",
  date_order: "Order in dates",
  encoding: "Encoding",
  missing: "Also missing",
};

/** A sentence that tells a programmer which request to send. */
const FOR_PROGRAMS = /(?<=\. )[^.]*(?:\b(?:GET|POST) \/|\?force=|\/openapi).*$/;

/** In the API's sentences, backticks mark the name of an option. */
export const sentence = (text) =>
  text
    .replace(FOR_PROGRAMS, "")
    .split(/`([^`]+)`/)
    .map((piece, at) => {
      if (at % 2 === 0) return piece;
      return Object.hasOwn(LABELS, piece) ? `“${LABELS[piece]}”` : h("code", piece);
    });

/** An error that the server did not send is a fault of the page, whose text helps no analyst. */
export function explained(error) {
  if (error.status != null) return sentence(error.message);
  console.error(error);
  return "Something went wrong in this page. Reload it and try again; your answers are kept.";
}
