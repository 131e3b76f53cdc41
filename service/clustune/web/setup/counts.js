// How well each number of clusters tells the label on held-out rows, and which to start from.

import { post } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { fixed } from "../lib/format.js";
import { explained } from "../lib/words.js";

const MEASURES = {
  auc: "Held-out AUC: 0.5 is chance, 1 is perfect",
  r2: "Held-out R²: the share of its variance that is explained",
  gain: "Held-out information gain: 0 is chance",
};

/** `query()` gives the label and the columns, or null without a label. `onCounted(k)` hears of
 * each recommendation, and `onPick(k)` of a click on a score. */
export function segmentCounts(dataset, { query, onCounted, onPick }) {
  const element = h("div.stack.counts");
  let [asked, answer] = [null, Promise.resolve()];

  function show({ measure, scores, recommended }) {
    const buttons = scores.map(({ k, score }) => {
      const advice = k === recommended ? ", advised" : "";
      const about = { "aria-label": `${k} clusters: ${fixed(score, 2)}${advice}` };
      const look = { class: advice && "on", onclick: () => onPick(k) };
      return h("button", { ...about, ...look }, h("b", k), fixed(score, 2));
    });
    fill(element, h("div.scores", buttons), h("p.hint", `${MEASURES[measure]}.`));
    onCounted(recommended);
    return recommended;
  }

  async function count(body, text) {
    fill(element, h("p.hint", "Trying several numbers of clusters on held-out rows…"));
    try {
      const counts = await post(`/datasets/${dataset.id}/segment-counts`, body);
      if (text === asked) return show(counts);
    } catch (error) {
      if (text === asked) fill(element, h("p.hint", explained(error)));
    }
  }

  /** Resolves to the recommended k, if there is one. Nothing is asked twice in a row. */
  element.update = () => {
    const body = query();
    const text = JSON.stringify(body);
    if (text === asked) return answer;
    asked = text;
    fill(element);
    onCounted(null);
    return (answer = body ? count(body, text) : Promise.resolve());
  };
  return element;
}
