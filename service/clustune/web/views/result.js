// The best clustering, or with `clustering` in the address an earlier one: to name and download.

import { download, get } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { isWorking } from "../lib/follow.js";
import { counted, fixed, moment } from "../lib/format.js";
import { withMenu } from "../lib/popovers.js";
import { actionButton, attempt } from "../lib/problems.js";
import { sessionLink } from "../lib/router.js";
import { card, heading, notes, notice } from "../parts/blocks.js";
import { changes } from "../parts/changes.js";
import { columnsCard } from "../parts/columns.js";
import { folded, FORMATS } from "../parts/fields.js";
import { handover } from "../parts/handover.js";
import { indexFacts } from "../parts/indices.js";
import { INFLUENCE, influenceBars } from "../parts/influence.js";
import { clusterOf, lock } from "../parts/marks.js";
import { membersCard } from "../parts/members.js";
import { outcomeCard } from "../parts/outcome.js";
import { pin, unpinButton } from "../parts/pinning.js";
import { columnOrder, profileGrid, profileKey } from "../parts/profiles.js";
import { scatter } from "../parts/scatter.js";
import { stabilityBars } from "../parts/stability.js";
import { verdictNotice } from "../parts/verdict.js";
import { holdOn } from "../rating/orders.js";
import { noResultYet } from "./session.js";

function downloads(clustering, isPinned, report) {
  const button = h("button.primary", "Download");
  const item = (text, what, query) => {
    const fetchFile = () => download(`/clusterings/${clustering.id}/${what}`, query);
    return h("button", { onclick: () => attempt(button, fetchFile) }, text);
  };
  return withMenu(button, isPinned ? "Download the pinned result" : "Download", () => [
    h("button", { onclick: () => attempt(button, report) }, "Report (HTML)"),
    h("hr"),
    FORMATS.map(([format, name]) =>
      item(`Rows with their clusters (${name})`, "export", { format }),
    ),
    h("hr"),
    FORMATS.map(([format, name]) => item(`Cluster profiles (${name})`, "profiles", { format })),
    h("hr"),
    item("Model (JSON)", "model"),
  ]);
}

async function standing(clustering, session, route) {
  const showResult = () => route.redirect(sessionLink(session.id, "result"));
  const to = (tab, text) => h("a", { href: sessionLink(session.id, tab) }, text);
  if (clustering.id !== session.best.id) {
    const [result, see] = session.pinned
      ? ["the pinned result", "See the result"]
      : ["the session’s best", "See the best"];
    const found = `Found ${moment(clustering.created_at)}, this is not ${result}. `;
    const choose = () => pin(session, clustering.id).then(showResult);
    const button =
      clustering.dataset_version === session.dataset_version &&
      actionButton("button.small", "Make this the result", choose);
    return h("div.notice.heading", h("p", found, to("result", see)), button);
  }
  if (session.pinned) {
    const text =
      "This result is pinned. Downloads, Assign, reuse, export and refresh use it, and later " +
      "answers don’t change it.";
    return [
      h("div.notice.heading", h("p", text), unpinButton(session, showResult)),
      session.label && (await verdictNotice(session)),
    ];
  }
  if (isWorking(session)) {
    const again = h("button.small", { onclick: route.reload }, "Show the latest");
    return notice("The search is still running, so this is the best so far. ", again);
  }
  if (session.label) return verdictNotice(session);
  return (
    session.outlook?.more_answers_help &&
    notice(session.outlook.advice, " ", to("rate", "Rate more"))
  );
}

export async function resultView(route, { session, dataset }) {
  if (!session.best) return noResultYet("Result", session);
  const id = route.query.clustering ?? session.best.id;
  const isBest = id === session.best.id;
  let clustering = await get(`/clusterings/${encodeURIComponent(id)}`);
  const version = clustering.dataset_version;
  if (version !== dataset.version) dataset = await get(`/datasets/${dataset.id}`, { version });
  else if (!isBest) clustering = await get(`/clusterings/${id}`, { against: session.best.id });

  const orders = isBest && !session.pinned && (await get(`/sessions/${session.id}/orders`));
  const clusterLock = (cluster) => orders && lock(holdOn(cluster, orders, clustering));
  const [grid, members] = [h("div.rows"), h("div")];
  const asked = clustering.clusters.find((cluster) => `${cluster.id}` === route.query.cluster);
  let chosen = (asked ?? clustering.clusters[0]).id;
  const plot = scatter(clustering, onPick);

  const handed = handover(clustering, route);
  const outcome = outcomeCard(clustering);
  const everyColumn = columnsCard(clustering);
  const stability = h("div", stabilityBars(clustering));

  function onRenamed() {
    showGrid();
    outcome?.redraw();
    everyColumn.redraw();
    handed.redraw();
    fill(stability, stabilityBars(clustering));
  }

  function showGrid() {
    const { scrollTop = 0, scrollLeft = 0 } = grid.firstChild ?? {};
    fill(grid, profileGrid(clustering, { onPick, clusterLock })).firstChild.highlight(chosen);
    grid.firstChild.scrollTo(scrollLeft, scrollTop);
  }

  async function showMembers() {
    const cluster = clusterOf(clustering, chosen);
    const names = columnOrder(clustering, dataset);
    const made = await membersCard(clustering, cluster, { route, names, onRenamed });
    if (cluster.id === chosen) fill(members, made);
  }

  function onPick(cluster) {
    chosen = cluster;
    route.remember({ cluster, offset: null });
    grid.firstChild.highlight(cluster);
    const work = () => showMembers().then(() => members.scrollIntoView({ block: "nearest" }));
    attempt(grid.querySelector("[aria-pressed=true]"), work);
  }

  showGrid();
  await showMembers();
  const answers = counted(session.answers, "answer");
  const teachers = session.label ? [`“${session.label}”`, session.answers && answers] : [answers];
  const basis = [
    counted(dataset.row_count, "row"),
    `learned from ${teachers.filter(Boolean).join(" and ")}`,
  ];
  if (session.label) basis.push(`reward ${fixed(clustering.reward)}`);
  const further = (text, tab, query) =>
    h("a.button", { href: sessionLink(session.id, tab, query) }, text);
  const judge = [
    !isBest && further("Assign by this one", "assign", { clustering: id }),
    further("Rate or edit this one", "rate", { on: id }),
  ];
  const title = isBest ? "Result" : "An earlier clustering";
  const clusters = counted(clustering.clusters.length, "cluster");
  const files = downloads(clustering, isBest && session.pinned, handed.report);
  const content = h(
    "div.page.result",
    heading(title, basis.join(" · "), [judge, files]),
    await standing(clustering, session, route),
    session.label && notes(session.notes),
    outcome,
    h(
      "div.columns.wide-first",
      card(
        { title: clusters, hint: "Click one to name it", tools: profileKey(), flush: true },
        grid,
      ),
      card({ title: "Map of the rows", kind: "map" }, plot),
    ),
    members,
    everyColumn,
    h(
      "div.columns",
      card({ title: "Influence", hint: INFLUENCE }, influenceBars(clustering)),
      h(
        "div.stack",
        card({ title: "Stability", hint: "How far each cluster can be trusted" }, stability),
        folded(
          "Validity indices",
          card({ title: "Validity", hint: "Under this distance" }, indexFacts(clustering.indices)),
        ),
        clustering.comparison &&
          card({ title: "Against the best" }, changes(clustering, session.best)),
      ),
    ),
    handed.cards,
  );
  return { title, content };
}
