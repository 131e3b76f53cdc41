// Whether a result learned from a label holds on rows that the search never saw.

import { get, post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { follow } from "../lib/follow.js";
import { fixed, pValue, whole } from "../lib/format.js";
import { actionButton, attempt, errorSlot } from "../lib/problems.js";
import { sessionLink } from "../lib/router.js";
import { bar, card, facts, meter } from "./blocks.js";
import { clusterName, clusterOf, colourOf } from "./marks.js";

const verdictPath = (session) => `/sessions/${session.id}/verdict`;

const summary = (result, ...more) =>
  h(
    "div.notice",
    { class: result.better_than_equal_weights ? "good" : "warn" },
    result.summary,
    more,
  );

export async function verdictNotice(session) {
  const result = (await get(verdictPath(session)))?.result;
  const to = (text, query) => h("a", { href: sessionLink(session.id, "checks", query) }, text);
  if (result) return summary(result, " ", to("Details"));
  const caution = "The reward was measured on the rows that were searched, which flatters it. ";
  return h("div.notice", caution, to("Check it on held-out rows", { start: "verdict" }));
}

function finding(result, best) {
  const stabilities = result.clusters.map(({ id, jaccard }) =>
    h(
      "li",
      clusterName(clusterOf(best, id)),
      bar(jaccard, colourOf(id)),
      h("span.number", fixed(jaccard, 2)),
    ),
  );
  const basis = `From ${result.searches} searches of ${whole(result.budget)} tries on ${whole(result.rows)} rows.`;
  return [
    summary(result),
    facts([
      result.auc != null && ["AUC on held-out rows", fixed(result.auc), "0.5 is chance"],
      result.r2 != null && ["R² on held-out rows", fixed(result.r2), "0 is chance"],
      result.calibration_error != null && [
        "Calibration error",
        fixed(result.calibration_error),
        "0 if the probabilities hold",
      ],
      ["Gain on held-out rows", fixed(result.held_out_gain), "0 is chance"],
      [
        "With equal weights",
        fixed(result.equal_weights_gain),
        `The difference has ${pValue(result.p_value)}`,
      ],
      ["Gain on searched rows", fixed(result.searched_gain), "Flattering by nature"],
      ["Stability", fixed(result.stability, 2), "1 is the same clusters each time"],
    ]),
    h("p.hint", `${basis} How well each cluster came back:`),
    h("ul.weights", { tabindex: 0, "aria-label": "Stability of each cluster" }, stabilities),
  ];
}

export async function verdictCard(session, route) {
  const path = verdictPath(session);
  const [body, slot] = [h("div.stack"), errorSlot()];
  const watch = () => follow(path, route.signal, show, (error) => fill(slot, error.message));
  const start = actionButton(
    "button.primary",
    "Check the result",
    () => post(path).then(watch),
    slot,
  );

  function show(verdict) {
    fill(slot, verdict?.error);
    if (verdict?.result) return fill(body, finding(verdict.result, session.best));
    if (verdict && !verdict.error) {
      const progress = `${verdict.done} of ${verdict.total} trials done`;
      return fill(body, meter("Verdict", verdict.done / verdict.total), h("p.hint", progress));
    }
    const about =
      "The search is repeated without a fifth of the rows each time, and scored on those.";
    return fill(body, h("p", about), h("div", start));
  }

  const verdict = await get(path);
  show(verdict);
  if (verdict) attempt(h("span"), watch, slot);
  else if (route.query.start === "verdict") start.click();
  route.remember({ start: null });
  return card({ title: "Verdict", hint: "Is this result better than equal weights?" }, body, slot);
}
