"""Printing. A result goes to standard output and everything else to standard error.

Any text may be a user's, so none is read as markup, and control characters are spelled out.
"""

import json
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, TextIO

lazy from rich.console import Console
lazy from rich.table import Table
lazy from rich.text import Text

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_UNBOUNDED = 100_000


def plain(text: object) -> str:
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], str(text))


class Screen:
    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def line(self, text: str = "") -> None:
        self._write(f"{plain(text)}\n")

    def lines(self, texts: Iterable[str], prefix: str = "") -> None:
        for text in texts:
            self.line(prefix + text)

    def table(
        self, headers: Sequence[str], rows: Iterable[Sequence[object]], whole: int = 1
    ) -> None:
        """In a terminal it is made to fit, except that the first `whole` columns never fold."""
        rows = list(rows)
        table = Table(box=None, pad_edge=False)
        for at, header in enumerate(headers):
            side: Literal["left", "right"] = (
                "right" if any(type(row[at]) in (int, float) for row in rows) else "left"
            )
            table.add_column(Text(plain(header)), justify=side, overflow="fold", no_wrap=at < whole)
        for row in rows:
            table.add_row(*(Text(plain(_spelled(cell))) for cell in row))
        console = Console(file=self._stream, width=None if self._stream.isatty() else _UNBOUNDED)
        with console.capture() as captured:
            console.print(table)
        self._write("".join(f"{line.rstrip()}\n" for line in captured.get().splitlines()))

    def _write(self, text: str) -> None:
        encoding = self._stream.encoding or "utf-8"
        self._stream.write(text.encode(encoding, "backslashreplace").decode(encoding))
        self._stream.flush()


def _spelled(cell: object) -> str:
    if type(cell) in (int, float):
        return f"{cell:,}" if type(cell) is int else f"{cell:.3f}"
    return "" if cell is None else str(cell)


def aside() -> Screen:
    return Screen(sys.stderr)


def report[Result](result: Result, as_json: bool, show: Callable[[Screen, Result], None]) -> None:
    if as_json:
        print_json(result)
    else:
        show(Screen(sys.stdout), result)


def print_json(result: object) -> None:
    """One document, in ASCII."""
    print(json.dumps(result, default=lambda reply: reply.model_dump(mode="json")), flush=True)
