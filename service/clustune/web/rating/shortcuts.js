// A key presses the visible button that has it as `aria-keyshortcuts`.

import { h } from "../lib/dom.js";
import { openDialog } from "../lib/popovers.js";
import { tick } from "../parts/fields.js";

const OFF = "clustune.shortcuts-off";
const TYPING = "input:not([type=checkbox]), select, textarea, dialog, [popover]";
const KEYS = [
  ["1 – 5", "Rate the clustering, from useless to just right"],
  ["S", "Skip it"],
  ["U", "Undo your last answer"],
  ["C", "Compare two side by side, and back"],
  ["A, B, T", "Side by side: A is better, B is better, a tie"],
  ["?", "This help"],
];

export function listenForKeys(container, signal) {
  const press = (event) => {
    const modified = event.ctrlKey || event.metaKey || event.altKey;
    if (modified || event.repeat || event.target.closest(TYPING) || localStorage.getItem(OFF))
      return;
    const button = [...container.querySelectorAll("[aria-keyshortcuts]")].find(
      (each) => each.ariaKeyShortcuts === event.key.toUpperCase() && each.checkVisibility(),
    );
    if (!button) return;
    event.preventDefault();
    button.click();
  };
  addEventListener("keydown", press, { signal });
}

export function showHelp() {
  const onchange = ({ target }) => localStorage.setItem(OFF, target.checked ? "" : "off");
  openDialog("How rating works", (close) => [
    h(
      "p",
      "Each proposal groups your rows another way. Rate how near it is to the grouping you want. " +
        "Poor proposals are part of it: a low rating teaches as much as a high one. " +
        "About ten answers are usually enough.",
    ),
    h(
      "p",
      "To get just what you want, give orders: keep, split or merge a cluster, click a column’s " +
        "name, or open More orders. Every later proposal obeys them. You can also tick two " +
        "example rows, and click a cluster’s name to single it out.",
    ),
    h(
      "dl.keys",
      KEYS.map(([keys, text]) => [h("dt", h("kbd", keys)), h("dd", text)]),
    ),
    tick({ checked: !localStorage.getItem(OFF), onchange }, "Use these keys"),
    h("div.tools", h("button.primary", { onclick: close, autofocus: true }, "Close")),
  ]);
}
