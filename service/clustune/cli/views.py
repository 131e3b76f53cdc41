"""How each kind of answer reads in a terminal."""

from collections.abc import Iterable, Sequence
lazy from datetime import datetime

from clustune.cli.terminal import Screen
lazy from clustune.schemas.clusterings import Clustering, ClusteringEntry, ClusteringSummary
lazy from clustune.schemas.datasets import Dataset, DatasetSummary
lazy from clustune.schemas.evaluations import Evaluation, Verdict
lazy from clustune.schemas.feedback import Feedback, Order, Orders
lazy from clustune.schemas.refreshes import DatasetVersion, Refresh
lazy from clustune.schemas.reuse import Candidate, ImportedSession
lazy from clustune.schemas.sessions import Session

_LISTED_COLUMNS = 50
_LISTED_WEIGHTS = 6
_PROFILED_COLUMNS = 4
_SMALLEST_WEIGHT = 0.005


def _when(moment: datetime) -> str:
    return f"{moment.astimezone():%Y-%m-%d %H:%M}"


def _titled(kind: str, thing: DatasetSummary | Session) -> str:
    return f"{kind} {thing.id}" + (f" ({thing.name})" if thing.name else "")


def dataset(screen: Screen, shown: Dataset) -> None:
    size = f"{shown.row_count:,} rows, {shown.column_count:,} columns"
    screen.line(f"{_titled('Dataset', shown)}, version {shown.version}: {size}")
    screen.table(
        ["Column", "Kind", "Missing", "Distinct", "Used"],
        (
            [c.name, c.kind, c.missing, c.distinct, "yes" if c.used else f"no: {c.reason}"]
            for c in shown.columns[:_LISTED_COLUMNS]
        ),
        whole=0,
    )
    if (more := shown.column_count - _LISTED_COLUMNS) > 0:
        screen.line(f"and {more:,} more, which --json lists")
    screen.lines(shown.notes, "Note: ")


def datasets(screen: Screen, shown: Sequence[DatasetSummary]) -> None:
    if not shown:
        return screen.line("No datasets yet. Add one with `clustune upload FILE`.")
    return screen.table(
        ["Id", "Name", "Version", "Rows", "Columns", "Created"],
        (
            [d.id, d.name, d.version, d.row_count, d.column_count, _when(d.created_at)]
            for d in shown
        ),
    )


def versions(screen: Screen, shown: Sequence[DatasetVersion]) -> None:
    screen.table(
        ["Version", "Origin", "Rows", "Columns", "Created"],
        ([v.version, v.origin, v.row_count, v.column_count, _when(v.created_at)] for v in shown),
    )


def session(screen: Screen, shown: Session) -> None:
    answers = f"{shown.answers:,} answer{'' if shown.answers == 1 else 's'}"
    taught = f"label {shown.label}" if shown.label else answers
    screen.line(
        f"{_titled('Session', shown)}: {shown.status.replace('_', ' ')}, {taught}, "
        f"{shown.evaluations:,} of {shown.budget:,} evaluations"
    )
    if sources := {each.source_id: each.source_name or each.source_id for each in shown.sources}:
        screen.line(f"It starts from {', '.join(sources.values())}.")
    if len(sources) > 1 and shown.following:
        screen.line(f"It is following {sources[shown.following]}.")
    if shown.pinned and shown.best:
        screen.line(_pinned(shown.best.id))
    screen.lines(shown.notes, "Note: ")
    screen.lines(filter(None, [shown.error, shown.outlook.advice if shown.outlook else None]))


def sessions(screen: Screen, shown: Sequence[Session]) -> None:
    if not shown:
        return screen.line("No sessions yet. Begin one with `clustune start DATASET`.")
    return screen.table(
        ["Id", "Name", "Status", "Label", "Answers", "Reward", "Created"],
        (
            [
                *(s.id, s.name, s.status.replace("_", " "), s.label, s.answers),
                *(s.best and s.best.reward, _when(s.created_at)),
            ]
            for s in shown
        ),
    )


def _pinned(clustering_id: str) -> str:
    return f"The result is pinned to clustering {clustering_id}. Answers don't change it."


def _in_words(order: Order) -> str:
    held = ", ".join(map(str, order.clusters))
    return f"{order.text} (id {held})" if held else order.text


def orders(screen: Screen, shown: Orders) -> None:
    screen.line("Orders in force:" if shown.orders else "No order is in force.")
    screen.lines(map(_in_words, shown.orders), "  ")
    screen.lines(shown.unmet, "No longer in force: ")
    if shown.pinned_id:
        screen.line(_pinned(shown.pinned_id))


def replaced(screen: Screen, given: Feedback) -> None:
    ending = "In force again: " if given.undone_at else "This ends the order: "
    screen.lines(map(_in_words, given.replaced), ending)


