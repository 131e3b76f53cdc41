// Signing in and out of a server that has tokens.

import { token, tryToken } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { actionForm, errorSlot, sentence } from "../lib/problems.js";
import { server } from "../lib/server.js";
import { card } from "../parts/blocks.js";
import { field, submitButton, tick } from "../parts/fields.js";

export function tokenView(onAccepted) {
  async function signIn({ elements }) {
    const secret = elements.token.value.trim();
    await tryToken(secret);
    token.clear();
    token.set(secret, elements.remember.checked);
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

export function account() {
  const onclick = () => {
    token.clear();
    location.reload();
  };
  const caller = server.info?.caller;
  return caller && [h("span.hint.clip", caller), h("button.small.quiet", { onclick }, "Sign out")];
}
