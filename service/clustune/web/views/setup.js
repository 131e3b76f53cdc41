// A table as it was read, and the choices that start a session on it.

import { get, post } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { counted, rowNumber } from "../lib/format.js";
import { actionForm, errorSlot } from "../lib/problems.js";
import { sessionLink } from "../lib/router.js";
import { LABELS } from "../lib/words.js";
import { card, heading, heads, notes } from "../parts/blocks.js";
import { field, filledIn, numberInput, select, submitButton, tick } from "../parts/fields.js";
import { columnPicker } from "../parts/picker.js";
import { rowsTable } from "../parts/rows.js";
import { APPLIES, advancedOptions } from "../setup/advanced.js";
import { askAboutLoss, asSetUp, chosenColumns, columnsCard } from "../setup/columns.js";
import { segmentCounts } from "../setup/counts.js";
import { openDraft } from "../setup/draft.js";
import { representationList } from "../setup/representations.js";
import { reuseChoice } from "../setup/reuse.js";

const PREVIEW_ROWS = 6;
const COUNT_AFTER_MS = 600;
const LABEL_KINDS = [
  ["", "Automatic"],
  ["number", "A number"],
  ["classes", "Classes"],
];

function preview(dataset, rows) {
  const names = dataset.columns.map((column) => column.name);
  const lines = rows.map((values, at) => ({
    lead: h("th.number", { scope: "row" }, rowNumber(at)),
    values,
  }));
  const about = { title: "Preview", hint: "The first rows, as they were read", flush: true };
  return card(about, rowsTable("Preview", heads("#Row"), names, lines));
}

/** The notes name reading options, which only an upload has. */
function readingNotes({ notes: texts }) {
  const again = ["To have it read otherwise, ", h("a", { href: "#/" }, "upload it again")];
  const names = (text) => /`(?!kind`|ordered`)\w+`/.test(text);
  return [notes(texts), texts.some(names) && h("p.hint", again, " with those Reading options.")];
}

/** An empty list or mapping would overrule that of a session which is built on. */
const withoutEmpty = (fields) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => Object.keys(value).length));

function questions(dataset, matters) {
  const way = (value, label, hint) =>
    tick({ type: "radio", name: "learn", value, checked: value === "ratings" }, label, hint);
  const labels = dataset.columns.map(({ name, distinct }) => [
    name,
    `${name} (${counted(distinct, "value")})`,
  ]);
  return [
    h(
      "fieldset",
      h("legend", "Learn from"),
      h(
        "div.stack.options",
        way("ratings", "My ratings", "You judge about ten groupings."),
        way("label", "A label column", "Segments that differ in a class or a number."),
      ),
    ),
    field("Label", select({ name: "label", required: true }, [["", "Choose…"], ...labels])),
    field(LABELS.label_kind, select({ name: "label_kind" }, LABEL_KINDS)),
    matters,
    h(
      "div.fields",
      field(LABELS.k, numberInput("k", { min: 2, placeholder: "Automatic" })),
      field("Session name", h("input", { name: "name", maxlength: 200, placeholder: "Optional" })),
    ),
  ];
}

export async function setupView(route) {
  const path = `/datasets/${route.id}`;
  const [dataset, { rows }] = await Promise.all([
    get(path),
    get(`${path}/rows`, { limit: PREVIEW_ROWS }),
  ]);
  const draft = openDraft(dataset);
  const matters = columnPicker(LABELS.matters, {
    hint: "Naming them is the quickest way to your grouping.",
    none: "Not sure yet",
    chosen: draft.matters,
    onChange: (chosen) => Object.assign(draft, { matters: chosen }).save(),
  });
  const columns = columnsCard(dataset, draft, (used) => {
    matters.offer(used);
    clearTimeout(counting);
    counting = setTimeout(() => route.signal.aborted || counts.update(), COUNT_AFTER_MS);
  });
  const counts = segmentCounts(dataset, { query: countsQuery, onCounted, onPick });
  const reuse = reuseChoice(dataset, draft);
  const represented = representationList(dataset, draft);
  let [label, recommended, counting] = [null, null, null];

  function countsQuery() {
    const { label, label_kind } = filledIn(form);
    const { columns, kinds } = chosenColumns(dataset, draft, label);
    return label ? { dataset_version: dataset.version, label, label_kind, columns, kinds } : null;
  }

  function onCounted(k) {
    recommended = k;
    showDefaultCount();
  }

  function onPick(k) {
    form.elements.k.value = k;
    form.dispatchEvent(new Event("input"));
  }

  function showDefaultCount() {
    const source = form.querySelector("[name=reuse]:checked")?.dataset.k;
    const own = recommended ? `${recommended}, advised` : "Automatic";
    form.elements.k.placeholder = source ? `${source}, as before` : own;
  }

  async function start(accept_loss = false) {
    const { learn, min_share: percent, ...options } = filledIn(form);
    const { shapes, ...chosen } = chosenColumns(dataset, draft, label);
    const { representations } = draft;
    if (!options.reuse) options.k ??= await counts.update();
    const session = await post("/sessions", {
      dataset_id: dataset.id,
      dataset_version: dataset.version,
      ...chosen,
      ...withoutEmpty({ representations, shapes, matters: matters.chosen }),
      min_share: percent && percent / 100,
      ...options,
      accept_loss,
    }).catch((error) => askAboutLoss(error, () => start(true)));
    if (!session) return;
    // Reuse is chosen anew for each session.
    delete draft.values.reuse;
    draft.save();
    const [tab, query] = learn === "label" ? ["search", { then: "result" }] : ["rate"];
    route.go(sessionLink(session.id, tab, query));
  }

  function adapt() {
    const values = filledIn(form);
    const kinds = new Map(dataset.columns.map((each) => [each.name, asSetUp(each, draft).kind]));
    for (const [name, applies] of Object.entries(APPLIES)) {
      const control = form.elements[name];
      control.closest(".field").hidden = control.disabled = !applies(values, kinds);
    }
    showDefaultCount();
    counts.update();
    const chosen = filledIn(form).label;
    if (chosen === label) return;
    columns.setLabel((label = chosen));
    return reuse.offer(label);
  }

  const form = actionForm(
    "form.stack",
    () => start(),
    questions(dataset, matters),
    counts,
    reuse,
    advancedOptions(represented.list),
    h("div.stack.pinned", errorSlot(), submitButton("Start", "button.primary.large")),
  );
  form.addEventListener("input", () => {
    adapt();
    draft.values = filledIn(form);
    draft.save();
  });
  draft.restore(form);
  await adapt();

  const size = `${counted(dataset.row_count, "row")} · ${counted(dataset.column_count, "column")}`;
  const content = h(
    "div.page",
    heading(dataset.name, dataset.version > 1 ? `${size} · version ${dataset.version}` : size),
    h(
      "div.columns.wide-first",
      h("div.stack", readingNotes(dataset), represented.offer, preview(dataset, rows), columns),
      card({ title: "New session", kind: "first" }, form),
    ),
  );
  return { title: "Set-up", place: dataset.name, content };
}