def _shares(shown: ClusteringSummary, shares: Iterable[tuple[str, float]]) -> list[str]:
    """Such as "40% income, by ratio"."""
    return [
        f"{share:.0%} {name}" + (f", {shape}" if (shape := shown.shapes.get(name)) else "")
        for name, share in shares
    ]


def _heaviest(shares: Iterable[tuple[str, float | None]], most: int) -> list[tuple[str, float]]:
    counting = [(name, share) for name, share in shares if share and share >= _SMALLEST_WEIGHT]
    return sorted(counting, key=lambda pair: -pair[1])[:most]


def clusterings(screen: Screen, shown: Sequence[ClusteringEntry]) -> None:
    rows = []
    for each in shown:
        weights = "; ".join(_shares(each, _heaviest(each.weights.items(), 3)))
        rows.append(
            [each.id, each.dataset_version, len(each.clusters), weights, _when(each.created_at)]
        )
    screen.table(["Id", "Version", "Clusters", "Weights", "Created"], rows)


def clustering(screen: Screen, shown: Clustering, held: Orders | None = None) -> None:
    screen.line(f"Clustering {shown.id}, reward {shown.reward:.3f}")
    clusters(screen, shown, held)


def clusters(screen: Screen, shown: Clustering, held: Orders | None = None) -> None:
    """What drives it, each cluster in words, and the columns in which the clusters differ most."""
    driving = _heaviest(((c.name, c.influence) for c in shown.columns), _LISTED_WEIGHTS)
    moved = "; ".join(_shares(shown, driving))
    screen.line(f"Influence (rows that move when a column is shuffled): {moved or 'none'}")
    heavy = _heaviest(shown.weights.items(), _LISTED_WEIGHTS)
    listed = _shares(shown, heavy)
    if (rest := 1 - sum(weight for _, weight in heavy)) >= _SMALLEST_WEIGHT:
        listed.append(f"{rest:.0%} the {len(shown.weights) - len(heavy):,} others")
    screen.line(f"Weights: {'; '.join(listed)}")
    locks = dict.fromkeys(held.kept if held else (), " [kept]")
    locks |= dict.fromkeys(held.apart if held else (), " [kept apart]")
    order = sorted(range(len(shown.clusters)), key=lambda at: shown.clusters[at].id)
    ordered = [shown.clusters[at] for at in order]
    screen.line()
    screen.table(
        ["Id", "Rows", "Name", "Description"],
        ([str(c.id), c.size, c.name + locks.get(c.id, ""), c.description] for c in ordered),
        whole=2,
    )
    profiled = shown.columns[:_PROFILED_COLUMNS]
    rows = [[str(shown.clusters[at].id), *(c.clusters[at].text for c in profiled)] for at in order]
    screen.line()
    screen.table(
        ["Id", *(column.name for column in profiled)],
        [*rows, ["all", *(column.overall.text for column in profiled)]],
    )


def refresh(screen: Screen, shown: Refresh) -> None:
    screen.line(f"Version {shown.from_version} to {shown.to_version}. {shown.summary}")
    screen.table(
        ["Id", "Before", "After", "Name", "Change"],
        ([str(c.id), c.size_before, c.size_after, c.name, c.summary] for c in shown.clusters),
        whole=3,
    )
    screen.lines(shown.notes, "Note: ")


def candidates(screen: Screen, shown: Sequence[Candidate]) -> None:
    if not shown:
        return screen.line("No earlier session shares columns with this dataset.")
    return screen.table(
        ["Id", "Name", "Fit", "Why"], ([c.id, c.name, c.fit, " ".join(c.reasons)] for c in shown)
    )


def imports(screen: Screen, shown: Sequence[ImportedSession]) -> None:
    if not shown:
        return screen.line("No imports yet. Add one with `clustune import FILE`.")
    return screen.table(
        ["Id", "Name", "Label", "Answers", "Columns", "Imported"],
        ([i.id, i.name, i.label, i.answers, len(i.columns), _when(i.created_at)] for i in shown),
    )


def evaluation(screen: Screen, shown: Evaluation) -> None:
    report = shown.report
    screen.line(
        f"Evaluation {shown.id}: {shown.status}, {report.folds_done} folds of {report.rows:,} rows"
    )
    rows = []
    for each in sorted(report.results, key=lambda result: result.measure):
        gap = each.against_equal_weights
        against = gap and f"{gap.outcome.replace('_', ' ')} (p = {gap.corrected_p_value:.2g})"
        rows.append([each.measure, each.contender, each.mean, each.deviation, against])
    screen.table(["Measure", "Contender", "Mean", "Deviation", "Against equal weights"], rows)
    screen.line("A difference counts if p is below 0.10, two-sided.")


def verdict(screen: Screen, shown: Verdict) -> None:
    screen.line(shown.result.summary if shown.result else f"The check is {shown.status}.")
