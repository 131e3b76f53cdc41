// A cluster's colour and shape follow from its id. Eight colours that stay apart under
// colour blindness, and five shapes, give forty different marks.

import { h, svg } from "../lib/dom.js";

const COLOURS = 8;

/** Outlines of about equal area around the current point. */
const SHAPES = [
  (r) => `m${-r} 0a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`,
  (r) => `m${-0.88 * r} ${-0.88 * r}h${1.76 * r}v${1.76 * r}h${-1.76 * r}z`,
  (r) => `m0 ${-1.15 * r}l${1.2 * r} ${2.1 * r}h${-2.4 * r}z`,
  (r) => `m0 ${-1.2 * r}l${1.2 * r} ${1.2 * r}l${-1.2 * r} ${1.2 * r}l${-1.2 * r} ${-1.2 * r}z`,
  (r) => `m0 ${1.15 * r}l${1.2 * r} ${-2.1 * r}h${-2.4 * r}z`,
];

export const colourOf = (id) => `var(--cluster-${id % COLOURS})`;
export const shapeOf = (id, radius) => SHAPES[id % SHAPES.length](radius);

export const mark = (id) =>
  svg(
    "svg.mark",
    { viewBox: "-6 -6 12 12", "aria-hidden": true, style: { fill: colourOf(id) } },
    svg("path", { d: `M0 0${shapeOf(id, 5)}` }),
  );

export const clusterName = ({ id, name }) =>
  h("span.named", mark(id), h("span.clip", { title: name }, name));

const HOLDS = {
  kept: "Locked: it keeps exactly its rows",
  apart: "Locked: it keeps its rows, and stays apart from the other parts of its split",
};

/** The sign of a cluster that an order holds, if `hold` is "kept" or "apart". */
export const lock = (hold) =>
  hold &&
  svg(
    "svg.lock",
    { viewBox: "0 0 12 12", role: "img", class: hold },
    svg("title", HOLDS[hold]),
    svg("path", { d: "M3.6 5.5V3.6a2.4 2.4 0 0 1 4.8 0v1.9", fill: "none" }),
    svg("rect", { x: 2, y: 5.5, width: 8, height: 5.6, rx: 1 }),
  );

/** Looks a clustering's clusters up by id. */
export const clusterOf = (clustering, id) =>
  clustering?.clusters.find((cluster) => cluster.id === id) ?? { id, name: `Cluster ${id}` };
