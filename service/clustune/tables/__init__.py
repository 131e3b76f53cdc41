"""Files in, typed columns out; export."""

from clustune.tables.base.limits import Limits
from clustune.tables.read.formats import Source
from clustune.tables.stored import StoredTable
from clustune.tables.table import Table, read_columns, read_table
from clustune.tables.typing.label_leaks import label_leak_notes
from clustune.tables.write.export import MEDIA_TYPES, export_records, export_rows

__all__ = [
    "MEDIA_TYPES",
    "Limits",
    "Source",
    "StoredTable",
    "Table",
    "export_records",
    "export_rows",
    "label_leak_notes",
    "read_columns",
    "read_table",
]
