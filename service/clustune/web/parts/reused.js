// What a session took over from another.

import { h } from "../lib/dom.js";
import { figure, listed, whole } from "../lib/format.js";
import { card, facts } from "./blocks.js";

export const sourceName = ({ source_name: name, source_kind: kind }) =>
  name ? `“${name}”` : kind === "import" ? "an imported session" : "an earlier session";

/** In words, which past result the session's best is most like. */
export function following({ sources, following: id }) {
  const source = sources.find((each) => each.source_id === id);
  if (source) return `The favourite follows the result of ${sourceName(source)}.`;
  return sources.length ? "The favourite follows no past result." : null;
}

export function reusedCard(reused) {
  const columns = (text, names) => names.length > 0 && h("p.hint", `${text}: ${listed(names)}.`);
  const rescaled = Object.entries(reused.columns_rescaled).map(
    ([name, by]) => `${name} (× ${figure(by)})`,
  );
  return card(
    { title: "Taken over", hint: `From ${sourceName(reused)}` },
    facts([
      ["Answers", whole(reused.answers)],
      ["Good clusterings", whole(reused.states)],
      ...(reused.q_values ? [["Moves remembered", whole(reused.q_values), "Q-values"]] : []),
      ...(reused.advantages
        ? [["Kinds of move scored", whole(reused.advantages), "Action advantages"]]
        : []),
    ]),
    columns("Columns in common", reused.columns_matched),
    columns("Columns that seem to have another unit here", rescaled),
    columns("Columns that are new here", reused.columns_added),
    columns("Columns that are gone", reused.columns_dropped),
  );
}
