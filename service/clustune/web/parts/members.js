// One cluster up close: its name, its note and its rows.

import { get, patch } from "../lib/api.js";
import { fill, h } from "../lib/dom.js";
import { fixed, rowNumber } from "../lib/format.js";
import { openDialog } from "../lib/popovers.js";
import { actionButton, actionForm, attempt, errorSlot } from "../lib/problems.js";
import { explained } from "../lib/words.js";
import { card, heads, pager } from "./blocks.js";
import { field, select, submitButton } from "./fields.js";
import { clusterName } from "./marks.js";
import { rowsTable } from "./rows.js";
import { whyButton } from "./why.js";

const PAGE = 15;
const ORDERS = [
  ["distance", "Most typical first"],
  ["table", "In the table’s order"],
];

/** The address holds `offset` and `order`. `onRenamed` is called once `cluster` has changed. */
export async function membersCard(clustering, cluster, { route, names, onRenamed }) {
  const path = `/clusterings/${clustering.id}/clusters/${cluster.id}`;
  const [title, saved] = [h("span", clusterName(cluster)), h("span.hint", { role: "status" })];
  const [rows, pages] = [h("div"), pager(turn)];
  const onchange = () => attempt(order, () => turn(0));
  const value = route.query.order ?? "distance";
  const order = select({ "aria-label": "Order of rows", value, onchange }, ORDERS);

  async function turn(offset) {
    const page = await get(`${path}/rows`, { offset, limit: PAGE, order: order.value });
    const lines = page.rows.map(({ row, distance, values }) => ({
      lead: [
        h("th.number", { scope: "row" }, rowNumber(row)),
        h("td.number.hint", fixed(distance)),
        h("td", whyButton(clustering, row)),
      ],
      values,
    }));
    const head = heads("#Row", "#Distance", "_Explanation");
    fill(rows, rowsTable("Rows of the cluster", head, names, lines));
    pages.show(page);
    route.remember({ offset: offset || null, order: order.value === "table" ? "table" : null });
  }

  async function store() {
    const { name, note } = form.elements;
    const typed = () => ({ name: name.value.trim() || null, note: note.value || null });
    let sent;
    // A form takes no second submission while it saves, so this one sees to what was typed since.
    while (sent?.name !== typed().name || sent?.note !== typed().note) {
      Object.assign(cluster, await patch(path, (sent = typed())));
    }
    fill(title, clusterName(cluster));
    fill(saved, "Saved");
    onRenamed();
  }

  /** The analyst may have turned to another cluster by now, so a failure opens a dialog. */
  const save = () =>
    store().catch((error) => {
      fill(saved, "Not saved");
      openDialog(`“${form.elements.name.value}” was not saved`, (close) => {
        const slot = fill(errorSlot(), explained(error));
        const again = actionButton("button.primary", "Try again", () => store().then(close), slot);
        const discard = () => {
          form.elements.name.value = cluster.name;
          form.elements.note.value = cluster.note ?? "";
          fill(saved);
          close();
        };
        return [slot, h("div.tools", h("button", { onclick: discard }, "Discard"), again)];
      });
    });

  const form = actionForm(
    "form.inline.naming",
    save,
    field("Name", h("input", { name: "name", value: cluster.name, maxlength: 200 })),
    field("Note", h("textarea", { name: "note", rows: 1, value: cluster.note ?? "" })),
    submitButton("Save", "button"),
    saved,
  );
  form.addEventListener("input", () => fill(saved));
  // Leaving a field saves it, so that turning to another cluster loses nothing.
  form.addEventListener("change", () => form.requestSubmit());
  await turn(Number(route.query.offset) || 0);
  const about = { title, hint: cluster.description, tools: [order, pages], flush: true };
  return card({ ...about, kind: "members" }, form, rows);
}
