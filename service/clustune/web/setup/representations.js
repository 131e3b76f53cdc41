// Other ways to represent columns: principal components, polar pairs, places, orders and trees.

import { fill, h } from "../lib/dom.js";
import { counted } from "../lib/format.js";
import { openDialog, withMenu } from "../lib/popovers.js";
import { actionForm } from "../lib/problems.js";
import { field, filledIn, numberInput, select, submitButton } from "../parts/fields.js";
import { asSetUp } from "./columns.js";

/** For each kind: its fields, given a maker of column pickers; what is sent; and its words. */
const KINDS = {
  pca: {
    title: "Principal components",
    fields: () => {
      const hint = "By default, as many as keep 95% of the numbers’ variance.";
      return field("Components", numberInput("components", { min: 1 }), hint);
    },
    sent: ({ components }) => ({ components }),
    words: ({ components }) => components ?? "automatic",
  },
  polar: {
    title: "Polar coordinates",
    fields: (pick) => [pick("Across", "x", "number"), pick("Up", "y", "number")],
    sent: ({ x, y }) => ({ columns: [x, y] }),
    words: ({ columns }) => columns.join(", "),
  },
  place: {
    title: "Place on the globe",
    fields: (pick) => [pick("Latitude", "north", "number"), pick("Longitude", "east", "number")],
    sent: ({ north, east }) => ({ columns: [north, east] }),
    words: ({ columns }) => columns.join(", "),
  },
  ordered: {
    title: "Ordered categories",
    fields: (pick) => {
      const levels = h("textarea", { name: "levels", required: true });
      return [
        pick("Column", "column", "category"),
        field("Values", levels, "One a line, lowest first."),
      ];
    },
    sent: ({ column, levels }) => ({ column, levels: levels.trim().split(/\s*\n\s*/) }),
    words: ({ column }) => column,
  },
  tree: {
    title: "Tree of categories",
    fields: (pick) => {
      const separator = h("input", { name: "separator", value: "/", required: true });
      const hint = "Values are paths, such as vehicle/car/hatchback.";
      return [pick("Column", "column", "category"), field("Separator", separator, hint)];
    },
    sent: (values) => values,
    words: ({ column }) => column,
  },
};

/** The `list` belongs with the rare options, and the `offer` beside the note that it answers. */
export function representationList(dataset, draft) {
  const [list, offer] = [h("div.stack"), h("div.stack")];

  function change(representations) {
    Object.assign(draft, { representations }).save();
    const lines = representations.map((each) => {
      const { title, words } = KINDS[each.kind];
      const onclick = () => change(representations.filter((other) => other !== each));
      const drop = h("button.small.quiet", { onclick, "aria-label": `Remove ${title}` }, "Remove");
      return h("div.heading", h("span.clip", `${title}: ${words(each)}`), drop);
    });
    fill(list, lines);
    fill(offer, offers(representations), places(representations));
  }

  /** A button for the columns whose answers are steps of a scale, and not yet ordered. */
  function offers(representations) {
    const scales = dataset.columns
      .map((column) => asSetUp(column, draft))
      .filter(({ order, kind, used }) => order && kind === "category" && used)
      .filter(({ name }) => !representations.some(({ column }) => column === name))
      .map(({ name, order }) => ({ kind: "ordered", column: name, levels: order }));
    const ordered = representations.filter(({ kind }) => kind === "ordered").length;
    const done = `Treated as ordered: ${counted(ordered, "column")}. See the advanced options.`;
    if (!scales.length) return ordered > 0 && h("p.hint", done);
    const which = scales.length > 1 ? `${scales.length} scales` : scales[0].column;
    const onclick = () => change([...representations, ...scales]);
    return h("div", h("button.small", { onclick }, `Treat ${which} as ordered`));
  }

  /** A button for each latitude and longitude that no representation has taken. */
  function places(representations) {
    const taken = representations.flatMap(({ columns }) => columns ?? []);
    const isFree = (name) => {
      const { kind, used } = asSetUp(
        dataset.columns.find((column) => column.name === name),
        draft,
      );
      return kind === "number" && used && !taken.includes(name);
    };
    return dataset.columns
      .filter(({ name, longitude }) => longitude && [name, longitude].every(isFree))
      .map(({ name, longitude }) => {
        const place = { kind: "place", columns: [name, longitude] };
        const onclick = () => change([...representations, place]);
        return h("div", h("button.small", { onclick }, `Treat ${name} and ${longitude} as a place`));
      });
  }

  function pick(label, name, kind) {
    const fitting = dataset.columns.filter((column) => asSetUp(column, draft).kind === kind);
    return field(
      label,
      select(
        { name, required: true },
        fitting.map((c) => [c.name, c.name]),
      ),
    );
  }

  function ask(kind, { title, fields, sent }) {
    openDialog(title, (close) => {
      const add = (form) => {
        change([...draft.representations, { kind, ...sent(filledIn(form)) }]);
        close();
      };
      const tools = h("div.tools", h("button", { onclick: close }, "Cancel"), submitButton("Add"));
      return actionForm("form.stack", add, fields(pick), tools);
    });
  }

  change(draft.representations);
  const add = withMenu(h("button.small", "Add a representation"), "Represent columns as", () =>
    Object.entries(KINDS).map(([kind, way]) =>
      h("button", { onclick: () => ask(kind, way) }, way.title),
    ),
  );
  return { list: [list, h("div", add)], offer };
}
