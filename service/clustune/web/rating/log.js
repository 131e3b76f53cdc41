// A session's answers: giving one, taking one back, and saying one in words.

import { analyst } from "../lib/analyst.js";
import { getAll, inDoubt, post, remove } from "../lib/api.js";
import { counted, rowNumber } from "../lib/format.js";
import { clusterOf } from "../parts/marks.js";

export async function openLog(sessionId) {
  const path = `/sessions/${sessionId}/feedback`;
  const entries = await getAll(path);
  const own = () => entries.filter((entry) => !entry.undone_at && analyst.gave(entry));
  const says = (said, answer) =>
    Object.entries(answer).every(
      ([name, value]) => JSON.stringify(said[name]) === JSON.stringify(value),
    );
  /** This analyst's latest standing answer that has all of the given fields. */
  const latest = (answer = {}) => own().findLast((entry) => says(entry.answer, answer));
  const undo = async (entry) => Object.assign(entry, await remove(`${path}/${entry.id}`));
  /** An answer whose reply was lost. The analyst was told that it failed. */
  let lost = null;

  /** If the analyst goes on with another answer, the lost one must not count beside it. */
  async function withdrawLost() {
    const known = new Set(entries.map(({ id }) => id));
    const unknown = (await getAll(path)).filter(({ id }) => !known.has(id));
    const arrived = unknown.findLast((entry) => analyst.gave(entry) && says(entry.answer, lost));
    if (arrived) entries.push(await undo(arrived));
  }

  async function give(answer) {
    if (lost && !says(answer, lost)) await withdrawLost();
    lost = null;
    try {
      entries.push(await post(path, { ...answer, analyst: analyst.name() }));
    } catch (error) {
      if (inDoubt(error)) lost = answer;
      throw error;
    }
    return entries.at(-1);
  }

  return { entries, latest, give, undo };
}

/** Whether the clustering that an answer is about is judged as a whole. */
export const isJudgement = ({ kind }) => ["rating", "skip", "preference"].includes(kind);

/** The clustering that an answer is about, if any. */
export const subjectOf = (answer) => answer.clustering_id ?? answer.better;

/** `clustering` gives the clusters' names, where it is at hand. */
export function inWords(answer, clustering) {
  const name = (id) => clusterOf(clustering, id).name;
  switch (answer.kind) {
    case "rating":
      return counted(answer.rating, "star");
    case "skip":
      return "Skipped";
    case "preference":
      return answer.tie ? "As good as another" : "Better than another";
    case "cluster":
      return answer.remark === "merge"
        ? `Merge ${name(answer.cluster)} with ${name(answer.other)}`
        : `${answer.remark === "keep" ? "Keep" : "Split"} ${name(answer.cluster)}`;
    case "column":
      return answer.remark === "matters"
        ? `${answer.column} matters`
        : `Leave out ${answer.column}`;
    default: {
      const rows = `Rows ${rowNumber(answer.first)} and ${rowNumber(answer.second)}`;
      return `${rows} belong ${answer.together ? "together" : "apart"}`;
    }
  }
}
