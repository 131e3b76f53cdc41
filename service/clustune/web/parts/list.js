// A card that lists named things, with a search and an order once there are many.

import { fill, h } from "../lib/dom.js";
import { card, heads, pager, table } from "./blocks.js";
import { select } from "./fields.js";

const PAGE = 10;
const FEW = 5;

const byName = new Intl.Collator("en", { numeric: true }).compare;
const ORDERS = {
  "Newest first": () => 0,
  "Oldest first": (one, other) => Date.parse(one.created_at) - Date.parse(other.created_at),
  "By name": (one, other) => byName(one.title, other.title),
};

/** Gives each item its `title`. Later ones of the same name are numbered. */
export function withTitles(newestFirst, nameOf) {
  for (const [name, alike] of Map.groupBy(newestFirst.toReversed(), nameOf)) {
    alike.forEach((item, at) => (item.title = at ? `${name} (${at + 1})` : name));
  }
  return newestFirst;
}

/** `items` come newest first. `words(item)` is what the search looks in, beside the title. The
 * address holds the search, the order and the page. */
export function listCard(title, items, { route, head, row, words, orders }) {
  if (!items.length) return null;
  const key = (name) => `${title.split(" ")[0].toLowerCase()}-${name}`;
  const [list, pages, all] = [h("div"), pager(turn), { ...ORDERS, ...orders }];
  const search = h("input", {
    type: "search",
    placeholder: "Search",
    value: route.query[key("search")],
    "aria-label": `Search the ${title.toLowerCase()}`,
    oninput: () => turn(0),
  });
  const order = select(
    {
      value: route.query[key("order")],
      "aria-label": `Order of the ${title.toLowerCase()}`,
      onchange: () => turn(0),
    },
    Object.keys(all).map((name) => [name, name]),
  );

  function turn(offset) {
    const wanted = search.value.toLowerCase().split(/\s+/);
    const matches = (item) => {
      const text = [item.title, item.created_by, words?.(item)].flat().join(" ").toLowerCase();
      return wanted.every((word) => text.includes(word));
    };
    const found = items.filter(matches).sort(all[order.value] ?? ORDERS["Newest first"]);
    if (offset >= found.length) offset = 0;
    const rows = found.slice(offset, offset + PAGE).map(row);
    const nothing = h("p.hint.inset", "Nothing matches the search.");
    fill(list, rows.length ? table(title, heads(...head, "_Actions"), rows, "listing") : nothing);
    pages.show({ offset, limit: PAGE, total: found.length });
    route.remember({
      [key("search")]: search.value || null,
      [key("order")]: order.selectedIndex > 0 ? order.value : null,
      [key("from")]: offset || null,
    });
  }

  turn(Number(route.query[key("from")]) || 0);
  const tools = (items.length > FEW || search.value) && [search, order];
  return card({ title, tools: tools || null, flush: true }, list, pages);
}
