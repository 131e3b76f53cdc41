// A session's answers: giving one, taking one back, and saying one in words.

import { getAll, post, remove } from "../lib/api.js";
import { counted, rowNumber } from "../lib/format.js";
import { server } from "../lib/server.js";
import { clusterOf } from "../parts/marks.js";

export async function openLog(sessionId) {
  const path = `/sessions/${sessionId}/feedback`;
  const entries = await getAll(path);
  const own = () => entries.filter((e) => !e.undone_at && e.analyst === server.info?.caller);
  const says = (entry, answer) =>
    Object.entries(answer).every(([name, value]) => entry.answer[name] === value);
  return {
    entries,
    /** This analyst's latest standing answer that has all of the given fields. */
    latest: (answer = {}) => own().findLast((entry) => says(entry, answer)),
    give: async (answer) => entries.push(await post(path, answer)),
    undo: async (entry) => Object.assign(entry, await remove(`${path}/${entry.id}`)),
  };
}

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
