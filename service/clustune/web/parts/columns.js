// Every column of the table against the clusters, whether it was clustered by or not.

import { get } from "../lib/api.js";
import { fill, h, shortened } from "../lib/dom.js";
import { figure, finePercent, percent, whole } from "../lib/format.js";
import { card, heads, later, pager, table } from "./blocks.js";
import { select } from "./fields.js";
import { shapeNote } from "./influence.js";
import { clusterName } from "./marks.js";
import { details, levelName } from "./profiles.js";

const PAGE = 12;
const NONE = "–";

const lead = ({ levels: [first] }) => first && shortened("span", levelName(first.level), 18);
const level = (cell) => cell.levels.length > 0 && [lead(cell), ` ${percent(cell.levels[0].share)}`];
const known = (value, spell) => (value == null ? NONE : spell(value));

/** By name: its title, and what it shows of a cell. */
const FIGURES = {
  median: ["Median", (cell) => level(cell) || cell.text],
  mean: ["Mean", (cell) => level(cell) || figure(cell.mean)],
  total: ["Total", (cell) => figure(cell.total)],
  share: ["Share of the total", (cell) => known(cell.total_share, percent)],
  index: [
    "Index, with all rows at 100",
    (cell) => [lead(cell), " ", known(cell.index, (index) => whole(Math.round(index)))],
  ],
};

export function columnsCard(clustering) {
  const [body, pages] = [h("div"), pager(turn)];
  const choices = Object.entries(FIGURES).map(([name, [title]]) => [name, title]);
  const choice = select({ "aria-label": "Figure", onchange: show }, choices);
  let columns = [];

  function role({ name, influence }) {
    if (name === clustering.label?.name) return "the label";
    return influence == null ? "not used" : finePercent(influence);
  }

  function show() {
    const [, spell] = FIGURES[choice.value];
    const row = (name, hint, cells) =>
      h("tr", h("th", { scope: "row" }, name), h("td.number.hint", hint), cells);
    const shares = [...clustering.clusters.map(({ share }) => share), 1];
    const rows = columns.map((column) =>
      row(
        [shortened("span", column.name, 30), shapeNote(column.name, clustering.shapes)],
        role(column),
        [...column.clusters, column.overall].map((cell) =>
          h("td.number", { title: details(cell) }, spell(cell)),
        ),
      ),
    );
    const sizes = row(
      "Share of the rows",
      null,
      shares.map((share) => h("td.number", percent(share))),
    );
    const names = clustering.clusters.map((each) =>
      h("th.number", { scope: "col" }, clusterName(each)),
    );
    const head = [heads("Column", "#Influence"), names, heads("#All rows")];
    return fill(body, table("Every column", head, [sizes, rows]));
  }

  async function turn(offset) {
    const page = await get(`/clusterings/${clustering.id}/columns`, { offset, limit: PAGE });
    columns = page.items;
    pages.show(page);
    return show();
  }

  const hint = "Also those that the clusters were not made from";
  const about = { title: "Every column", hint, tools: [choice, pages], flush: true };
  return Object.assign(
    card(
      about,
      later("div", null, () => turn(0)),
    ),
    { redraw: show },
  );
}
