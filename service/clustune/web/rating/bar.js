// The bar of answers, with how settled the result is. It stays while proposals come and go, so
// its buttons keep the focus.

import { fill, h } from "../lib/dom.js";
import { counted, percent } from "../lib/format.js";
import { attempt, unhurried } from "../lib/problems.js";
import { sessionLink } from "../lib/router.js";
import { meter } from "../parts/blocks.js";
import { showHelp } from "./shortcuts.js";

const STARS = ["Useless", "Poor", "Fair", "Good", "Just right"];

function outlookOf({ id, label, answers, outlook }) {
  const given = counted(answers, "answer");
  if (!outlook) return label && h("p.hint", `Your answers count beside the label “${label}”.`);
  const enough = !outlook.more_answers_help || outlook.exhausted;
  return [
    h(
      "div.settled",
      { class: enough && "enough" },
      h("b", enough ? "Fine to stop" : `${percent(outlook.settled)} settled`),
      meter("How settled the result is", outlook.settled),
      h("span.hint", given),
      h("a", { href: sessionLink(id, "result"), class: enough && "next" }, "See the result"),
    ),
    h("p.hint.clamp", { title: outlook.advice }, outlook.advice),
  ];
}

/** `actions` are `rate(stars)`, `prefer("A" | "B" | "T")`, `skip`, `undo` and `compare`. */
export function answerBar(actions) {
  let busy = false;

  // A press while the next proposal loads, or the second of a double click, is dropped: nobody has
  // seen what it would rate.
  function keyed(selector, key, label, work) {
    const run = async () => {
      if (busy || button.ariaDisabled === "true") return;
      busy = true;
      await attempt(button, unhurried(work));
      busy = false;
    };
    const button = h(
      selector,
      { "aria-keyshortcuts": key, onclick: run },
      h("kbd", key),
      " ",
      label,
    );
    return button;
  }

  const group = (question, buttons) =>
    h("div.answers", { role: "group", "aria-label": question }, buttons);
  const stars = STARS.map((word, at) =>
    keyed("button.answer", `${at + 1}`, word, () => actions.rate(at + 1)),
  );
  const sides = [
    ["A", "A is better"],
    ["T", "A tie"],
    ["B", "B is better"],
  ].map(([key, label]) => keyed("button.answer", key, label, () => actions.prefer(key)));
  const [rating, choosing] = [group("Rating", stars), group("Preference", sides)];
  const skip = keyed("button.quiet", "S", "Skip", actions.skip);
  const undo = keyed("button.quiet", "U", "Undo", actions.undo);
  const compare = keyed("button.quiet", "C", "Compare", actions.compare);
  const help = h(
    "button.small.quiet",
    { "aria-keyshortcuts": "?", onclick: showHelp },
    "How it works",
  );
  const [question, said, outlook] = [h("b"), h("span.hint.clip.said"), h("div.outlook")];

  const element = h(
    "footer.answer-bar",
    h(
      "div.asking",
      h("p.question", question, said, help),
      h("div.tools", rating, choosing, skip, undo, compare),
    ),
    outlook,
  );
  element.say = (text) => fill(said, text);
  element.show = ({ session, paired, canAnswer, canCompare, canUndo }) => {
    fill(
      question,
      paired ? "Which is nearer to what you want?" : "How near is this to what you want?",
    );
    fill(outlook, outlookOf(session));
    [rating.hidden, choosing.hidden] = [paired, !paired];
    for (const button of [...stars, ...sides, skip]) button.ariaDisabled = !canAnswer;
    undo.ariaDisabled = !canUndo;
    compare.ariaDisabled = !canCompare;
    compare.ariaPressed = paired;
  };
  return element;
}
