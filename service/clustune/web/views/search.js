// A search by label, live: its progress, its reward curve and what drives its best so far.

import { get, post } from "../lib/api.js";
import { announce, fill, h } from "../lib/dom.js";
import { follow, isWorking } from "../lib/follow.js";
import { fixed, whole } from "../lib/format.js";
import { actionButton, actionForm, attempt, errorSlot } from "../lib/problems.js";
import { sessionLink } from "../lib/router.js";
import { card, facts, heading, meter, notes, statusTag } from "../parts/blocks.js";
import { rewardCurve } from "../parts/curve.js";
import { INFLUENCE, influenceBars } from "../parts/influence.js";
import { field, numberInput, submitButton } from "../parts/fields.js";
import { reusedCard } from "../parts/reused.js";

export async function searchView(route, { session }) {
  const path = `/sessions/${session.id}`;
  const [refresh] = (await get(`${path}/refreshes`, { limit: 1 })).items;
  const [progress, weights, slot, curve] = [
    h("div.stack"),
    h("div.stack"),
    errorSlot(),
    rewardCurve(),
  ];
  const pause = actionButton("button", "", () => steer(isWorking(session) ? "pause" : "resume"));
  const result = h(
    "a.button.primary",
    { href: sessionLink(session.id, "result") },
    "See the result",
  );
  fill(weights, h("p.hint", "It is measured on the first clustering."));
  let points = [];
  let shownBest;

  function show() {
    const { status, evaluations, budget, best } = session;
    // A refresh of a finished session has only to score the clustering that it carried over.
    const isCarried = refresh && budget <= 1;
    const tried = isCarried ? "None yet" : `${whole(evaluations)} of ${whole(budget)}`;
    const carried =
      `The result was carried over from version ${refresh?.from_version} of the table. ` +
      "Search longer to look for a better one on the new rows.";
    fill(
      progress,
      facts([
        ["State", statusTag(status)],
        ["Clusterings tried", tried, refresh && `On version ${refresh.to_version}`],
        [
          session.pinned ? "Pinned result’s reward" : "Best reward",
          best ? fixed(best.reward) : "–",
        ],
        !isCarried && ["Last improved at", points.length ? whole(points.at(-1).evaluation) : "–"],
      ]),
      isCarried
        ? h("p", carried)
        : meter("Search", status === "finished" ? 1 : Math.min(evaluations / budget, 1)),
    );
    fill(slot, session.error);
    fill(pause, isWorking(session) ? "Pause" : "Resume");
    pause.hidden = ["finished", "awaiting_feedback"].includes(status);
    result.hidden = !best;
    if (best?.id !== shownBest) fill(weights, influenceBars(best));
    shownBest = best?.id;
    curve.show(points, session);
  }

  async function update(latest) {
    if (!points.length || latest.best?.id !== shownBest)
      ({ points } = await get(`${path}/history`));
    session = latest;
    show();
  }

  function watch() {
    const work = async () => {
      await follow(path, route.signal, update, (error) => fill(slot, error.message));
      announce(`The search is ${session.status.replace("_", " ")}.`);
      if (session.status === "finished" && route.query.then === "result")
        route.redirect(result.hash);
    };
    attempt(h("span"), work, slot);
  }

  async function steer(verb, body) {
    const wasWorking = isWorking(session);
    await update(await post(`${path}/${verb}`, body));
    if (!wasWorking) watch();
  }

  const more = actionForm(
    "form.inline",
    ({ elements }) => steer("resume", { budget: elements.budget.valueAsNumber }),
    field(
      "More clusterings to try",
      numberInput("budget", { min: 1, value: 1000, required: true }),
    ),
    submitButton("Search longer", "button"),
  );
  const about = `Looking for column weights whose ${session.k} clusters best separate “${session.label}”.`;
  const [measure, meaning] =
    session.label_kind === "number"
      ? ["Variance explained", "the label’s share that lies between the clusters"]
      : ["Information gain", "how much the clusters tell of the label"];
  const hint = session.answers
    ? `${measure} at first, then a mix of it and your answers`
    : `${measure}: ${meaning}`;
  const content = h(
    "div.page",
    heading("Search", about, [pause, result]),
    notes(session.notes),
    card({ title: "Progress" }, progress, slot),
    h(
      "div.columns",
      card({ title: "Reward", hint }, curve, more),
      card({ title: "Influence so far", hint: INFLUENCE }, weights),
    ),
    session.sources.map(reusedCard),
  );
  show();
  watch();
  return { title: "Search", content };
}
