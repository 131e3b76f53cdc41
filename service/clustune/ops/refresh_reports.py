"""What became of a session's clusters, in words."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from clustune.engine.changes import Changes, Fate, Shift

_TALLIED = {
    "new": "new",
    "split": "in a split",
    "merged": "in a merger",
    "vanished": "vanished",
    "drifted": "drifted",
    "grew": "grew",
    "shrank": "shrank",
}


def worded(found: Changes, names: dict[int, str]) -> dict[str, Any]:
    """The fields of a `Refresh` that are about clusters and rows."""
    before = sum(fate.size_before for fate in found.clusters)
    after = sum(fate.size_after for fate in found.clusters)

    def name(cluster: int) -> str:
        return names.get(cluster) or f"Cluster {cluster}"

    clusters = [
        asdict(fate)
        | {
            "name": name(fate.id),
            "share_before": fate.size_before / before,
            "share_after": fate.size_after / after,
            "summary": _summary(fate, name, fate.size_before / before, fate.size_after / after),
        }
        for fate in found.clusters
    ]
    counts = {
        words: sum(change in fate.changes for fate in found.clusters)
        for change, words in _TALLIED.items()
    }
    tally = ", ".join(f"{count} {words}" for words, count in counts.items() if count)
    changed = f"Clusters: {tally}." if tally else "No cluster changed beyond chance."
    kept = int(100 * found.kept_share)
    return {
        "rows_before": before,
        "rows_after": after,
        "kept_share": found.kept_share,
        "far_rows": found.far_rows,
        "clusters": clusters,
        "summary": f"{changed} {kept}% of the old rows keep their cluster.",
    }


def _summary(fate: Fate, name: Callable[[int], str], was: float, now: float) -> str:
    others = ", ".join(map(name, fate.related))
    resized = f"from {was:.1%} to {now:.1%} of the rows."
    sentences = {
        "grew": f"Grew {resized}",
        "shrank": f"Shrank {resized}",
        "drifted": f"Drifted: {'; '.join(map(_shift, fate.shifts))}.",
        "split": f"Split, which gave {others}." if fate.size_before else f"Split from {others}.",
        "merged": f"Took in {others}." if fate.size_after else f"Merged into {others}.",
        "new": f"New, with {fate.size_after:,} rows where there were next to none.",
        "vanished": "Vanished: the table no longer has such rows.",
    }
    unchanged = f"As it was: {fate.size_before:,} rows then, {fate.size_after:,} now."
    return " ".join(sentences[change] for change in fate.changes) or unchanged


def _shift(shift: Shift) -> str:
    if shift.level is not None:
        return f"{shift.column} is {shift.level} in {shift.after:.0%}, from {shift.before:.0%}"
    before, after = (
        each
        if isinstance(each, str)
        else f"{each:,.0f}"
        if 1e3 <= abs(each) < 1e15
        else f"{each:.3g}"
        for each in (shift.before, shift.after)
    )
    return f"{shift.column} went from {before} to {after}"
