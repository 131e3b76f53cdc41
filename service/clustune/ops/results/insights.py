"""A closer look at a clustering. Each part costs more than a proposal can wait for, so each is a
request of its own."""

from collections.abc import Sequence
from math import isnan

from clustune.engine.base.columns import Column
from clustune.engine.base.findings import ColumnProfile
from clustune.engine.explain import drivers
from clustune.engine.explain.borders import Placing, placing
from clustune.engine.explain.profiles import Groups, profile_of
from clustune.engine.explain.stability import RESAMPLES, resampled
from clustune.engine.log import check_row
from clustune.ops.datasets import problems, storage
from clustune.ops.results import clusterings
from clustune.ops.runtime.service import Service
from clustune.schemas.clusterings import ClusterSummary
from clustune.schemas.common import Page
from clustune.schemas.explanations import ClusterTrust, Influence, Reason, RowExplanation, Stability
from clustune.store.database import Row

STABLE, DISSOLVED = 0.75, 0.5
"""Hennig's rules of thumb for a mean Jaccard index."""
NEAR_BORDER, WELL_INSIDE = 0.1, 0.3
MOST_REASONS = 8
LEAST_PULL = 0.001
NAMED_REASONS = 2
WORTH_NAMING = 0.1
_BYTES_PER_COLUMN = 300


def influence(service: Service, clustering_id: str) -> Influence:
    found = clusterings.find(service, clustering_id)

    def measure() -> Influence:
        problem, own = problems.load(service, found.problem_id), clusterings.load(service, found.id)
        shares, space = drivers.influence(problem, own), problem.space
        weights = space.input_weights(own.weights)
        order = sorted(shares, key=lambda name: (-shares[name], -weights[name]))
        return Influence(columns={name: shares[name] for name in order}, weights=weights)

    key = ("influence", found.problem_id, found.id)
    return service.results.get(key, measure, lambda each: _BYTES_PER_COLUMN * len(each.columns))


def columns(
    service: Service, clustering_id: str, offset: int = 0, limit: int | None = None
) -> Page[ColumnProfile]:
    """Of all the table's columns, in its order."""
    found = clusterings.find(service, clustering_id)
    names = [column.name for column in storage.table(service, found.version_id).info.columns]
    drive, groups = influence(service, found.id), Groups.of(clusterings.load(service, found.id))
    items = [
        profile_of(each, groups, drive.weights.get(each.name, 0), drive.columns.get(each.name))
        for each in _columns_named(service, found, names[offset:][:limit])
    ]
    return Page(items=items, total=len(names), offset=offset, limit=limit or len(names))


def _columns_named(service: Service, found: Row, names: Sequence[str]) -> list[Column]:
    """Those that the problem holds are taken as it read them."""
    problem = problems.load(service, found.problem_id)
    held = {each.name: each for each in (*problem.columns, problem.label) if each is not None}
    if others := [name for name in names if name not in held]:
        kinds = problems.recipe(service, found.problem_id).selection.kinds
        table = storage.table(service, found.version_id).load(others)
        chosen = {name: kinds[name] for name in others if name in kinds}
        held |= {each.name: each for each in table.columns(others, chosen)}
    return [held[name] for name in names if name in held]


def row(service: Service, clustering_id: str, number: int) -> RowExplanation:
    found = clusterings.find(service, clustering_id)
    own = clusterings.load(service, found.id)
    check_row(number, len(own.assignments))
    placed = placing(problems.load(service, found.problem_id), own, number)
    called = {each.id: each.name for each in clusterings.entry(service, found).clusters}
    felt = [name for name, pull in placed.pulls.items() if abs(pull) >= LEAST_PULL]
    hardest = sorted(felt, key=lambda name: -abs(placed.pulls[name]))[:MOST_REASONS]
    (values,), groups = storage.table(service, found.version_id).rows_at([number]), Groups.of(own)
    reasons = []
    for column in _columns_named(service, found, [n for n in placed.pulls if n in hardest]):
        cells = dict(zip(called, profile_of(column, groups).clusters, strict=True))
        assert placed.rival is not None
        reasons.append(
            Reason(
                column=column.name,
                pull=placed.pulls[column.name],
                value=values[column.name],
                in_cluster=cells[placed.cluster].text,
                in_next=cells[placed.rival].text,
            )
        )
    return RowExplanation(
        row=number,
        cluster=placed.cluster,
        next_cluster=placed.rival,
        margin=placed.margin,
        reasons=reasons,
        summary=_in_words(placed, called),
    )


def _in_words(placed: Placing, called: dict[int, str]) -> str:
    own = called[placed.cluster]
    if placed.rival is None or placed.margin is None:
        return f"It is in {own}, the only cluster."
    main = [name for name, pull in placed.pulls.items() if pull >= WORTH_NAMING][:NAMED_REASONS]
    because = f", mainly for its {' and '.join(main)}" if main else ""
    where = (
        "close to"
        if placed.margin < NEAR_BORDER
        else "some way from"
        if placed.margin < WELL_INSIDE
        else "far from"
    )
    return f"It is in {own}{because}. It lies {where} the border with {called[placed.rival]}."


def stability(service: Service, clustering_id: str) -> Stability:
    found = clusterings.find(service, clustering_id)
    measured = service.results.get(
        ("resampled", found.problem_id, found.id),
        lambda: resampled(
            problems.load(service, found.problem_id), clusterings.load(service, found.id)
        ),
        lambda each: each.jaccards.nbytes,
    )
    jaccards = dict(zip(found.summary["ids"], measured.jaccards.tolist(), strict=True))
    clusters = [
        _trust(each, jaccards[each.id]) for each in clusterings.entry(service, found).clusters
    ]
    return Stability(clusters=clusters, resamples=RESAMPLES, rows=measured.rows)


def _trust(cluster: ClusterSummary, jaccard: float) -> ClusterTrust:
    if isnan(jaccard):
        return ClusterTrust(
            id=cluster.id, name=cluster.name, jaccard=None, verdict="too small to tell"
        )
    return ClusterTrust(
        id=cluster.id,
        name=cluster.name,
        jaccard=jaccard,
        verdict="stable"
        if jaccard >= STABLE
        else "doubtful"
        if jaccard > DISSOLVED
        else "dissolves",
    )
