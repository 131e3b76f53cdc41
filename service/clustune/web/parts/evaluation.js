// One cross-validation of strategies against equal weights, live.

import { post, remove } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { follow, isWorking } from "../lib/follow.js";
import { fixed, moment, pValue, whole } from "../lib/format.js";
import { actionButton, attempt, errorSlot } from "../lib/problems.js";
import { optionName } from "../setup/advanced.js";
import { card, deleteButton, heads, meter, statusTag, table, tag } from "./blocks.js";

const accuracy = (share) => fixed(100 * share, 1);
const MEASURES = [
  ["1nn", "Nearest row, % right", accuracy],
  ["ncc", "Nearest centre, % right", accuracy],
  ["r2", "R²", fixed],
  ["gain", "Gain", fixed],
];
const OUTCOMES = {
  better: ["Better", "good"],
  worse: ["Worse", "bad"],
  no_difference: ["Too close to call"],
};

function score(result, written) {
  if (!result) return h("td", "–");
  const difference = result.against_equal_weights;
  const test = difference && [
    tag(...OUTCOMES[difference.outcome]),
    ` ${pValue(difference.corrected_p_value)}`,
  ];
  const spread = h("span.hint", ` ± ${written(result.deviation)}`);
  return h("td", h("b", written(result.mean)), spread, test && h("p.hint", test));
}

function reportTable({ results }) {
  const measures = MEASURES.filter(([name]) => results.some(({ measure }) => measure === name));
  const rows = [...Map.groupBy(results, (result) => result.contender)].map(([contender, own]) =>
    h(
      "tr",
      h(
        "th",
        { scope: "row" },
        contender === "equal_weights" ? "Equal weights" : optionName(contender),
      ),
      measures.map(([measure, , written]) =>
        score(
          own.find((r) => r.measure === measure),
          written,
        ),
      ),
    ),
  );
  const head = heads("Weights", ...measures.map(([, title]) => title));
  return rows.length > 0 && table("Scores on held-out rows", head, rows);
}

export function evaluationCard(evaluation, route) {
  const path = `/evaluations/${evaluation.id}`;
  const [state, progress, report, slot] = [h("span"), h("div.inset"), h("div"), errorSlot()];
  const trouble = (error) => fill(slot, error.message);
  const watch = () => attempt(h("span"), () => follow(path, route.signal, show, trouble), slot);
  const pause = actionButton("button.small", "", async () => {
    show(await post(`${path}/${isWorking(evaluation) ? "pause" : "resume"}`));
    if (isWorking(evaluation)) watch();
  });

  function show(latest) {
    const { status, done, total, error } = (evaluation = latest);
    fill(state, statusTag(status));
    fill(pause, isWorking(latest) ? "Pause" : "Resume").hidden = status === "finished";
    fill(progress, meter("Evaluation", done / total)).hidden = status === "finished";
    fill(report, reportTable(latest.report));
    fill(slot, error);
  }

  show(evaluation);
  if (isWorking(evaluation)) watch();
  const { repeats, folds, k, budget, created_at: when } = evaluation;
  const drop = () => remove(path).then(route.reload);
  const tools = [state, pause, deleteButton("this evaluation", "Its scores go with it.", drop)];
  const hint = `${k} clusters · ${whole(budget)} tries a search · ${moment(when)}`;
  return card(
    { title: `${repeats} × ${folds} folds`, hint, tools, flush: true },
    progress,
    report,
    slot,
  );
}
