// Each column's kind and use, to override for one session.

import { fill, h } from "../lib/dom.js";
import { whole } from "../lib/format.js";
import { openDialog } from "../lib/popovers.js";
import { actionButton, errorSlot } from "../lib/problems.js";
import { card, heads, pager, table } from "../parts/blocks.js";
import { select } from "../parts/fields.js";

const PAGE = 50;
const KINDS = [
  ["number", "Number"],
  ["category", "Category"],
  ["date", "Date"],
  ["text", "Text"],
];

export const asSetUp = (column, draft) => ({ ...column, ...draft.overrides.get(column.name) });

/** The `columns` and `kinds` of a new session. */
export function chosenColumns(dataset, draft, label) {
  const columns = dataset.columns.map((column) => asSetUp(column, draft));
  const retyped = columns.filter((column, at) => column.kind !== dataset.columns[at].kind);
  return {
    columns: columns.filter(({ used, name }) => used && name !== label).map(({ name }) => name),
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

/** The element's `setLabel(name)` marks the label column, which is never clustered by. */
export function columnsCard(dataset, draft) {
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

  function override(columns, change) {
    for (const column of columns) {
      const { kind, used } = { ...asSetUp(column, draft), ...change };
      // Text has no distance: using it reads it as a category, and choosing it stops the use.
      const settled = change.used && kind === "text" ? "category" : kind;
      draft.overrides.set(column.name, { kind: settled, used: used && settled !== "text" });
    }
    draft.save();
  }

  function showCount() {
    const used = chosenColumns(dataset, draft, label).columns.length;
    fill(count, `${whole(used)} of ${whole(dataset.columns.length)} count in the distance`);
  }

  function row(column) {
    const { name, missing, distinct, reason } = column;
    const changed = (change) => {
      override([column], change);
      show();
      showCount();
    };
    const use = h("input", { type: "checkbox", onchange: () => changed({ used: use.checked }) });
    const onchange = () => changed({ kind: kind.value });
    const kind = select({ "aria-label": `Kind of ${name}`, onchange }, KINDS);
    const why = h("td.wrap.hint");

    function show() {
      const now = asSetUp(column, draft);
      Object.assign(use, { checked: now.used && name !== label, disabled: name === label });
      kind.value = now.kind;
      const leftOut = reason ? `Left out: ${reason}` : "Left out by you";
      fill(why, name === label ? "The label" : !now.used && leftOut);
    }

    show();
    return h(
      "tr",
      h("th.wrap", { scope: "row" }, h("label.tick", use, h("span.clamp", { title: name }, name))),
      h("td", kind),
      h("td.number", whole(distinct)),
      h("td.number", { class: !missing && "hint" }, whole(missing)),
      why,
    );
  }

  function turn(to) {
    const found = matching();
    const rows = found.slice((offset = to), to + PAGE).map(row);
    const head = heads("Use", "Kind", "#Values", "#Blank", "Remark");
    fill(list, table("Columns", head, rows, "column-list"));
    pages.show({ offset, limit: PAGE, total: found.length });
    showCount();
  }

  const all = (text, used) => {
    const onclick = () => {
      override(
        matching().filter((column) => !used || column.used),
        { used },
      );
      turn(offset);
    };
    return h("button.small.quiet", { onclick }, text);
  };
  const tools = [all("Use all", true), all("Use none", false), search];
  const element = card({ title: "Columns", hint: count, tools, flush: true }, list, pages);
  element.setLabel = (name) => {
    label = name;
    turn(offset);
  };
  return element;
}
