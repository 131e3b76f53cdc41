// How well each cluster comes back on resampled rows.

import { get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { fixed, whole } from "../lib/format.js";
import { bar, later, tag } from "./blocks.js";
import { clusterName, colourOf } from "./marks.js";

const TONES = { stable: "good", doubtful: "warn", dissolves: "bad" };

const line = (cluster) =>
  h(
    "li",
    clusterName(cluster),
    bar(cluster.jaccard ?? 0, colourOf(cluster.id)),
    h("b.number", cluster.jaccard == null ? "–" : fixed(cluster.jaccard, 2)),
    h("span", tag(cluster.verdict, TONES[cluster.verdict])),
  );

export const stabilityBars = ({ id }) =>
  later("div.stack", "Resampling…", async () => {
    const { clusters, resamples, rows } = await get(`/clusterings/${id}/stability`);
    const how =
      `Each cluster’s overlap (Jaccard) with its nearest match, when ${resamples} resamples of ` +
      `${whole(rows)} rows are clustered again under this distance.`;
    const about = { tabindex: 0, "aria-label": "Stability on resampled rows" };
    return [h("ul.weights.influence", about, clusters.map(line)), h("p.hint", how)];
  });
