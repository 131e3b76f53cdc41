// A sample of the rows on the two main axes of the learned distance.

import { h, svg } from "../lib/dom.js";
import { percent, whole } from "../lib/format.js";
import { chart, scale } from "./chart.js";
import { clusterOf, colourOf, shapeOf } from "./marks.js";

const MARGIN = 16;

const axisText = (arrow, { columns, explained }) => {
  const text = `${arrow} ${columns.join(", ") || "nothing varies"}`;
  return h("p.axis", h("span.clip", { title: text }, text), h("span", percent(explained)));
};

/** `onPick(id)` hears of a click on a cluster. The element's `highlight(id)` dims the others. */
export function scatter(clustering, onPick) {
  const { view } = clustering;
  const members = Map.groupBy(view.rows.keys(), (at) => view.clusters[at]);
  let chosen = null;

  function draw(width, height) {
    const along = (name, from, to) => {
      const values = [...view[name], ...view.centres.map((centre) => centre[name])];
      return scale(Math.min(...values), Math.max(...values), from, to);
    };
    const [x, y] = [along("x", MARGIN, width - MARGIN), along("y", height - MARGIN, MARGIN)];
    const about = (id) => ({
      class: chosen !== null && chosen !== id && "dimmed",
      style: { "--colour": colourOf(id) },
      onclick: onPick && (() => onPick(id)),
    });
    const title = (id) => svg("title", clusterOf(clustering, id).name);
    // Small clusters come last, so that large ones do not hide them.
    const clouds = [...members]
      .sort(([, one], [, other]) => other.length - one.length)
      .map(([id, rows]) => {
        const shape = shapeOf(id, rows.length > 60 ? 2.1 : 2.6);
        const d = rows.map((at) => `M${x(view.x[at])} ${y(view.y[at])}${shape}`).join("");
        return svg("path.cloud", { d, ...about(id) }, title(id));
      });
    const centres = view.centres.map((centre) =>
      svg(
        "g.centre",
        { transform: `translate(${x(centre.x)} ${y(centre.y)})`, ...about(centre.cluster) },
        title(centre.cluster),
        svg("circle", { r: view.centres.length > 12 ? 8 : 10 }),
        svg("text", centre.cluster),
      ),
    );
    return [clouds, centres];
  }

  const label =
    `Scatter plot of ${whole(view.rows.length)} rows in ${clustering.clusters.length} clusters. ` +
    "The table of clusters describes them in words.";
  const picture = chart("scatter", label, draw);
  const element = h("figure", axisText("↑", view.axes[1]), picture, axisText("→", view.axes[0]));
  element.highlight = (id) => {
    chosen = id;
    picture.redraw();
  };
  return element;
}
