// The orders that take more than a click. Each form hands `give` its answer.

import { fill, h, uniqueId } from "../lib/dom.js";
import { openDialog } from "../lib/popovers.js";
import { actionButton, actionForm, errorSlot } from "../lib/problems.js";
import { LABELS } from "../lib/words.js";
import { field, filledIn, numberInput, options, select, submitButton } from "../parts/fields.js";
import { columnPicker } from "../parts/picker.js";
import { levelName } from "../parts/profiles.js";

const MOST_CONDITIONS = 10;
const COMPARISONS = {
  number: { under: "is under", over: "is over" },
  date: { under: "is before", over: "is after" },
  category: { levels: "is" },
};

export const COLUMN_ORDERS = [
  ["matters", "This column matters"],
  ["ignore", "Leave it out"],
];

const named = (names) => names.map((name) => [name, name]);
const valueOf = (input) => (input.type === "number" ? input.valueAsNumber : input.value);

function orderDialog(title, verb, send, ...fields) {
  openDialog(title, (close) => {
    const go = submitButton(verb);
    go.autofocus = true;
    const tools = h("div.tools", h("button", { onclick: close }, "Cancel"), go);
    return actionForm("form.stack", (form) => send(form).then(close), fields, errorSlot(), tools);
  });
}

export function orderForms(clustering, { session, dataset, give }) {
  const about = { clustering_id: clustering.id };
  const kinds = new Map(dataset.columns.map(({ name, kind }) => [name, kind]));
  for (const [name, kind] of Object.entries(session.kinds)) kinds.set(name, kind);
  const profileOf = (column) => clustering.columns.find(({ name }) => name === column);

  function split(cluster) {
    const [into, at] = [
      numberInput("into", { min: 2, max: 20, value: 2, required: true }),
      h("input", { name: "at", step: "any", oninput: adapt }),
    ];
    const threshold = field(LABELS.at, at, "The rows over it are parted from the rest.");
    const none = "Whatever parts it best";
    const by = columnPicker(LABELS.by, { none, onChange: adapt }).offer(session.columns);

    function adapt() {
      const kind = by.chosen.length === 1 && kinds.get(by.chosen[0]);
      threshold.hidden = at.disabled = !["number", "date"].includes(kind);
      if (!at.disabled && at.type !== kind) at.type = kind;
      into.disabled = !at.disabled && at.value !== "";
    }

    const send = (form) => {
      const how = { ...filledIn(form), ...(by.chosen.length && { by: by.chosen }) };
      return give({ kind: "cluster", ...about, cluster: cluster.id, remark: "split", ...how });
    };
    adapt();
    const parts = h("div.fields", field(LABELS.into, into), threshold);
    orderDialog(`Split ${cluster.name}`, "Split", send, by, parts);
  }

  /** The values of a category that are at hand, to suggest. */
  function levelsOf(column) {
    const profile = profileOf(column);
    const cells = profile ? [profile.overall, ...profile.clusters] : [];
    const rows = clustering.clusters.flatMap(({ typical, borderline }) =>
      typical.concat(borderline),
    );
    return new Set([
      ...cells.flatMap(({ levels }) => levels.map(({ level }) => level)),
      ...rows.map(({ values }) => values[column]).filter((value) => typeof value === "string"),
    ]);
  }

  function conditionLine(list) {
    const column = select({ "aria-label": "Column", onchange: adapt }, named(session.columns));
    const [test, known] = [
      h("select", { "aria-label": "Test" }),
      h("datalist", { id: uniqueId() }),
    ];
    const value = h("input", {
      "aria-label": "Value",
      required: true,
      step: "any",
      list: known.id,
    });
    const remove = { onclick: () => line.remove(), "aria-label": "Remove this condition" };
    const drop = list.firstChild && h("button.quiet.icon", remove, "×");
    const line = h("div.condition", column, test, value, known, drop);

    function adapt() {
      const kind = kinds.get(column.value);
      fill(test, options(Object.entries(COMPARISONS[kind])));
      Object.assign(value, { value: "", type: kind === "category" ? "text" : kind });
      const levels = kind === "category" ? [...levelsOf(column.value)] : [];
      fill(
        known,
        levels.map((level) => h("option", { value: levelName(level) })),
      );
    }

    line.read = () => {
      const isBlank = value.value === levelName(null) && levelsOf(column.value).has(null);
      return { column: column.value, test: test.value, value: isBlank ? null : valueOf(value) };
    };
    adapt();
    return line;
  }

  function rule() {
    const list = h("div.stack");
    const add = () => {
      if (list.children.length < MOST_CONDITIONS) list.append(conditionLine(list));
    };
    const send = () => {
      const lines = [...list.children].map((line) => line.read());
      const [values, bounds] = [true, false].map((wanted) =>
        lines.filter(({ test }) => (test === "levels") === wanted),
      );
      const conditions = [
        ...bounds.map(({ column, test, value }) => ({ column, [test]: value })),
        ...[...Map.groupBy(values, ({ column }) => column)].map(([column, same]) => ({
          column,
          levels: same.map(({ value }) => value),
        })),
      ];
      return give({ kind: "rule", ...about, conditions });
    };
    add();
    const hint =
      "The rows that meet all conditions become a cluster. Several values of one category mean " +
      "any of them.";
    const more = h("div", h("button.small", { onclick: add }, "Add a condition"));
    orderDialog("Set rows apart by a rule", "Set them apart", send, h("p.hint", hint), list, more);
  }

  function sizes() {
    const k = numberInput("k", { min: 2, placeholder: `Now ${clustering.clusters.length}` });
    const least = { min: 0, max: 50, step: "any", placeholder: "As it is" };
    const fields = [field(LABELS.k, k), field(LABELS.min_share, numberInput("min_share", least))];
    const send = async (form) => {
      const { k, min_share: percent } = filledIn(form);
      if (k == null && percent == null) return;
      await give({ kind: "sizes", k, min_share: percent && percent / 100 });
    };
    const hint = h("p.hint", "Your answers are kept.");
    orderDialog("Number and size of clusters", "Apply", send, h("div.fields", fields), hint);
  }

  /** Reaches the columns that the grid has no room for. */
  const column = () =>
    openDialog("An order on a column", (close) => {
      const [choice, slot] = [select({}, named(session.columns)), errorSlot()];
      const buttons = COLUMN_ORDERS.map(([remark, text]) => {
        const say = () => give({ kind: "column", column: choice.value, remark }).then(close);
        return actionButton("button", text, say, slot);
      });
      const cancel = h("button.quiet", { onclick: close }, "Cancel");
      return [field("Column", choice), slot, h("div.tools", cancel, buttons)];
    });

  return { split, rule, sizes, column };
}
