"""How a closer look at a clustering reads in a terminal."""

from collections.abc import Sequence

from clustune.cli.terminal import Screen
lazy from clustune.engine.base.findings import Cell, ColumnProfile
lazy from clustune.schemas.clusterings import Clustering
lazy from clustune.schemas.explanations import RowExplanation, Stability


def profiles(clustering: Clustering, screen: Screen, shown: Sequence[ColumnProfile]) -> None:
    clusters = [f"{cluster.name} ({cluster.share:.0%})" for cluster in clustering.clusters]
    rows = []
    for each in shown:
        influence = None if each.influence is None else f"{each.influence:.0%}"
        rows.append([each.name, influence, *map(_cell, each.clusters), each.overall.text])
    screen.table(["Column", "Influence", *clusters, "All rows"], rows)
    screen.line("Cells give the median or the typical level. The index of all rows is 100.")


def _cell(cell: Cell) -> str:
    index = "" if cell.index is None else f", index {cell.index:,.0f}"
    share = "" if cell.total_share is None else f", {cell.total_share:.0%} of total"
    return cell.text + index + share


def row(screen: Screen, shown: RowExplanation) -> None:
    screen.line(f"Row {shown.row}: {shown.summary}")
    if shown.margin is None:
        return
    screen.line(f"Margin {shown.margin:.2f}, from 0 on the border to 1 at the centre.")
    rows = []
    for each in shown.reasons:
        value = "blank" if each.value is None else str(each.value)
        rows.append([each.column, value, each.in_cluster, each.in_next, f"{each.pull:+.0%}"])
    screen.table(["Column", "This row", "Its cluster", "Next cluster", "Pull"], rows)


def stability(screen: Screen, shown: Stability) -> None:
    rows = ([str(c.id), c.name, c.jaccard, c.verdict] for c in shown.clusters)
    screen.table(["Id", "Name", "Jaccard", "Verdict"], rows)
    screen.line(f"Means over {shown.resamples} resamples of {shown.rows:,} rows.")
