"""Records that are not lines: those that end in several bytes, and those that lie between tags.

Each is given as its offset, its text, and the number of bytes that it takes up.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from streamsort._core import MAX_RECORD
from streamsort.base.errors import RecordError, quoted
from streamsort.engine.chunks import BOM


def unambiguous(delimiter: bytes) -> bytes:
    """A pattern for a delimiter that ends a record whatever came before it.

    In `a|||b`, only reading from the start shows that the second `||` does not.
    """
    shifts = range(1, len(delimiter))
    overlaps = [delimiter[:shift] for shift in shifts if delimiter.startswith(delimiter[shift:])]
    return b"".join(b"(?<!%b)" % re.escape(start) for start in overlaps) + re.escape(delimiter)


def delimited(
    pieces: Iterable[memoryview], delimiter: bytes, offset: int, path: str
) -> Iterator[tuple[int, bytes, int]]:
    text = _Text(pieces, offset, path)
    if offset == 0 and text.read(len(BOM)) == BOM:
        text.take(len(BOM))
    while (end := text.find(delimiter)) >= 0:
        size = end + len(delimiter)
        yield offset, text.take(size)[:end], size
        offset = text.offset
    if last := text.take(MAX_RECORD):
        yield offset, last, len(last)


def tagged(
    pieces: Iterable[memoryview], begin: bytes, end: bytes, path: str
) -> Iterator[tuple[int, bytes, int]]:
    text = _Text(pieces, 0, path)
    while text.skip_to(begin):
        found = text.find(end, len(begin))
        if found < 0:
            raise text.error(f"the record that starts with {quoted(begin)} has no {quoted(end)}")
        size = found + len(end)
        yield text.offset, text.take(size), size


class _Text:
    """What is left of a stream, read only as far as a search needs."""

    def __init__(self, pieces: Iterable[memoryview], offset: int, path: str) -> None:
        self.offset = offset
        self._pieces, self._path = iter(pieces), path
        self._held = bytearray()

    def read(self, size: int) -> bytes:
        """The start, which stays."""
        while len(self._held) < size and self._read_more():
            pass
        return bytes(self._held[:size])

    def find(self, mark: bytes, start: int = 0) -> int:
        while (found := self._held.find(mark, start)) < 0:
            start = max(start, len(self._held) - len(mark) + 1)
            if len(self._held) > MAX_RECORD:
                raise self.error("the record is past the limit of 1 GiB")
            if not self._read_more():
                break
        return found

    def skip_to(self, mark: bytes) -> bool:
        while (found := self._held.find(mark)) < 0:
            self.take(max(0, len(self._held) - len(mark)))
            if not self._read_more():
                return False
        self.take(found)
        return True

    def take(self, size: int) -> bytes:
        """No more than has been read."""
        taken = bytes(self._held[:size])
        del self._held[:size]
        self.offset += len(taken)
        return taken

    def error(self, message: str) -> RecordError:
        return RecordError(f"{self._path}: byte offset {self.offset}: {message}")

    def _read_more(self) -> bool:
        piece = next(self._pieces, b"")
        self._held += piece
        return len(piece) > 0
