"""Files in, typed columns out; export."""

from clustune.tables.export import MEDIA_TYPES, export_records, export_rows
from clustune.tables.formats import Source
from clustune.tables.giveaway import giveaway_notes
from clustune.tables.limits import Limits
from clustune.tables.stored import StoredTable
from clustune.tables.table import Table, read_columns, read_table

__all__ = [
    "MEDIA_TYPES",
    "Limits",
    "Source",
    "StoredTable",
    "Table",
    "export_records",
    "export_rows",
    "giveaway_notes",
    "read_columns",
    "read_table",
]
