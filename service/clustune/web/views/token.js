// Signing in and out of a server that has tokens, and giving a name on one that has none.

import { analyst } from "../lib/analyst.js";
import { token, tryToken } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { openDialog } from "../lib/popovers.js";
import { actionForm, errorSlot } from "../lib/problems.js";
import { server } from "../lib/server.js";
import { dismissAllTabs, dismissOtherTabs } from "../lib/tab.js";
import { sentence } from "../lib/words.js";
import { card } from "../parts/blocks.js";
import { field, submitButton, tick } from "../parts/fields.js";

export function tokenView(onAccepted) {
  async function signIn({ elements }) {
    const secret = elements.token.value.trim();
    await tryToken(secret);
    token.clear();
    token.set(secret, elements.remember.checked);
    // They may hold the token of whoever was here before.
    dismissOtherTabs();
    onAccepted();
  }

  const input = h("input", {
    type: "password",
    name: "token",
    required: true,
    autofocus: true,
    autocomplete: "current-password",
    pattern: "\\s*[!-~]+\\s*",
    title: "A token has only plain letters, digits and signs.",
  });
  const form = actionForm(
    "form.stack",
    signIn,
    field(
      "Token",
      input,
      sentence("Whoever runs the server makes one with `clustune token create`."),
    ),
    tick({ name: "remember" }, "Remember it on this device"),
    errorSlot(),
    submitButton("Sign in"),
  );
  const content = h(
    "div.page.narrow",
    h("h1", "Sign in"),
    card({ title: "This server needs a token" }, form),
  );
  return { title: "Sign in", content };
}

function nameButton() {
  const label = () => h("span.clip", analyst.chosenName() || "Give your name");
  const content = (close) => {
    const input = h("input", { value: analyst.chosenName(), maxlength: 200, autofocus: true });
    const save = () => {
      analyst.rename(input.value.trim());
      fill(button, label());
      close();
    };
    const hint = `Shown beside your answers, which now go under “${analyst.name()}”.`;
    const tools = h("div.tools", h("button", { onclick: close }, "Cancel"), submitButton("Save"));
    return actionForm("form.stack", save, field("Your name", input, hint), tools);
  };
  const onclick = () => openDialog("Who is answering?", content);
  const button = h("button.small.quiet", { onclick }, label());
  return button;
}

export function account() {
  if (server.info && !server.info.caller) return nameButton();
  const onclick = () => {
    token.clear();
    dismissAllTabs();
  };
  const caller = server.info?.caller;
  return caller && [h("span.hint.clip", caller), h("button.small.quiet", { onclick }, "Sign out")];
}
