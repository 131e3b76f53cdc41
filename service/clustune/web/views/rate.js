// Rating: show a proposal, take an answer, show the next.
// In the address, `on` holds a clustering on screen, `with` its rival, and `pair` the layout.

import { get, post } from "../lib/api.js";
import { announce, fill, h } from "../lib/dom.js";
import { isWorking } from "../lib/follow.js";
import { counted } from "../lib/format.js";
import { actionButton } from "../lib/problems.js";
import { sessionLink } from "../lib/router.js";
import { explained } from "../lib/words.js";
import { empty } from "../parts/blocks.js";
import { pin, unpin } from "../parts/pinning.js";
import { sourceName } from "../parts/reused.js";
import { answerBar } from "../rating/bar.js";
import { detailBoard, pairBoard } from "../rating/boards.js";
import { inWords, leavesOnScreen, openLog, subjectOf } from "../rating/log.js";
import { orderInWords } from "../rating/orders.js";
import { remarksOn } from "../rating/remarks.js";
import { listenForKeys } from "../rating/shortcuts.js";

const WAIT_SECONDS = 20;

/** The log says which of two was better, and only this browser knows which of them was A. */
const sideKey = (entry) => `clustune.b-was-better.${entry.id}`;

export async function rateView(route, { session, dataset }) {
  const { query, signal } = route;
  const path = `/sessions/${session.id}`;
  const log = await openLog(session.id);
  const stage = h("div.stage", empty("Finding groupings…", "This usually takes a moment."));
  const bar = answerBar({ rate, prefer, skip, undo: () => undo(log.latest()), compare });
  /** The clustering on screen, and the one beside it while two are shown. */
  let [shown, other, remarks] = [null, null, null];
  /** Whether `shown` was asked for by the address, and so may be older than the orders. */
  let isRecalled = false;
  const desk = {
    session,
    dataset,
    log,
    give: order,
    undo,
    pin: () => pinning(pin(session, shown.id), "This is now the result"),
    unpin: () => pinning(unpin(session), "The result is the search’s own best again"),
    news: [],
  };

  const clustering = (id, against) => get(`/clusterings/${id}`, { against }, signal);
  const comparable = (best) => best && best.id !== shown?.id;
  const otherId = () =>
    shown?.rival?.id ?? query.with ?? (comparable(session.best) && session.best.id);

  async function proposed() {
    for (;;) {
      const wait = { wait: WAIT_SECONDS };
      const asked = [get(`${path}/proposal`, wait, signal), get(path, wait, signal)];
      const [proposal, latest] = await Promise.all(asked);
      session = latest;
      if (proposal) return proposal;
      if (isWorking(session) || session.proposal_id) continue;
      // A search by label proposes nothing, but its best can be judged all the same.
      return session.label && session.status === "finished" ? clustering(session.best.id) : null;
    }
  }

  async function held() {
    // A clustering of an earlier version of the table cannot be compared with the favourite.
    return clustering(query.on, session.best?.id).catch(() => clustering(query.on));
  }

  async function readOrders(asked = get(`${path}/orders`, {}, signal)) {
    const { kept, apart } = (desk.orders = await asked);
    desk.latest = isRecalled && kept.length + apart.length ? await proposed() : shown;
  }

  async function load() {
    stage.ariaBusy = "true";
    try {
      isRecalled = Boolean(query.on);
      const asked = [isRecalled ? held() : proposed(), get(`${path}/orders`, {}, signal)];
      [shown] = await Promise.all(asked);
      await readOrders(asked[1]);
      await draw();
    } catch (error) {
      if (signal.aborted) return;
      shown = other = null;
      const again = actionButton("button.primary", "Try again", () => next());
      fill(stage, empty("No proposal could be fetched", explained(error), again));
      showBar();
    } finally {
      stage.ariaBusy = null;
    }
  }

  async function draw() {
    const paired = otherId() && (query.pair ? query.pair === "yes" : shown?.rival);
    other = shown && paired ? (shown.rival ?? (await clustering(otherId(), shown.id))) : null;
    remarks = shown && remarksOn(shown, desk);
    const context = { session, dataset, remarks };
    const hadFocus = stage.contains(document.activeElement);
    if (!shown) fill(stage, nothingToRate());
    else fill(stage, other ? pairBoard(shown, other, context) : detailBoard(shown, context));
    if (hadFocus) stage.closest("main")?.focus({ preventScroll: true });
    Object.assign(stage.dataset, { clustering: shown?.id ?? "", answers: session.answers });
    showBar();
    if (shown) announce(spoken());
  }

  function spoken() {
    const descriptions = shown.clusters.slice(0, 5).map((cluster) => cluster.description);
    const what = other ? "Two clusterings to compare" : counted(shown.clusters.length, "cluster");
    return `After ${counted(session.answers, "answer")}. ${what}: ${descriptions.join("; ")}.`;
  }

  function showBar() {
    const can = { canAnswer: shown, canCompare: shown && otherId(), canUndo: log.latest() };
    bar.show({ session, paired: Boolean(other), ...can });
  }

  function nothingToRate() {
    const result = h("a.button", { href: sessionLink(session.id, "result") }, "See the result");
    const resume = actionButton("button.primary", "Resume", () =>
      post(`${path}/resume`).then(() => next()),
    );
    if (session.status === "failed") return empty("The search failed", session.error, resume);
    if (session.status === "paused") return empty("This session is paused", null, [resume, result]);
    result.classList.add("primary");
    return empty("Nothing is left to rate", session.outlook?.advice, result);
  }

  function next(pair = null) {
    route.remember({ on: null, with: null, pair });
    return load();
  }

  async function answer(said, words = inWords(said), side = "A") {
    const entry = await log.give(said);
    desk.news = [];
    if (side === "B") localStorage.setItem(sideKey(entry), "yes");
    bar.say(`Last answer: ${words}`);
    await next();
  }

  function rate(rating) {
    return answer({ kind: "rating", clustering_id: shown.id, rating });
  }

  function skip() {
    return answer({ kind: "skip", clustering_id: shown.id });
  }

  function prefer(side) {
    const [better, worse] = side === "B" ? [other.id, shown.id] : [shown.id, other.id];
    const tie = side === "T";
    const words = tie ? "a tie" : `${side} is better`;
    return answer({ kind: "preference", better, worse, tie }, words, side);
  }

  function compare() {
    route.remember({ pair: other ? "no" : "yes" });
    return draw();
  }

  function say(text) {
    bar.say(text);
    announce([text, ...desk.news].join(" "));
  }

  /** The server moves on after any answer, so the address holds what is on screen. */
  async function stay(change) {
    route.remember({ on: shown.id, with: shown.rival?.id ?? query.with });
    session.answers += change;
    await readOrders();
    remarks.refresh();
    showBar();
  }

  async function order(said) {
    const { replaced } = await log.give(said);
    const isRelease = said.remark === "release" || said.min_share === 0;
    const ended = isRelease ? [] : replaced.map((each) => orderInWords(each, desk.latest));
    desk.news = ended.map((words) => `This replaced an earlier order: ${words}.`);
    const words = inWords(said, shown);
    await (leavesOnScreen(said) ? stay(+1) : next("no"));
    say(leavesOnScreen(said) ? `Noted: ${words}. Rate or skip to go on.` : `Done: ${words}.`);
  }

  async function pinning(request, text) {
    session = await request;
    await load();
    say(`${text}.`);
  }

  /** Taking back a judgement or an edit of a clustering brings that clustering back. */
  async function undo(entry) {
    const said = entry.answer;
    await log.undo(entry);
    desk.news = [];
    const words = inWords(said, shown);
    if (shown && leavesOnScreen(said)) await stay(-1);
    else if (subjectOf(said)) {
      const sides = [subjectOf(said), said.worse];
      const [a, b] = localStorage.getItem(sideKey(entry)) ? sides.reverse() : sides;
      localStorage.removeItem(sideKey(entry));
      route.remember({ on: a, with: b, pair: b && "yes" });
      session = await get(path, { wait: WAIT_SECONDS }, signal);
      await load();
    } else await next();
    say(`Undone: ${words}`);
  }

  const content = h("div.rating", h("h1.unseen", "Rate this clustering"), stage, bar);
  if (session.reused) bar.say(`Building on ${session.sources.map(sourceName).join(", ")}`);
  listenForKeys(content, signal);
  showBar();
  load();
  return { title: "Rate", content };
}
