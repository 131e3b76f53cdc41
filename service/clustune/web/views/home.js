// The start: a new table, or a session or a table from before.

import { getAll, post, remove, upload } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, moment, percent, whole } from "../lib/format.js";
import { actionButton, attempt, errorSlot } from "../lib/problems.js";
import { link, sessionLink } from "../lib/router.js";
import { server } from "../lib/server.js";
import { deleteButton, statusTag } from "../parts/blocks.js";
import { dropzone } from "../parts/dropzone.js";
import { listCard, withTitles } from "../parts/list.js";
import { shareButton } from "../parts/sharing.js";
import { sessionName } from "./session.js";

const setupLink = (dataset) => link(`/datasets/${dataset.id}`);
const titled = (title, about) => h("th.wrap", { scope: "row" }, title, h("p.hint", about));
const made = (item) => [moment(item.created_at), item.created_by].filter(Boolean).join(" · ");

function progressOf({ label, status, evaluations, budget, answers, outlook, best, pinned }) {
  if (pinned) return `${counted(best.clusters.length, "cluster")}, pinned`;
  if (!label) return `${counted(answers, "answer")} · ${percent(outlook?.settled ?? 0)} settled`;
  const isDone = best && ["finished", "awaiting_feedback"].includes(status);
  return isDone
    ? counted(best.clusters.length, "cluster")
    : `${whole(evaluations)} of ${whole(budget)} tried`;
}

function sessionsCard(sessions, tables, route) {
  const tableOf = (session) => tables.get(session.dataset_id)?.title;
  withTitles(sessions, (session) => sessionName(session, tableOf(session)));

  function row(session) {
    const { id, title, name, label, status, answers } = session;
    const resume = () => post(`/sessions/${id}/resume`).then(() => route.go(sessionLink(id)));
    const drop = () => remove(`/sessions/${id}`).then(route.reload);
    const consequence = `Its clusterings and ${counted(answers, "answer")} go with it.`;
    const about = [name && tableOf(session), made(session)].filter(Boolean).join(" · ");
    return h(
      "tr",
      titled(h("a", { href: sessionLink(id) }, title), about),
      h("td.wrap", h("span.clamp", label ? `“${label}”` : "Ratings")),
      h("td.wrap", progressOf(session)),
      h("td", statusTag(status)),
      h(
        "td.actions",
        ["paused", "failed"].includes(status)
          ? actionButton("button.small", "Resume", resume)
          : h("a.button.small", { href: sessionLink(id) }, "Open"),
        shareButton(`the session “${title}”`, `/sessions/${id}`),
        deleteButton(`the session “${title}”`, consequence, drop),
      ),
    );
  }

  return listCard("Sessions", sessions, {
    route,
    row,
    head: ["Session", "Learns from", "Progress", "State"],
    words: (session) => [session.label, tableOf(session)],
    orders: {
      "Last used": (one, other) => Date.parse(other.updated_at) - Date.parse(one.updated_at),
      "Most answers": (one, other) => other.answers - one.answers,
    },
  });
}

function lossOf(sessions = []) {
  const answers = sessions.reduce((sum, session) => sum + session.answers, 0);
  const unseen = server.info.is_admin ? "" : " So do any that others have not shared with you.";
  const both = `${counted(sessions.length, "session")} and ${counted(answers, "answer")}`;
  return `All of its versions, ${both} go with it.${unseen}`;
}

function tablesCard(datasets, sessions, route) {
  const sessionsOn = Map.groupBy(sessions, (session) => session.dataset_id);

  function row(dataset) {
    const { id, title } = dataset;
    const drop = () => remove(`/datasets/${id}`, { force: true }).then(route.reload);
    return h(
      "tr",
      titled(h("a", { href: setupLink(dataset) }, title), made(dataset)),
      h("td.number", { "data-unit": "rows" }, whole(dataset.row_count)),
      h("td.number", { "data-unit": "columns" }, whole(dataset.column_count)),
      h(
        "td.actions",
        h("a.button.small", { href: setupLink(dataset) }, "New session"),
        shareButton(`the table “${title}”`, `/datasets/${id}`),
        deleteButton(`the table “${title}”`, lossOf(sessionsOn.get(id)), drop),
      ),
    );
  }

  return listCard("Tables", datasets, { route, row, head: ["Table", "#Rows", "#Columns"] });
}

function importsCard(imports, route) {
  function row(imported) {
    const { id, title, label, answers, columns } = imported;
    const drop = () => remove(`/imports/${id}`).then(route.reload);
    const consequence = "Sessions that started from it keep what they took over.";
    return h(
      "tr",
      titled(title, made(imported)),
      h("td.wrap", label ? `“${label}”` : counted(answers, "answer")),
      h("td.number", { "data-unit": "columns" }, whole(columns.length)),
      h(
        "td.actions",
        shareButton(`the import “${title}”`, `/imports/${id}`),
        deleteButton(`the import “${title}”`, consequence, drop),
      ),
    );
  }

  withTitles(imports, (imported) => sessionName(imported));
  const head = ["Session", "Learned from", "#Columns"];
  return listCard("Imported sessions", imports, { route, row, head });
}

function importer(route) {
  const slot = errorSlot();
  const onchange = () => {
    const [file] = input.files;
    const form = new FormData();
    form.set("file", file);
    attempt(button, () => upload("/imports", form).then(route.reload), slot);
    input.value = "";
  };
  const input = h("input", { type: "file", accept: ".json", hidden: true, onchange });
  const button = h("button.small", { onclick: () => input.click() }, "Import a session file");
  const hint = "What it learned is then offered when you set up a table with the same columns.";
  return [h("div.tools.importer", button, h("span.hint", hint), input), slot];
}

export async function homeView(route) {
  const open = (dataset) => route.go(setupLink(dataset));
  const demo = actionButton("button", "Try the demo", () => post("/datasets/demo").then(open));
  const send = (form, watching) => upload("/datasets", form, watching).then(open);
  const hero = h(
    "div.hero",
    h(
      "div.stack",
      h("h1", "Find the clusters you have in mind"),
      h("p", "A table can be grouped in many ways. Clustune learns which columns matter to you."),
      h(
        "ol.steps",
        h("li", "Bring a table, one row for each thing to group."),
        h("li", "Rate about ten groupings, or pick a label column."),
        h("li", "Name the clusters and download them."),
      ),
    ),
    dropzone("Drop a table here", send, demo),
  );
  const [sessions, datasets, imports] = await Promise.all(
    ["/sessions", "/datasets", "/imports"].map((path) => getAll(path)),
  );
  const tables = new Map(withTitles(datasets, ({ name }) => name).map((each) => [each.id, each]));
  const lists = [
    sessionsCard(sessions, tables, route),
    tablesCard(datasets, sessions, route),
    importsCard(imports, route),
  ];
  return { content: h("div.page.medium", hero, lists, importer(route)) };
}
