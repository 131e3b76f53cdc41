// A session's answers: giving one, taking one back, and saying one in words.

import { analyst } from "../lib/analyst.js";
import { getAll, inDoubt, post, remove } from "../lib/api.js";
import { counted, figure, rowNumber } from "../lib/format.js";
import { clusterOf } from "../parts/marks.js";
import { levelName } from "../parts/profiles.js";

/** Whether `said` has all that `answer` has. The server fills in what was left out. */
const says = (said, answer) =>
  Object.entries(answer).every(([name, value]) =>
    value instanceof Object
      ? says(said?.[name], value)
      : (said?.[name] ?? null) === (value ?? null),
  );

export async function openLog(sessionId) {
  const path = `/sessions/${sessionId}/feedback`;
  const entries = await getAll(path);
  const own = () => entries.filter((entry) => !entry.undone_at && analyst.gave(entry));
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

/** Whether the clustering on screen stays after it, so that more can be said of it. */
export const leavesOnScreen = ({ kind, remark }) =>
  kind === "rows" || (kind === "cluster" && ["keep", "release"].includes(remark));

/** The clustering that an answer is about, if any. */
export const subjectOf = (answer) => answer.clustering_id ?? answer.better;

function conditionInWords({ column, over, under, levels }) {
  if (levels) return `${column} ${levels.map(levelName).join(" or ")}`;
  return `${column} ${over == null ? `under ${under}` : `over ${over}`}`;
}

function clusterOrderInWords({ remark, cluster, other, by, at, into }, name) {
  const verb = remark[0].toUpperCase() + remark.slice(1);
  return [
    `${verb} ${name(cluster)}`,
    other != null && `with ${name(other)}`,
    by && `by ${by.join(", ")}`,
    at != null && `at ${at}`,
    into > 2 && `into ${into}`,
  ]
    .filter(Boolean)
    .join(" ");
}

function sizesInWords({ k, min_share: share }) {
  const least = share ? `No cluster under ${figure(100 * share)}%` : "Clusters of any size";
  return [k && `Make ${k} clusters`, share != null && least].filter(Boolean).join("; ");
}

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
      return clusterOrderInWords(answer, name);
    case "rule":
      return `Set apart the rows with ${answer.conditions.map(conditionInWords).join(" and ")}`;
    case "sizes":
      return sizesInWords(answer);
    case "column": {
      const { column, remark } = answer;
      const verb = remark === "ignore" ? "Leave out" : "Release";
      return remark === "matters" ? `${column} matters` : `${verb} ${column}`;
    }
    default: {
      const rows = `Rows ${rowNumber(answer.first)} and ${rowNumber(answer.second)}`;
      return `${rows} belong ${answer.together ? "together" : "apart"}`;
    }
  }
}
