// What all of a session's views share: the session, its table and the tabs.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { sessionLink } from "../lib/router.js";
import { empty } from "../parts/blocks.js";

const tabsOf = ({ label }) =>
  [
    label ? ["search", "Search"] : ["rate", "Rate"],
    ["result", "Result"],
    label && ["checks", "Checks"],
    label && ["rate", "Rate"],
    ["assign", "Assign"],
    ["history", "History"],
    ["data", "Data"],
  ].filter(Boolean);

export const sessionName = (session, datasetName) => session.name ?? datasetName ?? "Session";

/** Wraps `view(route, {session, dataset})`. */
export const inSession = (view) => async (route) => {
  const session = await get(`/sessions/${route.id}`);
  const dataset = await get(`/datasets/${session.dataset_id}`, {
    version: session.dataset_version,
  });
  const tabs = tabsOf(session).map(([tab, text]) => {
    const current = route.path.endsWith(`/${tab}`) ? "page" : null;
    return h("a", { href: sessionLink(session.id, tab), "aria-current": current }, text);
  });
  const place = sessionName(session, dataset.name);
  return { tabs, place, ...(await view(route, { session, dataset })) };
};

/** Leads to where a session's work goes on. */
export async function openSession(route) {
  const { id, label, status, outlook } = await get(`/sessions/${route.id}`);
  const done = status === "finished" || outlook?.more_answers_help === false;
  route.redirect(sessionLink(id, done ? "result" : tabsOf({ label })[0][0]));
}

export function noResultYet(title, session) {
  const way = h("a.button.primary", { href: sessionLink(session.id) }, "Go to the search");
  const text = session.error ?? "The search has not found a clustering so far.";
  return {
    title,
    content: h("div.page", h("h1.unseen", title), empty("No result yet", text, way)),
  };
}
