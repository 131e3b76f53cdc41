// Labelled form controls.

import { h, uniqueId } from "../lib/dom.js";

export function field(label, control, hint) {
  const about = hint && h("p.hint", { id: uniqueId() }, hint);
  control.id = uniqueId();
  if (about) control.setAttribute("aria-describedby", about.id);
  return h("div.field", h("label", { for: control.id }, label), control, about);
}

/** `choices` are `[value, text]` pairs. */
export const options = (choices) => choices.map(([value, text]) => h("option", { value }, text));
export const select = (attributes, choices) => h("select", attributes, options(choices));

export const numberInput = (name, attributes) =>
  h("input", { type: "number", name, ...attributes });

export const tick = (attributes, label, hint) =>
  h(
    "label.tick",
    h("input", { type: "checkbox", ...attributes }),
    h("span", label, hint && h("span.hint", hint)),
  );

export const folded = (summary, ...content) =>
  h("details", h("summary", summary), h("div.stack", content));

export const submitButton = (label, selector = "button.primary") =>
  h(selector, { type: "submit" }, label);

/** The values of the named controls that are filled in and enabled, numbers as numbers. */
export function filledIn(container) {
  const given = [...container.querySelectorAll("[name]:enabled")].filter(
    (control) => control.value !== "" && (control.checked || !/radio|checkbox/.test(control.type)),
  );
  return Object.fromEntries(
    given.map(({ name, type, value }) => [name, type === "number" ? Number(value) : value]),
  );
}

export const FORMATS = [
  ["csv", "CSV"],
  ["xlsx", "Excel"],
  ["parquet", "Parquet"],
];
