"""Files in, typed columns out; export."""

from clustune.tables.formats import Source
from clustune.tables.giveaway import giveaway_notes
from clustune.tables.limits import Limits
from clustune.tables.stored import StoredTable
from clustune.tables.table import Table, read_columns, read_table

__all__ = [
    "Limits",
    "Source",
    "StoredTable",
    "Table",
    "giveaway_notes",
    "read_columns",
    "read_table",
]
