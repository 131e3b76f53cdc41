// Each column's kind and use, to override for one session.

import { fill, h } from "../lib/dom.js";
import { whole } from "../lib/format.js";
import { openDialog } from "../lib/popovers.js";
import { actionButton, errorSlot } from "../lib/problems.js";
import { card, heads, pager, table } from "../parts/blocks.js";
import { select } from "../parts/fields.js";
import { hasShape, shapeChoice } from "./shapes.js";

const PAGE = 50;
const KINDS = [
  ["number", "Number"],
  ["category", "Category"],
  ["date", "Date"],
  ["text", "Text"],
  ["set", "Set of options"],
  ["vector", "Vector"],
];

export const asSetUp = (column, draft) => ({ ...column, ...draft.overrides.get(column.name) });

/** The `columns`, `kinds` and `shapes` of a new session. */
export function chosenColumns(dataset, draft, label) {
  const columns = dataset.columns.map((column) => asSetUp(column, draft));
  const retyped = columns.filter((column, at) => column.kind !== dataset.columns[at].kind);
  const used = columns.filter((column) => column.used && column.name !== label);
  const shaped = used.filter((column) => column.shape && hasShape(column));
  return {
    columns: used.map(({ name }) => name),
    shapes: Object.fromEntries(shaped.map(({ name, shape }) => [name, shape])),
    kinds: Object.fromEntries(retyped.map(({ name, kind }) => [name, kind])),
  };
}

/** Shows what a chosen kind would lose, and lets the analyst `goOn`. Other errors are thrown. */
export function askAboutLoss(error, goOn) {
  if (error.problem?.option !== "accept_loss") throw error;
  const losses = error.message.slice(0, error.message.lastIndexOf(" Choose another kind"));
  openDialog("Some values would be lost", (close) => {
    const slot = errorSlot();
    const accept = actionButton("button.primary", "Start without them", goOn, slot);
    const back = h("button", { onclick: close }, "Choose another kind");
    return [h("p", losses), slot, h("div.tools", back, accept)];
  });
}

/** The element's `setLabel(name)` marks the label column, which is never clustered by.
 * `onUsed(names)` hears which columns are. */
export function columnsCard(dataset, draft, onUsed) {
  const [list, count, pages] = [h("div"), h("span"), pager(turn)];
  const search = h("input", {
    type: "search",
    placeholder: "Find a column",
    "aria-label": "Find a column",
    oninput: () => turn(0),
  });
  let [label, offset] = [null, 0];

  const matching = () =>
    dataset.columns.filter(({ name }) => name.toLowerCase().includes(search.value.toLowerCase()));

  function override(columns, changeOf) {
    for (const column of columns) {
      const { kind, used, shape } = { ...asSetUp(column, draft), ...changeOf(column) };
      draft.overrides.set(column.name, { kind, used, shape });
    }
    draft.save();
  }

  function showCount() {
    const used = chosenColumns(dataset, draft, label).columns;
    onUsed(used);
    fill(count, `${whole(used.length)} of ${whole(dataset.columns.length)} count in the distance`);
  }

  function row(column) {
    const { name, missing, distinct, reason, description } = column;
    const changed = (change) => {
      override([column], () => change);
      show();
      showCount();
    };
    const use = h("input", { type: "checkbox", onchange: () => changed({ used: use.checked }) });
    const onchange = () => changed({ kind: kind.value, used: kind.value !== "text", shape: null });
    const kind = select({ "aria-label": `Kind of ${name}`, onchange }, KINDS);
    const counts = h("div.tools");

    function show() {
      const now = asSetUp(column, draft);
      Object.assign(use, { checked: now.used && name !== label, disabled: name === label });
      kind.value = now.kind;
      const leftOut = reason ? `Left out: ${reason}` : "Left out by you";
      const why = name === label ? "The label" : !now.used && leftOut;
      const onShape = (shape) => override([column], () => ({ shape }));
      fill(counts, why ? h("span.hint", why) : hasShape(now) && shapeChoice(now, onShape));
    }

    show();
    return h(
      "tr",
      h(
        "th.wrap",
        { scope: "row" },
        h("label.tick", use, h("span.clamp", { title: description ?? name }, name)),
      ),
      h("td", kind),
      h("td.number", whole(distinct)),
      h("td.number", { class: !missing && "hint" }, whole(missing)),
      h("td.wrap", counts),
    );
  }

  function turn(to) {
    const found = matching();
    const rows = found.slice((offset = to), to + PAGE).map(row);
    const head = heads("Use", "Kind", "#Values", "#Blank", "Counts");
    fill(list, table("Columns", head, rows, "column-list"));
    pages.show({ offset, limit: PAGE, total: found.length });
    showCount();
  }

  const all = (text, changeOf) => {
    const onclick = () => {
      override(matching(), changeOf);
      turn(offset);
    };
    return h("button.small.quiet", { onclick }, text);
  };
  const tools = [
    all("Use all", () => ({ used: true })),
    all("Use none", () => ({ used: false })),
    all("Reset", ({ kind, used }) => ({ kind, used, shape: null })),
    search,
  ];
  const element = card({ title: "Columns", hint: count, tools, flush: true }, list, pages);
  element.setLabel = (name) => {
    label = name;
    turn(offset);
  };
  return element;
}
