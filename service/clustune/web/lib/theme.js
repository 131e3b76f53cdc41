// Light or dark: the system's choice until the analyst makes one.

import { h, svg } from "./dom.js";

const KEY = "clustune.theme";

export function themeButton() {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (localStorage.getItem(KEY) ?? (system.matches && "dark")) === "dark";
  const button = h(
    "button.quiet.icon",
    { "aria-label": "Dark theme", title: "Light or dark" },
    svg(
      "svg",
      { viewBox: "0 0 16 16", width: 16, height: 16, "aria-hidden": true },
      svg("circle", { cx: 8, cy: 8, r: 6.5, fill: "none", stroke: "currentColor" }),
      svg("path", { d: "M8 1.5a6.5 6.5 0 0 1 0 13z", fill: "currentColor" }),
    ),
  );

  function apply() {
    document.documentElement.dataset.theme = isDark() ? "dark" : "light";
    button.ariaPressed = isDark();
  }

  button.addEventListener("click", () => {
    localStorage.setItem(KEY, isDark() ? "light" : "dark");
    apply();
  });
  system.addEventListener("change", apply);
  apply();
  return button;
}
