// Who gives the answers: the token's owner or, on a server without tokens, this browser.

import { randomText } from "./api.js";
import { server } from "./server.js";

const [BROWSER, NAME] = ["clustune.browser", "clustune.analyst"];

function browserName() {
  if (!localStorage.getItem(BROWSER)) localStorage.setItem(BROWSER, `Analyst ${randomText(3)}`);
  return localStorage.getItem(BROWSER);
}

export const analyst = {
  chosenName: () => localStorage.getItem(NAME) ?? "",
  rename: (name) => localStorage.setItem(NAME, name),
  name: () => server.info?.caller ?? (analyst.chosenName() || browserName()),
  /** Answers given before a name was chosen stay one's own. */
  gave: (entry) => [analyst.name(), browserName()].includes(entry.analyst),
};
