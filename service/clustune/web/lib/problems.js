// Runs what a control asks for, and shows a refusal beside that control.

import { fill, h } from "./dom.js";
import { float } from "./popovers.js";
import { explained } from "./words.js";

export const errorSlot = () => h("p.error", { role: "alert" });

/** The error goes into `slot` or, where there is no room for one, into a bubble at `control`.
 * The control is not disabled meanwhile, since that would take the focus from it. */
export async function attempt(control, work, slot) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  slot?.replaceChildren();
  document.querySelector(".error:popover-open")?.hidePopover();
  try {
    await work();
  } catch (error) {
    if (error.name === "AbortError") return;
    const shown = fill(slot ?? errorSlot(), explained(error));
    if (!slot) float(control.isConnected ? control : document.querySelector(".top"), shown);
  } finally {
    control.ariaBusy = null;
  }
}

const DOUBLE_CLICK_MS = 450;

/** `work`, lasting at least as long as a double click, so that a busy control drops the second. */
export const unhurried = (work) => async () => {
  const pause = new Promise((resolve) => setTimeout(resolve, DOUBLE_CLICK_MS));
  await work();
  await pause;
};

export function actionButton(selector, label, work, slot) {
  const button = h(selector, { onclick: () => attempt(button, work, slot) }, label);
  return button;
}

/** A form whose submit button runs `work(form)`. A fault in a named field is shown at it. */
export function actionForm(selector, work, ...children) {
  const form = h(selector, children);
  const slot = form.querySelector(".error") ?? form.appendChild(errorSlot());

  async function run() {
    for (const marked of form.querySelectorAll("[aria-invalid]")) marked.ariaInvalid = null;
    try {
      await work(form);
    } catch (error) {
      const control = form.elements.namedItem(error.problem?.errors?.[0].field ?? "");
      if (control instanceof HTMLElement) {
        control.closest("details")?.setAttribute("open", "");
        control.ariaInvalid = "true";
        control.closest(".field")?.append(slot);
        control.focus();
      }
      throw error;
    }
  }

  const home = document.createComment("");
  slot.before(home);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    home.after(slot);
    attempt(form.querySelector("[type=submit]"), run, slot);
  });
  return form;
}
