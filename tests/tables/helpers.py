import io

from clustune.schemas.tables import ReadOptions
from clustune.tables import read_table


def file(content):
    return io.BytesIO(content.encode() if isinstance(content, str) else content)


def read(content, name="table.csv", **options):
    return read_table(file(content), name, ReadOptions(**options))


def column_file(cells, name="x", delimiter="\t"):
    """A file with these cells in its second column."""
    rows = [f"{'ab'[row % 2]}{delimiter}{cell}" for row, cell in enumerate(cells)]
    return "\n".join([f"group{delimiter}{name}", *rows])


def values(table, name="x"):
    return [row[name] for row in table.rows()]


def info(table, name="x"):
    return next(column for column in table.info.columns if column.name == name)


def notes(table):
    return " ".join(table.info.notes)


def words(column):
    return [column.levels[code] if code >= 0 else None for code in column.codes]
