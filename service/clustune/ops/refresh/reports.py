"""What became of a session's clusters, in words."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from clustune.engine.refresh.changes import Changes, ClusterCourse, Shift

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
    before = sum(course.size_before for course in found.clusters)
    after = sum(course.size_after for course in found.clusters)

    def name(cluster: int) -> str:
        return names.get(cluster) or f"Cluster {cluster}"

    clusters = [
        asdict(course)
        | {
            "name": name(course.id),
            "share_before": course.size_before / before,
            "share_after": course.size_after / after,
            "summary": _summary(
                course, name, course.size_before / before, course.size_after / after
            ),
        }
        for course in found.clusters
    ]
    counts = {
        words: sum(change in course.changes for course in found.clusters)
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


def _summary(course: ClusterCourse, name: Callable[[int], str], was: float, now: float) -> str:
    others = ", ".join(map(name, course.related))
    resized = f"from {was:.1%} to {now:.1%} of the rows."
    sentences = {
        "grew": f"Grew {resized}",
        "shrank": f"Shrank {resized}",
        "drifted": f"Drifted: {'; '.join(map(_shift, course.shifts))}.",
        "split": f"Split, which gave {others}." if course.size_before else f"Split from {others}.",
        "merged": f"Took in {others}." if course.size_after else f"Merged into {others}.",
        "new": f"New, with {course.size_after:,} rows where there were next to none.",
        "vanished": "Vanished: the table no longer has such rows.",
    }
    unchanged = f"As it was: {course.size_before:,} rows then, {course.size_after:,} now."
    return " ".join(sentences[change] for change in course.changes) or unchanged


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
