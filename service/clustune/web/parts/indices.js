// A clustering's validity indices, each with how to read it.

import { figure, whole } from "../lib/format.js";
import { facts } from "./blocks.js";

export function indexFacts(indices) {
  const entries = [
    ["Silhouette", "silhouette", `1 is best; on ${whole(indices.silhouette_rows)} rows`],
    ["Davies–Bouldin", "davies_bouldin", "Lower is better"],
    ["Calinski–Harabasz", "calinski_harabasz", "Higher is better"],
    ["Squared error", "squared_error", "Lower is tighter"],
    ["Purity", "purity", "Share in their cluster’s main class"],
    ["Adjusted Rand index", "adjusted_rand_index", "With the label; 0 is chance"],
    ["Mutual information", "normalized_mutual_information", "With the label; 1 is best"],
  ];
  return facts(
    entries
      .filter(([, key]) => indices[key] != null)
      .map(([name, key, about]) => [name, figure(indices[key]), about]),
  );
}
