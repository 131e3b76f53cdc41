// Every answer given and every clustering shown, to revisit, pin or take back.

import { analyst } from "../lib/analyst.js";
import { get, getAll } from "../lib/api.js";
import { announce, fill, h } from "../lib/dom.js";
import { follow, isWorking } from "../lib/follow.js";
import { finePercent, listed, moment, shaped, whole } from "../lib/format.js";
import { openDialog } from "../lib/popovers.js";
import { actionButton, attempt, errorSlot } from "../lib/problems.js";
import { sessionLink } from "../lib/router.js";
import { card, empty, heading, heads, later, pager, table, tag } from "../parts/blocks.js";
import { influenceOf } from "../parts/influence.js";
import { colourOf } from "../parts/marks.js";
import { pin, unpinButton } from "../parts/pinning.js";
import { inWords, openLog, subjectOf } from "../rating/log.js";
import { orderInWords } from "../rating/orders.js";

const PAGE = 25;

/** A proposal that becomes the favourite is stored once more; such copies share a number. */
const likeness = ({ weights, clusters, dataset_version: version }) =>
  JSON.stringify([version, weights, clusters.map(({ id, size }) => [id, size])]);

/** `{number, copies}` for each, newest first. */
async function numberedClusterings(session, log) {
  const all = await getAll(`/sessions/${session.id}/clusterings`);
  const known = new Set(all.map(({ id }) => id));
  const named = log.entries.flatMap(({ answer }) => [subjectOf(answer), answer.worse]);
  const unlisted = new Set([...named, session.best?.id].filter((id) => id && !known.has(id)));
  const others = await Promise.all([...unlisted].map((id) => get(`/clusterings/${id}`)));
  const oldestFirst = [...all.toReversed(), ...others].sort(
    (one, other) => Date.parse(one.created_at) - Date.parse(other.created_at),
  );
  const alike = [...Map.groupBy(oldestFirst, likeness).values()];
  return alike.map((copies, at) => ({ number: at + 1, copies })).reverse();
}

const openLink = (session, clustering, text) =>
  h("a", { href: sessionLink(session.id, "result", { clustering }) }, text);

function answerRow(entry, { session, log, find, changed }) {
  const { answer } = entry;
  const subject = find(subjectOf(answer))?.copies[0];
  const words = inWords(answer, subject);
  const undo = () => log.undo(entry).then(() => changed(`Undone: ${words}`));
  const confirm = () =>
    openDialog("Undo someone else’s answer?", (close) => {
      const slot = errorSlot();
      const go = actionButton("button.danger", "Undo it", () => undo().then(close), slot);
      const cancel = h("button", { onclick: close }, "Cancel");
      return [h("p", `${entry.analyst} said: ${words}.`), slot, h("div.tools", cancel, go)];
    });
  const isOwn = !entry.analyst || analyst.gave(entry);
  const by = [moment(entry.created_at), entry.analyst].filter(Boolean).join(" · ");
  const ended = entry.undone_at ? [] : entry.replaced.map((each) => orderInWords(each, subject));
  const link = (id) => id && openLink(session, id, `No. ${find(id).number}`);
  return h(
    "tr",
    h(
      "th.wrap",
      { scope: "row" },
      h(entry.undone_at ? "s" : "span", words),
      ended.length > 0 && h("p.hint", `It ended: ${ended.join("; ")}`),
      h("p.hint", by),
    ),
    h("td", link(subjectOf(answer)), answer.worse && [" and ", link(answer.worse)]),
    h(
      "td.actions",
      entry.undone_at
        ? tag("Undone")
        : actionButton("button.small", "Undo", isOwn ? undo : confirm),
    ),
  );
}

function sizeStrip(clusters) {
  const label = `Sizes: ${listed(clusters.map((cluster) => whole(cluster.size)))}`;
  const pieces = clusters.map(({ id, size }) =>
    h("span", { style: { flex: size, background: colourOf(id) } }),
  );
  return h("div.strip", { role: "img", "aria-label": label, title: label }, pieces);
}

function clusteringRow({ number, copies }, { session, log, changed }) {
  const best = copies.find(({ id }) => id === session.best?.id);
  const { id, clusters, shapes, dataset_version: version } = best ?? copies[0];
  const ratings = copies.map((copy) => log.latest({ kind: "rating", clustering_id: copy.id }));
  const stars = ratings.find(Boolean)?.answer.rating;
  const strongest = later("span.clamp", "…", async () =>
    (await influenceOf(id))
      .slice(0, 3)
      .filter(([, share]) => share > 0)
      .map(([name, share]) => `${finePercent(share)} ${shaped(name, shapes)}`)
      .join("; "),
  );

  function choice() {
    if (version !== session.dataset_version) return tag(`Version ${version}`);
    if (best && session.pinned) return unpinButton(session, () => changed("Unpinned"));
    const work = () => pin(session, id).then(() => changed(`No. ${number} is now the result`));
    const button = actionButton("button.small", "Pin", work);
    return Object.assign(button, { ariaLabel: `Pin No. ${number} as the result` });
  }

  const title = openLink(session, id, `No. ${number} · ${clusters.length} clusters`);
  return h(
    "tr",
    h("th", { scope: "row" }, title, sizeStrip(clusters)),
    h("td.wrap", strongest),
    h(
      "td.actions",
      best && tag(session.pinned ? "Pinned result" : "Best", "good"),
      stars && tag(`${stars} ★`, "warn"),
      choice(),
    ),
  );
}

export async function historyView(route, { session }) {
  const path = `/sessions/${session.id}`;
  const [list, answers, pages, slot] = [h("div"), h("div"), pager(turn), errorSlot()];
  let [numbered, context] = [[], null];

  function turn(offset) {
    const rows = numbered.slice(offset, offset + PAGE).map((each) => clusteringRow(each, context));
    const head = heads("Clustering", "Most influence", "_Actions");
    fill(list, table("Clusterings", head, rows, "listing"));
    pages.show({ offset, limit: PAGE, total: numbered.length });
    route.remember({ offset: offset || null });
  }

  async function draw() {
    const log = await openLog(session.id);
    numbered = await numberedClusterings(session, log);
    const find = (id) => numbered.find(({ copies }) => copies.some((copy) => copy.id === id));
    context = { session, log, find, changed };
    const focused = [list, answers].find((part) => part.contains(document.activeElement));
    turn(Number(route.query.offset) || 0);
    const rows = log.entries.toReversed().map((entry) => answerRow(entry, context));
    fill(
      answers,
      rows.length
        ? table("Answers", heads("Answer", "About", "_Actions"), rows)
        : empty("No answers yet", "Ratings and orders will be listed here."),
    );
    focused?.firstChild.focus({ preventScroll: true });
  }

  /** The search goes on after an undo, and may come to another best. */
  function drawWhenSettled() {
    const work = async () => {
      const onTrouble = (error) => fill(slot, error.message);
      session = await follow(path, route.signal, () => fill(slot), onTrouble);
      await draw();
    };
    if (isWorking(session)) attempt(h("span"), work, slot);
  }

  async function changed(text) {
    session = await get(path, { wait: 1 }, route.signal);
    await draw();
    announce(text);
    drawWhenSettled();
  }

  await draw();
  drawWhenSettled();
  const about = "Newest first. Pin a clustering to make it the result, or undo any answer.";
  const content = h(
    "div.page",
    heading("History", about),
    slot,
    h(
      "div.columns",
      card({ title: "Clusterings", tools: pages, flush: true }, list),
      card({ title: "Answers", flush: true }, answers),
    ),
  );
  return { title: "History", content };
}
