// Who may use a table, a session or an import.

import { get, patch } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { openDialog } from "../lib/popovers.js";
import { actionButton, actionForm, errorSlot } from "../lib/problems.js";
import { server } from "../lib/server.js";
import { field, filledIn, select, submitButton } from "./fields.js";

const ACCESS = [
  ["view", "View"],
  ["rate", "View and rate"],
  ["edit", "Edit"],
];

function editor(path, first) {
  const isSession = path.startsWith("/sessions/");
  const [list, slot] = [h("div.stack", { role: "status" }), errorSlot()];
  const change = async (member, access) =>
    show(await patch(path, { member, everyone: member === null, access }));

  function line({ member, access, through }) {
    const text = `${member ?? "Everyone"} may ${access}${through ? ", through a session" : ""}.`;
    const stop = actionButton("button.small", "Stop sharing", () => change(member, "none"), slot);
    return h("div.tools", h("span", text), stop);
  }

  const show = ({ shares }) =>
    fill(list, shares.length ? shares.map(line) : h("p.hint", "It is shared with nobody."));

  const choices = ACCESS.filter(([access]) => isSession || access !== "rate");
  const who = select({ name: "who", onchange: () => (name.disabled = who.value === "everyone") }, [
    ["member", "One member"],
    ["everyone", "Everyone"],
  ]);
  const name = h("input", { name: "member", required: true, maxlength: 200 });
  const form = actionForm(
    "form.stack",
    () => change(filledIn(form).member ?? null, filledIn(form).access),
    h(
      "div.fields",
      field("Share with", who),
      field("Member's name", name),
      field("Access", select({ name: "access" }, choices)),
    ),
    isSession && h("p.hint", "Whoever can view a session can also view its table."),
    slot,
    submitButton("Share"),
  );
  show(first);
  return [list, form];
}

/** Nothing on a server without tokens, which has no members. */
export function shareButton(what, resource) {
  if (!server.info?.caller) return null;
  const path = `${resource}/shares`;
  const button = actionButton("button.small", "Share", async () => {
    const sharing = await get(path);
    const owner = sharing.owner ?? "the administrators";
    openDialog(`Share ${what}`, (close) => [
      sharing.access === "own"
        ? editor(path, sharing)
        : h("p", `It belongs to ${owner}, who can share it. You may ${sharing.access} it.`),
      h("div.tools", h("button", { onclick: close }, "Close")),
    ]);
  });
  button.ariaLabel = `Share ${what}`;
  return button;
}
