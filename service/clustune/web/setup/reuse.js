// Past sessions that fit the table. None is chosen until the analyst chooses it.

import { get, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { moment, percent } from "../lib/format.js";
import { actionButton, errorSlot } from "../lib/problems.js";
import { sessionLink } from "../lib/router.js";
import { explained } from "../lib/words.js";
import { folded, tick } from "../parts/fields.js";

const MOST = 20;
const IN_VIEW = 2;
/** Below this, a session merely has a column of the same name. */
const LEAST_FIT = 0.05;

function copyButton(id, dataset) {
  const copy = async () => {
    const session = await post(`/imports/${id}/copy`, { dataset_id: dataset.id });
    location.assign(sessionLink(session.id, "result"));
  };
  return h("div.tools", actionButton("button.small", "Same rows? Copy it exactly", copy));
}

function option({ id, name, kind, k, fit, reasons, created_at: when }, dataset) {
  const title = name ?? `${kind === "import" ? "Import" : "Session"} of ${moment(when)}`;
  const about = [`${percent(fit)} fit.`, ...reasons].join(" ");
  const choice = tick({ type: "radio", name: "reuse", value: id, "data-k": k }, title, about);
  return [choice, kind === "import" && copyButton(id, dataset)];
}

/** The element's `offer(label)` lists what fits a session with that label, or with none. */
export function reuseChoice(dataset, draft) {
  const element = h("fieldset", { hidden: true });
  let asked = 0;
  element.offer = async (label) => {
    const turn = ++asked;
    // The old choice is gone at once, so that it cannot be sent with another label.
    fill(element).hidden = true;
    const path = `/datasets/${dataset.id}/reusable`;
    const { items: listed, failure } = await get(path, { label, limit: MOST }).catch((error) => ({
      items: [],
      failure: fill(errorSlot(), explained(error)),
    }));
    const items = listed.filter(({ fit }) => fit >= LEAST_FIT);
    if (turn !== asked || !(items.length || failure)) return;
    const afresh = tick(
      { type: "radio", name: "reuse", value: "", checked: true },
      "Nothing: start afresh",
    );
    const offered = items.map((item) => option(item, dataset));
    const [first, rest] = [offered.slice(0, IN_VIEW), offered.slice(IN_VIEW)];
    const more = rest.length > 0 && folded(`${rest.length} more`, rest);
    const options = h("div.stack.options", afresh, first, more, failure);
    fill(element, h("legend", "Build on"), options).hidden = false;
    draft.restore(element);
    element.querySelector(":checked").closest("details")?.setAttribute("open", "");
  };
  return element;
}
