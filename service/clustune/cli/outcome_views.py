"""How segments for an outcome read in a terminal."""

from clustune.cli import views
from clustune.cli.terminal import Screen
lazy from clustune.engine.base.findings import SegmentCounts
lazy from clustune.schemas.clusterings import Clustering
lazy from clustune.schemas.evaluations import Verdict

_MEASURES = frozendict(auc="AUC", r2="R squared", gain="gain")


def counts(screen: Screen, shown: SegmentCounts) -> None:
    screen.table(
        ["k", f"Held-out {_MEASURES[shown.measure]}"], ([s.k, s.score] for s in shown.scores)
    )
    screen.line(
        f"From {shown.rows:,} rows. Start with -k {shown.recommended}, the smallest that scores "
        "nearly as well as any."
    )


def verdict(screen: Screen, shown: Verdict) -> None:
    views.verdict(screen, shown)
    if result := shown.result:
        scores = {"AUC": result.auc, "R squared": result.r2}
        scores["calibration error"] = result.calibration_error
        known = [f"{name} {score:.3f}" for name, score in scores.items() if score is not None]
        screen.lines(known, "Held-out ")


def clustering(screen: Screen, shown: Clustering) -> None:
    """With each cluster's rate or mean, if the label has one."""
    views.clustering(screen, shown)
    if (outcome := shown.outcome) is None:
        return
    is_rate = outcome.case is not None

    def spelled(value: float) -> str:
        if is_rate:
            return f"{value:.1%}"
        return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"

    rows: list[list[object]] = [
        [
            str(each.id),
            None if each.value is None else spelled(each.value),
            each.interval and " to ".join(map(spelled, each.interval)),
            each.lift,
            None if each.share_of_total is None else f"{each.share_of_total:.0%}",
        ]
        for each in sorted(outcome.clusters, key=lambda each: each.id)
    ]
    value = f"{outcome.label} is {outcome.case}" if is_rate else f"Mean {outcome.label}"
    screen.line()
    screen.table(
        ["Id", value, "95% interval", "Lift", "Of all cases" if is_rate else "Of the total"],
        [*rows, ["all", spelled(outcome.overall), None, None, None]],
    )
