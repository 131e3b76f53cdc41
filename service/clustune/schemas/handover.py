"""What a clustering is handed over as: rules, SQL and a copy."""

from typing import Annotated, Literal

from pydantic import Field

from clustune.engine.base.rules import Rule
from clustune.schemas.common import Body, Count, Id, Name, Reply

DialectName = Literal[
    "sqlite", "duckdb", "postgres", "spark", "databricks", "snowflake", "bigquery"
]
SqlForm = Literal["exact", "rules"]

MOST_RULES = 256
Leaves = Annotated[int, Field(ge=2, le=MOST_RULES)]


class NamedRule(Rule):
    name: str
    """Its cluster's."""


class Rules(Reply):
    """A row goes to the first rule that it fits. The last has no condition."""

    clustering_id: str
    rules: list[NamedRule]
    agreement: float
    """The share of the held-out rows that the rules put in their own cluster."""
    held_out_rows: int
    is_exact: bool
    """Whether the clustering is made of these very rules."""
    without_rule: list[int]
    """The clusters that no rule gives. More `leaves` may give them one."""


class Adoption(Body):
    leaves: Leaves | None = None
    """As in the GET."""


class NewCopy(Body):
    dataset_id: Id
    dataset_version: Count | None = None
    """By default the latest."""
    name: Name | None = None
    """By default the original's."""
