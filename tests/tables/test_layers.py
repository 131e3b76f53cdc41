"""After any run of changes, every version reads from its layers as the whole table does."""

import numpy as np
import pytest

from clustune.schemas.tables import ColumnOptions
from clustune.tables import StoredTable, read_table


def rows(rng, count):
    """Now and then a cell that widens its column, or needs keeping as it was written."""
    return [
        {
            "whole": int(rng.integers(9)) + 0.5 * (rng.random() < 0.01),
            "price": f"{rng.integers(99)}.{'50' if rng.random() < 0.01 else '5'}",
            "town": None if rng.random() < 0.1 else f"town {rng.integers(40)}",
            "day": f"2024-01-{rng.integers(10, 29)}",
        }
        for _ in range(count)
    ]


def changed(rng, table):
    if (draw := rng.random()) < 0.7:
        return table.appended(rows(rng, rng.integers(1, 30)))
    if draw < 0.95:
        name, kind = rng.choice(["whole", "price"]), rng.choice(["number", "category"])
        return table.retyped({str(name): ColumnOptions(kind=str(kind))})
    return table.replaced([{"town": row["town"], "other": 1} | row for row in rows(rng, 50)])


class Shelf:
    """Stores each table over the one before."""

    def __init__(self):
        self.chunks, self.layers, self.last = {}, [], None

    def store(self, table, chunk_rows):
        table.info = table.info.model_copy(update={"chunk_rows": chunk_rows})
        self.layers, packed = table.packed(holder := str(len(self.chunks)), self.last)
        self.chunks[holder] = list(packed)
        stored = StoredTable(table.info, self.layers, lambda holder, at: self.chunks[holder][at])
        self.last = stored.load()
        return stored


@pytest.mark.parametrize("seed", range(5))
def test_layers_read_as_the_whole_table(seed):
    rng, shelf = np.random.default_rng(seed), Shelf()
    table = read_table(rows(rng, 60))
    for _ in range(25):
        stored, whole = shelf.store(table, int(rng.integers(7, 50))), table.rows()
        picked = rng.integers(len(whole), size=9)
        assert stored.rows() == stored.load().rows() == whole
        assert stored.rows_at(picked) == [whole[at] for at in picked]
        assert stored.load(["town"]).rows() == [{"town": row["town"]} for row in whole]
        assert sum(len(batch[0].values) for batch in stored.batches()) == len(whole)
        if "other" in whole[0]:
            break
        table = changed(rng, stored.load())


def test_many_appends_make_few_layers():
    shelf, table = Shelf(), read_table([{"x": at} for at in range(100)])
    for at in range(64):
        shelf.store(table, 1000)
        assert len(shelf.layers) <= 7
        assert len(shelf.layers) > 1 or not at
        table = table.appended([{"x": at}])
