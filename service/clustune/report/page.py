"""Lays a clustering's findings out. The template escapes every value."""

import re
from dataclasses import dataclass
from functools import cache
from itertools import batched
from math import ceil

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from clustune.engine.base.findings import ColumnProfile
from clustune.report import figures
from clustune.report.figures import Outcome
from clustune.schemas.clusterings import Clustering
from clustune.schemas.evaluations import Finding
from clustune.schemas.explanations import Influence, Stability
from clustune.schemas.feedback import Orders
from clustune.schemas.handover import Rules
from clustune.schemas.sessions import Session
from clustune.schemas.tables import TableInfo

DRIVERS = 10
LEAST_INFLUENCE = 0.005
COLUMNS_A_GRID = 6
COLUMNS_A_CARD = 5
LEAST_SEPARATION = 0.02


@dataclass(frozen=True)
class Contents:
    session: Session
    table_name: str
    table: TableInfo
    clustering: Clustering
    profiles: list[ColumnProfile]
    influence: Influence
    stability: Stability
    rules: Rules | None
    orders: Orders
    verdict: Finding | None


def render(contents: Contents) -> str:
    clustering, shares = contents.clustering, contents.influence.columns
    outcome = clustering.label and Outcome.of(clustering.label)
    ranks = (outcome and outcome.values) or [each.size for each in clustering.clusters]
    profiles = {each.name: each for each in (*contents.profiles, *clustering.columns)}
    drivers = [name for name, share in shares.items() if share >= LEAST_INFLUENCE]
    grid = [profiles[name] for name in drivers if name in profiles][: 2 * COLUMNS_A_GRID]
    others = [
        each
        for each in sorted(profiles.values(), key=lambda each: -each.separation)
        if each.name not in (*drivers, contents.session.label)
        and each.separation >= LEAST_SEPARATION
    ][:COLUMNS_A_GRID]
    traits = [
        [profiles[name] for name in dict.fromkeys([*each.distinguishing, *(p.name for p in grid)])]
        for each in clustering.clusters
    ]
    width = ceil(len(grid) / ceil(len(grid) / COLUMNS_A_GRID)) if grid else 1
    return _template().render(
        vars(contents),
        order=sorted(range(len(clustering.clusters)), key=lambda at: -ranks[at]),
        outcome=outcome,
        drivers=drivers[:DRIVERS],
        grids=list(batched(grid, width, strict=False)),
        others=others,
        traits=[each[:COLUMNS_A_CARD] for each in traits],
    )


def _breakable(name: str) -> Markup:
    """A name that may wrap after its underscores and dots, and between its words."""
    return Markup("<wbr>").join(re.split(r"(?<=[_./])(?=\D)|(?<=[a-z])(?=[A-Z])", name))


@cache
def _template() -> Template:
    environment = Environment(
        loader=PackageLoader("clustune.report", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=figures.percent, counted=figures.counted, name=_breakable)
    environment.globals.update(shade=figures.shade, beside_all=figures.beside_all)
    return environment.get_template("report.html")
