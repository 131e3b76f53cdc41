"""Tables of the UCI Machine Learning Repository, in ARFF form, through the product's reader."""

from pathlib import Path

from clustune.engine.base.columns import CategoryColumn, Column
from clustune.tables import Table, read_table

PAPER_TABLES = (
    *("autos", "breast.cancer", "breast.w", "credit.a", "diabetes", "credit.g", "glass"),
    *("heart.c", "heart.h", "heart.statlog", "ionosphere", "sonar", "vehicle", "vote"),
    *("vowel", "zoo"),
)


def path(folder: str | Path, name: str) -> Path:
    return Path(folder) / f"{name}.arff"


def label_name(folder: str | Path, name: str) -> str:
    return _class_column(read_table(path(folder, name)), name)


def load(folder: str | Path, name: str) -> tuple[list[Column], CategoryColumn]:
    """The feature columns that are used by default, and the classes."""
    table = read_table(path(folder, name))
    label = _class_column(table, name)
    return table.columns([used for used in table.used_names if used != label]), table.label(label)


def _class_column(table: Table, name: str) -> str:
    return table.info.columns[0 if name == "wine" else -1].name
