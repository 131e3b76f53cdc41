// Making a clustering its session's result, and saying so wherever that result is used.

import { put, remove } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { actionButton } from "../lib/problems.js";
import { sessionLink } from "../lib/router.js";

const path = (session) => `/sessions/${session.id}/result`;

/** Both resolve to the session as it then is. */
export const pin = (session, id) => put(path(session), { clustering_id: id });
export const unpin = (session) => remove(path(session));

export const unpinButton = (session, then) =>
  actionButton("button.small", "Unpin", () => unpin(session).then(then));

/** A link that names the clustering which stands for a session. */
export const resultLink = (session) =>
  h(
    "a",
    { href: sessionLink(session.id, "result") },
    session.pinned ? "the pinned result" : "the session’s best clustering",
  );
