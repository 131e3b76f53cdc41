// The two faces of the rating screen: one clustering in detail, or two side by side.

import { h } from "../lib/dom.js";
import { counted, percent } from "../lib/format.js";
import { card } from "../parts/blocks.js";
import { changes } from "../parts/changes.js";
import { profileGrid, profileKey } from "../parts/profiles.js";
import { following } from "../parts/reused.js";
import { scatter } from "../parts/scatter.js";
import { exampleRows } from "./examples.js";

function changesCard(clustering, session) {
  const { best, pinned, answers, label, reused } = session;
  const instead =
    (!(pinned || answers || label || reused) &&
      "There is none yet. From your first answer on, the differences show here.") ||
    (clustering.id === best?.id && "This is the favourite.") ||
    (!clustering.comparison && "This one was made on another version of the table.");
  const body = instead ? h("p.hint", instead) : changes(clustering, best);
  const title = pinned ? "Against the pinned result" : "Against the favourite so far";
  return card({ title, hint: following(session), kind: "against" }, body);
}

export function detailBoard(clustering, { session, dataset, remarks }) {
  let chosen = null;
  const onPick = (id) => {
    chosen = id === chosen ? null : id;
    for (const part of [grid, plot, examples]) part.highlight(chosen);
  };
  const grid = profileGrid(clustering, { onPick, ...remarks });
  const plot = scatter(clustering, onPick);
  const examples = exampleRows(clustering, dataset, remarks);
  const title = counted(clustering.clusters.length, "cluster");
  const tools = [profileKey(), remarks.moreOrders()];
  return h(
    "div.board",
    h("div.pane", card({ title, tools, flush: true, kind: "grid" }, grid), examples),
    h(
      "div.pane.aside",
      remarks.orders(),
      card({ title: "Map of the rows", kind: "map" }, plot),
      changesCard(clustering, session),
    ),
  );
}

/** `other` is a proposed rival or the favourite, compared with `clustering`. */
export function pairBoard(clustering, other, { session }) {
  const side = (letter, shown, remark) => {
    const title = [h("span.letter", letter), counted(shown.clusters.length, "cluster")];
    const hint = [shown.id === session.best?.id && "The favourite so far", remark];
    return h(
      "div.pane",
      card(
        { title, hint: hint.filter(Boolean).join(" · "), flush: true, kind: "grid" },
        profileGrid(shown, { dense: true }),
      ),
      card({ title: `Map of ${letter}`, kind: "map" }, scatter(shown)),
    );
  };
  const moved =
    other.comparison && `${percent(other.comparison.moved_share)} of rows differ from A`;
  return h("div.board.pair", side("A", clustering), side("B", other, moved));
}
