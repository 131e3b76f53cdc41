"""What differs between the engines beyond the spelling, which sqlglot takes care of."""

from dataclasses import dataclass
from functools import cache

import sqlglot
from sqlglot import exp

from clustune.schemas.handover import DialectName

_WITHOUT_NAN = "NULLIF(CAST(:x AS {0}), CAST('NaN' AS {0}))"


@dataclass(frozen=True)
class Dialect:
    """`number` and `seconds` are in the dialect itself, and read the column `:x`."""

    number: str
    """As a double, with NULL for NaN."""
    seconds: str
    """Since 1970. A time that has no zone is in UTC, whatever the connection's zone."""
    drops_columns: bool = True
    """Whether it has `* EXCEPT`. If not, a subquery for each row hides the working columns."""
    has_arrays: bool = True
    unreadable: str | None = None
    """For an engine that reads any text as some number: an expression that fails with `:x`."""
    expands: str | None = None
    """What the engine replaces before it parses a query, even within quotes."""


_SPARK = Dialect(
    number=_WITHOUT_NAN.format("DOUBLE"),
    seconds="CASE WHEN TYPEOF(:x) = 'timestamp' THEN UNIX_MICROS(CAST(:x AS TIMESTAMP_LTZ)) ELSE "
    "TIMESTAMPDIFF(MICROSECOND, CAST('1970-01-01' AS TIMESTAMP_NTZ), CAST(:x AS TIMESTAMP_NTZ)) "
    "END / 1e6",
    expands="${",
)

DIALECTS: frozendict[str, Dialect] = frozendict(
    sqlite=Dialect(
        number="CASE WHEN TYPEOF(:x) <> 'text' OR NOT TRIM(:x) GLOB '*[^0-9eE.+-]*' "
        "AND :x GLOB '*[0-9]*' THEN CAST(:x AS REAL) END",
        seconds="ROUND((JULIANDAY(:x) - 2440587.5) * 86400, 3)",
        drops_columns=False,
        has_arrays=False,
        unreadable="JSON_EXTRACT('{}', :x)",
    ),
    postgres=Dialect(
        number=_WITHOUT_NAN.format("DOUBLE PRECISION"),
        seconds="CAST(CASE WHEN CAST(PG_TYPEOF(:x) AS TEXT) = 'timestamp with time zone' "
        "THEN EXTRACT(EPOCH FROM CAST(:x AS TIMESTAMPTZ)) "
        "ELSE EXTRACT(EPOCH FROM CAST(:x AS TIMESTAMP)) END AS DOUBLE PRECISION)",
        drops_columns=False,
    ),
    duckdb=Dialect(
        number=_WITHOUT_NAN.format("DOUBLE"),
        seconds="CASE WHEN TYPEOF(:x) = 'TIMESTAMP WITH TIME ZONE' "
        "THEN EPOCH(CAST(:x AS TIMESTAMPTZ)) ELSE EPOCH(CAST(:x AS TIMESTAMP)) END",
    ),
    spark=_SPARK,
    databricks=_SPARK,
    snowflake=Dialect(
        number=_WITHOUT_NAN.format("DOUBLE"),
        seconds="DATE_PART(EPOCH_MICROSECOND, :x) / 1e6",
    ),
    bigquery=Dialect(
        number="IF(IS_NAN(CAST(:x AS FLOAT64)), NULL, CAST(:x AS FLOAT64))",
        seconds="UNIX_MICROS(CAST(:x AS TIMESTAMP)) / 1e6",
    ),
)


def filled(template: str, dialect: DialectName, value: exp.Expr) -> exp.Expr:
    return _parsed(template, dialect).transform(
        lambda part: value.copy() if isinstance(part, exp.Column) and part.name == "x" else part
    )


@cache
def _parsed(template: str, dialect: DialectName) -> exp.Expr:
    return sqlglot.parse_one(template.replace(":x", "x"), dialect)
