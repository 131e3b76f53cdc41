"""Lets a writer that wants a file feed a stream."""

import io
from typing import Any


class Outflow(io.RawIOBase):
    """A file that cannot seek, whose bytes are taken away as they come."""

    def __init__(self) -> None:
        self._parts: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        self._parts.append(bytes(content))
        return len(self._parts[-1])

    def drain(self) -> bytes:
        content, self._parts = b"".join(self._parts), []
        return content
