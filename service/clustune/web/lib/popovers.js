// Menus, bubbles and dialogs, on the browser's own popover and dialog elements.

import { h, restyle, uniqueId } from "./dom.js";

const GAP = 6;

/** Floats `element` beside `anchor` until a click elsewhere or Escape. */
export function float(anchor, element) {
  element.popover = "auto";
  element.addEventListener("toggle", (event) => event.newState === "closed" && element.remove());
  document.getElementById("view").append(element);
  element.showPopover({ source: anchor });
  const at = anchor.getBoundingClientRect();
  const { width, height } = element.getBoundingClientRect();
  const below = at.bottom + GAP + height < innerHeight;
  restyle(element, {
    top: `${below ? at.bottom + GAP : Math.max(GAP, at.top - GAP - height)}px`,
    left: `clamp(${GAP}px, ${at.left}px, 100% - ${width + GAP}px)`,
  });
  return element;
}

/** Makes `button` open a menu of the buttons that `items()` returns. */
export function withMenu(button, title, items) {
  button.setAttribute("aria-haspopup", "dialog");
  button.addEventListener("click", () => {
    const menu = h("div.menu", { role: "dialog", "aria-label": title }, h("p", title), items());
    menu.addEventListener("click", (event) => event.target.closest("button") && menu.hidePopover());
    menu.addEventListener("keydown", (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      const buttons = [...menu.querySelectorAll("button")];
      if (!step) return;
      event.preventDefault();
      buttons.at((buttons.indexOf(event.target) + step) % buttons.length).focus();
    });
    float(button, menu).querySelector("button")?.focus();
  });
  return button;
}

/** Opens a modal dialog. `content(close)` makes what is in it. */
export function openDialog(title, content) {
  const id = uniqueId();
  const dialog = h(
    "dialog",
    { "aria-labelledby": id, onclose: () => dialog.remove() },
    h(
      "div.stack",
      h("h2", { id }, title),
      content(() => dialog.close()),
    ),
  );
  document.getElementById("view").append(dialog);
  dialog.showModal();
}
