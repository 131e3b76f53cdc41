// Builds elements. A string only ever becomes a text node or an attribute's value.

const PROPERTIES = new Set(["value", "checked"]);

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  const given = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) element.classList.add(...classes);
  if (tag === "button") element.type = "button";
  fill(element, rest);
  for (const [name, value] of Object.entries(given)) {
    if (value == null) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") restyle(element, value);
    else if (name === "class") element.classList.add(...[value].flat().filter(Boolean));
    else if (PROPERTIES.has(name)) element[name] = value;
    else if (typeof value !== "boolean" || name.startsWith("aria-")) {
      element.setAttribute(name, value);
    } else element.toggleAttribute(name, value);
  }
  return element;
}

/** `h("a.button", {href}, "Open")`: a tag with classes, optional attributes, then children. */
export const h = (selector, ...rest) => build((tag) => document.createElement(tag), selector, rest);

export const svg = (selector, ...rest) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, rest);

/** Replaces an element's children. Arrays are flattened; null, undefined and false are skipped. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((c) => c != null && c !== false));
  return element;
}

export function restyle(element, properties) {
  for (const [name, value] of Object.entries(properties)) element.style.setProperty(name, value);
}

let ids = 0;
export const uniqueId = () => `id-${++ids}`;

/** Says something to a screen reader. */
export function announce(text) {
  document.getElementById("announcer").textContent = text;
}

/** A name that may wrap after its underscores and dots, and between its words. */
const breakable = (name) =>
  name.split(/(?<=[_./…])|(?<=[a-z])(?=[A-Z])/).flatMap((piece) => [piece, h("wbr")]);

/** A name of at most `most` letters. The cut is in the middle, since long names often differ
 * only in their ends. A tooltip and screen readers have all of it. */
export function shortened(selector, name, most) {
  const letters = [...name];
  const wrapped = selector.includes(".clamp") ? breakable : (text) => text;
  if (letters.length <= most) return h(selector, { title: name }, wrapped(name));
  const tail = Math.floor(most * 0.4);
  const short = [...letters.slice(0, most - tail - 1), "…", ...letters.slice(-tail)].join("");
  const seen = h("span", { "aria-hidden": true }, wrapped(short));
  return h(`${selector}.shortened`, { title: name }, seen, h("span.unseen", name));
}
