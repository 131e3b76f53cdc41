"""How large a table may be."""

from dataclasses import dataclass, replace
from typing import Self

from clustune.errors import TooLargeError

CELL_BYTES = 8
# Real tables pack by a factor of 3 to 50. Past the floor, a far higher one is refused.
_PACKING_FACTOR = 200
_PACKING_FLOOR = 256 * 2**20


@dataclass(frozen=True)
class Limits:
    rows: int = 10_000_000
    columns: int = 5_000
    unpacked_bytes: int = 4 * 2**30

    def for_file(self, size: int) -> Self:
        """These limits, with the room to unpack kept in proportion to a file's size."""
        room = max(_PACKING_FLOOR, _PACKING_FACTOR * size)
        return replace(self, unpacked_bytes=min(self.unpacked_bytes, room))

    def check_shape(self, rows: int, columns: int) -> None:
        if rows > self.rows:
            raise TooLargeError(
                f"The table has more than {self.rows:,} rows. Upload a sample, or raise the limit."
            )
        if columns > self.columns:
            raise TooLargeError(
                f"The table has more than {self.columns:,} columns. Leave some out, or raise "
                "the limit."
            )
        self.check_bytes(rows * columns * CELL_BYTES)

    def check_bytes(self, unpacked: int) -> None:
        if unpacked > self.unpacked_bytes:
            raise TooLargeError(
                f"The table unpacks to more than {self.unpacked_bytes:,} bytes, the limit for a "
                "file of this size. Upload fewer rows or columns, or upload it as plain CSV."
            )
