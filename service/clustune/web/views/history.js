// Every answer given and every clustering shown, to revisit or take back.

import { analyst } from "../lib/analyst.js";
import { get } from "../lib/api.js";
import { announce, fill, h } from "../lib/dom.js";
import { finePercent, listed, moment, whole } from "../lib/format.js";
import { openDialog } from "../lib/popovers.js";
import { actionButton, errorSlot } from "../lib/problems.js";
import { sessionLink } from "../lib/router.js";
import { card, empty, heading, heads, later, pager, table, tag } from "../parts/blocks.js";
import { influenceOf } from "../parts/influence.js";
import { colourOf } from "../parts/marks.js";
import { inWords, openLog, subjectOf } from "../rating/log.js";

const PAGE = 25;

const openLink = (session, clustering, text = "Open") =>
  clustering && h("a", { href: sessionLink(session.id, "result", { clustering }) }, text);

function answerRow(entry, session, log) {
  const { answer } = entry;
  const words = inWords(answer);
  const undo = async () => {
    await log.undo(entry);
    const undone = answerRow(entry, session, log);
    row.replaceWith(undone);
    undone.closest(".scroll").focus();
    announce(`Undone: ${words}`);
  };
  const confirm = () =>
    openDialog("Undo someone else’s answer?", (close) => {
      const slot = errorSlot();
      const go = actionButton("button.danger", "Undo it", () => undo().then(close), slot);
      const cancel = h("button", { onclick: close }, "Cancel");
      return [h("p", `${entry.analyst} said: ${words}.`), slot, h("div.tools", cancel, go)];
    });
  const anothers = entry.analyst && !analyst.gave(entry);
  const by = [moment(entry.created_at), entry.analyst].filter(Boolean).join(" · ");
  const row = h(
    "tr",
    h("th.wrap", { scope: "row" }, h(entry.undone_at ? "s" : "span", words), h("p.hint", by)),
    h(
      "td.actions",
      openLink(session, subjectOf(answer)),
      openLink(session, answer.worse, "The other"),
      entry.undone_at ? tag("Undone") : actionButton("button.small", "Undo", anothers ? confirm : undo),
    ),
  );
  return row;
}

function sizeStrip(clusters) {
  const label = `Sizes: ${listed(clusters.map((cluster) => whole(cluster.size)))}`;
  const pieces = clusters.map(({ id, size }) =>
    h("span", { style: { flex: size, background: colourOf(id) } }),
  );
  return h("div.strip", { role: "img", "aria-label": label, title: label }, pieces);
}

/** A proposal that becomes the favourite is stored once more; such copies share a row. */
const likeness = ({ weights, clusters, dataset_version: version }) =>
  JSON.stringify([version, weights, clusters.map(({ id, size }) => [id, size])]);

function clusteringRow(copies, session, log) {
  const best = copies.find(({ id }) => id === session.best?.id);
  const { id, clusters, dataset_version: version } = best ?? copies[0];
  const ratings = copies.map((copy) => log.latest({ kind: "rating", clustering_id: copy.id }));
  const stars = ratings.find(Boolean)?.answer.rating;
  const strongest = later("span.clamp", "…", async () =>
    (await influenceOf(id))
      .slice(0, 3)
      .filter(([, share]) => share > 0)
      .map(([name, share]) => `${name} ${finePercent(share)}`)
      .join(", "),
  );
  return h(
    "tr",
    h("th", { scope: "row" }, `${clusters.length} clusters`, sizeStrip(clusters)),
    h("td.wrap", strongest),
    h(
      "td.actions",
      best && tag("Best", "good"),
      version !== session.dataset_version && tag(`Version ${version}`),
      stars && tag(`${stars} ★`, "warn"),
      openLink(session, id),
    ),
  );
}

export async function historyView(route, { session }) {
  const log = await openLog(session.id);
  const [list, pages] = [h("div"), pager(turn)];

  async function turn(offset) {
    const page = await get(`/sessions/${session.id}/clusterings`, { offset, limit: PAGE });
    const alike = [...Map.groupBy(page.items, likeness).values()];
    const rows = alike.map((copies) => clusteringRow(copies, session, log));
    fill(list, table("Clusterings", heads("Clustering", "Most influence", "_Actions"), rows));
    pages.show(page);
    route.remember({ offset: offset || null });
  }

  await turn(Number(route.query.offset) || 0);
  const rows = log.entries.toReversed().map((entry) => answerRow(entry, session, log));
  const answers = rows.length
    ? table("Answers", heads("Answer", "_Actions"), rows)
    : empty("No answers yet", "Ratings and remarks will be listed here.");
  const content = h(
    "div.page",
    heading("History", "Newest first. Undoing an answer makes the search go on without it."),
    h(
      "div.columns",
      card({ title: "Clusterings", tools: pages, flush: true }, list),
      card({ title: "Answers", flush: true }, answers),
    ),
  );
  return { title: "History", content };
}
