// How a session that learns from a label does on held-out rows.

import { getAll, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { actionForm } from "../lib/problems.js";
import { card, empty, heading } from "../parts/blocks.js";
import { evaluationCard } from "../parts/evaluation.js";
import { field, filledIn, numberInput, submitButton, tick } from "../parts/fields.js";
import { verdictCard } from "../parts/verdict.js";
import { STRATEGIES } from "../setup/advanced.js";

function newEvaluation(session, onStarted) {
  const { strategy, proposals, label_share, matters, min_share, ...options } = session.options;
  const { dataset_id, dataset_version, label, label_kind, columns, kinds } = session;

  async function start(form) {
    const strategies = new FormData(form).getAll("strategies");
    const problem = { dataset_id, dataset_version, label, label_kind, columns, kinds, ...options };
    problem.accept_loss = true; // The kinds are the session's own.
    onStarted(await post("/evaluations", { ...problem, ...filledIn(form), strategies }));
  }

  const number = (text, name, value, min) =>
    field(text, numberInput(name, { value, min, required: true }));
  const choices = STRATEGIES.map(([value, text]) =>
    tick({ name: "strategies", value, checked: value === strategy }, text),
  );
  const form = actionForm(
    "form.stack",
    start,
    h("fieldset", h("legend", "Strategies"), h("div.fields", choices)),
    h(
      "div.fields",
      number("Folds", "folds", 10, 2),
      number("Repeats", "repeats", 1, 1),
      number("Number of clusters", "k", session.k, 2),
      number("Tries for each search", "budget", 1000, 1),
    ),
    h("div", submitButton("Run the comparison", "button")),
  );
  const hint = "Cross-validation against equal weights; a difference counts if p < 0.10";
  return card({ title: "Compare strategies", hint }, form);
}

export async function checksView(route, { session }) {
  const title = "Checks";
  if (!session.label) {
    const text = "Only a session with a label has something to check held-out rows against.";
    return { title, content: h("div.page", h("h1.unseen", title), empty("No label", text)) };
  }
  const [verdict, evaluations] = await Promise.all([
    verdictCard(session, route),
    getAll("/evaluations", { dataset_id: session.dataset_id }),
  ]);
  const own = evaluations.filter((evaluation) => evaluation.label === session.label);
  const list = h(
    "div.stack",
    own.map((evaluation) => evaluationCard(evaluation, route)),
  );
  const content = h(
    "div.page.medium",
    heading(title, "Scores on rows that the search never saw."),
    verdict,
    newEvaluation(session, (evaluation) => list.prepend(evaluationCard(evaluation, route))),
    list,
  );
  return { title, content };
}
