// What a tab keeps for the person at it, and how it learns that the person has changed.

const OWNER = "clustune.owner";
const KEPT = "clustune.kept.";
const otherTabs = new BroadcastChannel("clustune.account");

/** Outlasts a reload, but neither the tab nor a change of person. */
export const kept = {
  get: (name) => JSON.parse(sessionStorage.getItem(KEPT + name)),
  set: (name, value) => sessionStorage.setItem(KEPT + name, JSON.stringify(value)),
};

export function belongTo(caller) {
  if (sessionStorage.getItem(OWNER) === `${caller}`) return;
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(KEPT)) sessionStorage.removeItem(key);
  }
  sessionStorage.setItem(OWNER, caller);
}

function startOver() {
  sessionStorage.clear();
  location.reload();
}

/** Every other tab forgets its own token and drafts. */
export const dismissOtherTabs = () => otherTabs.postMessage(null);
otherTabs.addEventListener("message", startOver);

export function dismissAllTabs() {
  dismissOtherTabs();
  startOver();
}
