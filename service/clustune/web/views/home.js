// The start: a new table, or a session or a table from before.

import { get, post, remove, upload } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { counted, moment, percent, whole } from "../lib/format.js";
import { actionButton, attempt, errorSlot } from "../lib/problems.js";
import { link, sessionLink } from "../lib/router.js";
import { card, deleteButton, heads, pager, statusTag, table } from "../parts/blocks.js";
import { dropzone } from "../parts/dropzone.js";
import { shareButton } from "../parts/sharing.js";
import { sessionName } from "./session.js";

const PAGE = 10;

const setupLink = (dataset) => link(`/datasets/${dataset.id}`);
const titled = (title, about) => h("th.wrap", { scope: "row" }, title, h("p.hint", about));
const made = (item) => [moment(item.created_at), item.created_by].filter(Boolean).join(" · ");

/** A card that pages through `path`, hidden while there is nothing in it. */
async function listCard(title, path, head, row) {
  const [list, pages] = [h("div"), pager(turn)];
  const element = card({ title, tools: pages, flush: true }, list);

  async function turn(offset) {
    const page = await get(path, { offset, limit: PAGE });
    fill(list, table(title, heads(...head, "_Actions"), await Promise.all(page.items.map(row))));
    pages.show(page);
    element.hidden = page.total === 0;
  }

  await turn(0);
  return element;
}

function sessionsCard(route) {
  const datasets = new Map();
  const datasetOf = (id) => datasets.get(id) ?? datasets.set(id, get(`/datasets/${id}`)).get(id);
  const head = ["Session", "Learns from", "Progress", "State"];
  return listCard("Sessions", "/sessions", head, async (session) => {
    const { id, label, status, outlook } = session;
    const name = session.name ?? sessionName(session, (await datasetOf(session.dataset_id)).name);
    const progress = label
      ? `${whole(session.evaluations)} of ${whole(session.budget)} tried`
      : `${counted(session.answers, "answer")} · ${percent(outlook?.settled ?? 0)} settled`;
    const resume = () => post(`/sessions/${id}/resume`).then(() => route.go(sessionLink(id)));
    const drop = () => remove(`/sessions/${id}`).then(route.reload);
    return h(
      "tr",
      titled(h("a", { href: sessionLink(id) }, name), made(session)),
      h("td.wrap", h("span.clamp", label ? `“${label}”` : "Ratings")),
      h("td.wrap", progress),
      h("td", statusTag(status)),
      h(
        "td.actions",
        ["paused", "failed"].includes(status)
          ? actionButton("button.small", "Resume", resume)
          : h("a.button.small", { href: sessionLink(id) }, "Open"),
        shareButton(`the session “${name}”`, `/sessions/${id}`),
        deleteButton(`the session “${name}”`, "Its clusterings and answers go with it.", drop),
      ),
    );
  });
}

const tablesCard = (route) =>
  listCard("Tables", "/datasets", ["Table", "#Rows", "#Columns"], (dataset) => {
    const drop = () => remove(`/datasets/${dataset.id}`, { force: true }).then(route.reload);
    return h(
      "tr",
      titled(h("a", { href: setupLink(dataset) }, dataset.name), made(dataset)),
      h("td.number", whole(dataset.row_count)),
      h("td.number", whole(dataset.column_count)),
      h(
        "td.actions",
        h("a.button.small", { href: setupLink(dataset) }, "New session"),
        shareButton(`the table “${dataset.name}”`, `/datasets/${dataset.id}`),
        deleteButton(`the table “${dataset.name}”`, "All of its sessions go with it.", drop),
      ),
    );
  });

const importsCard = (route) =>
  listCard("Imported sessions", "/imports", ["Session", "Learned from", "#Columns"], (imported) => {
    const name = sessionName(imported);
    const drop = () => remove(`/imports/${imported.id}`).then(route.reload);
    const consequence = "Sessions that started from it keep what they took over.";
    return h(
      "tr",
      titled(name, made(imported)),
      h("td.wrap", imported.label ? `“${imported.label}”` : counted(imported.answers, "answer")),
      h("td.number", whole(imported.columns.length)),
      h(
        "td.actions",
        shareButton(`the import “${name}”`, `/imports/${imported.id}`),
        deleteButton(`the import “${name}”`, consequence, drop),
      ),
    );
  });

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
  const send = (form, onProgress) => upload("/datasets", form, { onProgress }).then(open);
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
  const lists = await Promise.all([sessionsCard(route), tablesCard(route), importsCard(route)]);
  return { content: h("div.page.medium", hero, lists, importer(route)) };
}
