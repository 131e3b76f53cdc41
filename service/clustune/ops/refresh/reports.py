"""What became of a session's clusters, in words. They are made at each reading, since names
change."""

from collections.abc import Mapping
from typing import Any

from clustune.engine.base.findings import ClusterCourse, ColumnShift
from clustune.engine.refresh.changes import LEAST_RESIZE, Changes
from clustune.ops.results.names import Names, Naming, unnamed
from clustune.schemas.refreshes import ClusterReport, Refresh
from clustune.store.database import Row

_NOTICEABLE_SHARE = 0.02
_TALLIED = {
    "new": "new",
    "split": "in a split",
    "merged": "in a merger",
    "vanished": "vanished",
    "drifted": "drifted",
    "grew": "grew",
    "shrank": "shrank",
}


def of(stored: Row, names: Names) -> Refresh:
    report = stored.report
    then = names.of(report["before_id"], report["from_version"])
    now = names.of(report["after_id"], stored.to_version)
    found = Changes.model_validate(report)
    called = {
        c.id: (now if c.size_after else then).get(c.id, Naming()).name for c in found.clusters
    }
    return Refresh(**stored._asdict(), **report | worded(found, called))


def worded(found: Changes, names: Mapping[int, str | None]) -> dict[str, Any]:
    """The fields of a `Refresh` that are about clusters and rows."""
    courses = found.clusters
    before = sum(course.size_before for course in courses)
    after = sum(course.size_after for course in courses)
    called = {course.id: names.get(course.id) or unnamed(course.id) for course in courses}
    clusters = []
    for course in courses:
        was, share = course.size_before / before, course.size_after / after
        same_share = abs(share - was) <= max(LEAST_RESIZE * was, _NOTICEABLE_SHARE)
        clusters.append(
            ClusterReport(
                **dict(course),
                name=called[course.id],
                share_before=was,
                share_after=share,
                steady=same_share and not course.changes,
                summary=_changed(course, called, was, share)
                or _kept(course, was, share, same_share),
            )
        )
    counts = {
        words: sum(change in course.changes for course in courses)
        for change, words in _TALLIED.items()
    }
    tally = ", ".join(f"{count} {words}" for words, count in counts.items() if count)
    changed = f"Clusters: {tally}." if tally else "No cluster changed beyond chance."
    summary = f"{changed} {_percent(found.kept_share)} of the old rows keep their cluster."
    return {"rows_before": before, "rows_after": after, "clusters": clusters, "summary": summary}


def _percent(share: float) -> str:
    """As the page rounds it: halves go up, and nothing is rounded to all or none."""
    if 0 < share < 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-9 else f"{int(100 * share + 0.5)}%"


def _kept(course: ClusterCourse, was: float, now: float, same_share: bool) -> str:
    sizes = f"{course.size_before:,} rows then, {course.size_after:,} now."
    if same_share:
        return f"As it was: {sizes}"
    return f"Its share of the rows went from {_percent(was)} to {_percent(now)}: {sizes}"


def _changed(course: ClusterCourse, called: Mapping[int, str], was: float, now: float) -> str:
    others = ", ".join(called[other] for other in course.related)
    resized = f"from {_percent(was)} to {_percent(now)} of the rows."
    sentences = {
        "grew": f"Grew {resized}",
        "shrank": f"Shrank {resized}",
        "drifted": f"Drifted: {'; '.join(map(_shift, course.shifts))}.",
        "split": f"Split, which gave {others}." if course.size_before else f"Split from {others}.",
        "merged": f"Took in {others}." if course.size_after else f"Merged into {others}.",
        "new": f"New, with {course.size_after:,} rows where there were next to none.",
        "vanished": "Vanished: the table no longer has such rows.",
    }
    return " ".join(sentences[change] for change in course.changes)


def _shift(shift: ColumnShift) -> str:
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
