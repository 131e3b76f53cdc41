// Chooses a few of many columns.

import { fill, h } from "../lib/dom.js";
import { field } from "./fields.js";

/** The element has `chosen`, and `offer(names)` to set what can be chosen. */
export function columnPicker(label, { hint, none, chosen = [], onChange }) {
  const [list, chips] = [h("select", { onchange: add }), h("div.tools.chips")];
  const element = Object.assign(field(label, list, hint), { chosen, offer });
  let names = [];
  list.after(chips);

  function add() {
    change([...element.chosen, list.value]);
  }

  function change(to) {
    element.chosen = to;
    offer(names);
    list.focus();
    onChange?.(to);
  }

  function chip(name) {
    const onclick = () => change(element.chosen.filter((other) => other !== name));
    const about = { onclick, "aria-label": `Remove ${name}`, title: name };
    return h("button.chip.on", about, h("span.clip", name), "×");
  }

  function offer(offered) {
    names = offered;
    element.chosen = element.chosen.filter((name) => names.includes(name));
    const rest = names.filter((name) => !element.chosen.includes(name));
    fill(
      list,
      h("option", { value: "" }, element.chosen.length ? "Add another…" : none),
      rest.map((name) => h("option", { value: name }, name)),
    );
    fill(chips, element.chosen.map(chip));
    return element;
  }

  return element;
}
