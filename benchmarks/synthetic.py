"""Seeded synthetic tables with a label, in every file format that Clustune reads.

    python -m benchmarks.synthetic FOLDER [--shapes 1k wide] [--formats csv parquet]

Each table has eight classes of falling size in the column `label`. Two columns in five follow the
class; the others are noise in units of their own, so that weights matter.
"""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
from pyarrow import csv, parquet

from clustune.tables.base.cells import RawColumn
from clustune.tables.write.export import as_given, export_rows

LABEL = "label"
CLASSES = 8
_BATCH_ROWS = 50_000


@dataclass(frozen=True)
class Shape:
    rows: int
    numbers: int
    categories: int = 0
    levels: int = 0
    """Of each category."""


SHAPES = {
    "1k": Shape(1_000, 20),
    "100k": Shape(100_000, 20),
    "1m": Shape(1_000_000, 20),
    "wide": Shape(2_000, 1_000),
    "levels": Shape(50_000, 2, categories=18, levels=500),
}


def table(shape: Shape, seed: int = 0) -> pa.Table:
    """The seed draws the rows. The classes are the same for all, so two seeds give two samples."""
    world, random = np.random.default_rng(0), np.random.default_rng([1, seed])
    shares = np.linspace(3, 1, CLASSES)
    classes = random.choice(CLASSES, shape.rows, p=shares / shares.sum())
    columns = {}
    for at in range(shape.numbers):
        means = world.normal(0, 1.5, CLASSES) * _follows_class(at)
        unit = 10 ** world.uniform(0, 2)
        columns[f"x{at}"] = (unit * random.normal(means[classes])).round(3)
    for at in range(shape.categories):
        # Levels fall off as words do, and each class has its own commonest ones.
        shifts = world.integers(shape.levels, size=CLASSES) * _follows_class(at)
        codes = (random.zipf(1.3, shape.rows) + shifts[classes]) % shape.levels
        columns[f"c{at}"] = pa.array(f"level_{level}" for level in range(shape.levels)).take(codes)
    columns[LABEL] = pa.array(f"class_{number}" for number in range(CLASSES)).take(classes)
    return pa.table(columns)


def _follows_class(at: int) -> bool:
    return at % 5 < 2


def _gzipped_csv(rows: pa.Table, path: Path) -> None:
    with pa.CompressedOutputStream(path, "gzip") as file:
        csv.write_csv(rows, file)


def _xlsx(rows: pa.Table, path: Path) -> None:
    parts = (rows.slice(start, _BATCH_ROWS) for start in range(0, len(rows), _BATCH_ROWS))
    batches = (
        [as_given(RawColumn(name, part[name])) for name in rows.column_names] for part in parts
    )
    with path.open("wb") as file:
        file.writelines(export_rows(batches, {}, "xlsx", len(rows)))


def _arff(rows: pa.Table, path: Path) -> None:
    lines = ["@relation synthetic"]
    for name, cells in zip(rows.column_names, rows.columns, strict=True):
        is_text = pa.types.is_string(cells.type)
        kind = f"{{{','.join(cells.unique().to_pylist())}}}" if is_text else "numeric"
        lines.append(f"@attribute {name} {kind}")
    with path.open("wb") as file:
        file.write("\n".join([*lines, "@data\n"]).encode())
        csv.write_csv(rows, file, csv.WriteOptions(include_header=False, quoting_style="none"))


_WRITERS: dict[str, Callable[[pa.Table, Path], object]] = {
    "csv": csv.write_csv,
    "csv.gz": _gzipped_csv,
    "tsv": lambda rows, path: csv.write_csv(rows, path, csv.WriteOptions(delimiter="\t")),
    "parquet": parquet.write_table,
    "xlsx": _xlsx,
    "json": lambda rows, path: rows.to_pandas().to_json(path, orient="records"),
    "jsonl": lambda rows, path: rows.to_pandas().to_json(path, orient="records", lines=True),
    "arff": _arff,
}
FORMATS = tuple(_WRITERS)


def file(folder: Path, shape: Shape, ending: str = "csv", seed: int = 0) -> Path:
    """The table as a file in `folder`, written unless it is there already."""
    size = f"{shape.rows}x{shape.numbers}+{shape.categories}x{shape.levels}"
    path = folder / f"synthetic-{size}-seed{seed}.{ending}"
    if not path.exists():
        folder.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}.part")
        _WRITERS[ending](table(shape, seed), draft)
        draft.replace(path)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=list(SHAPES))
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=["csv"])
    arguments = parser.parse_args()
    for name in arguments.shapes:
        for ending in arguments.formats:
            print(file(arguments.folder, SHAPES[name], ending))


if __name__ == "__main__":
    main()
