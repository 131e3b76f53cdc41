// A session's table and its versions, its refreshes, its settings, and its file.

import { download, getAll, patch, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, listed } from "../lib/format.js";
import { actionButton, actionForm, errorSlot } from "../lib/problems.js";
import { link } from "../lib/router.js";
import { card, heading, notes } from "../parts/blocks.js";
import { field, submitButton } from "../parts/fields.js";
import { resultLink } from "../parts/pinning.js";
import { refreshCard } from "../parts/refresh.js";
import { reusedCard } from "../parts/reused.js";
import { versionsCard } from "../parts/versions.js";
import { optionName } from "../setup/advanced.js";

function refreshOffer(session, latest, route) {
  const slot = errorSlot();
  const refresh = () =>
    post(`/sessions/${session.id}/refresh`, { dataset_version: latest.version }).then(route.reload);
  const text = [
    `The table has a version ${latest.version}, with ${counted(latest.row_count, "row")}. `,
    ["Refreshing carries ", resultLink(session), " over to it; clusters keep their names."],
  ];
  const button = actionButton("button.primary", "Refresh the session", refresh, slot);
  return [h("div.notice.heading", h("p", text), button), slot];
}

function settingsCard(session, route) {
  const path = `/sessions/${session.id}`;
  const { strategy, metric, p, clusterer, seed, representations } = session.options;
  const settings = [
    ["Learns from", session.label ? `“${session.label}”` : "Ratings"],
    ["Columns", listed(session.columns, 6)],
    ["Strategy", optionName(strategy)],
    ["Distance", optionName(metric) + (metric === "minkowski" ? `, p = ${p}` : "")],
    ["Clusterer", optionName(clusterer)],
    ["Representations", representations.map((each) => each.kind).join(", ") || "None"],
    ["Seed", seed],
  ];
  const rename = ({ elements }) =>
    patch(path, { name: elements.name.value.trim() || null }).then(route.reload);
  const name = h("input", { name: "name", value: session.name ?? "", maxlength: 200 });
  return card(
    { title: "This session" },
    actionForm("form.inline", rename, field("Name", name), submitButton("Rename", "button")),
    h(
      "dl.pairs",
      settings.map(([term, value]) => [h("dt", term), h("dd", value)]),
    ),
    notes(session.notes),
    h(
      "div",
      actionButton("button", "Export the session", () => download(`${path}/export`)),
    ),
    h(
      "p.hint",
      ["One file with ", resultLink(session), ", all that was learned and none of the rows, "],
      "to import on another server.",
    ),
  );
}

export async function dataView(route, { session, dataset }) {
  const [versions, refreshes] = await Promise.all([
    getAll(`/datasets/${dataset.id}/versions`),
    getAll(`/sessions/${session.id}/refreshes`),
  ]);
  const [latest] = versions;
  const another = h(
    "a.button",
    { href: link(`/datasets/${dataset.id}`) },
    "New session on this table",
  );
  const content = h(
    "div.page",
    heading("Data", `${dataset.name} · ${counted(dataset.row_count, "row")}`, another),
    latest.version > session.dataset_version && refreshOffer(session, latest, route),
    refreshes.slice(0, 1).map(refreshCard),
    session.sources.map(reusedCard),
    h("div.columns", versionsCard(session, versions, route), settingsCard(session, route)),
    refreshes.slice(1).map(refreshCard),
  );
  return { title: "Data", content };
}
