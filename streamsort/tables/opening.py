"""The start of a table's file, held so that its lines can be looked at before its rows are read.

What a line holds never depends on how much happens to have been read.
"""

from __future__ import annotations

import re

from streamsort.base.errors import RecordError
from streamsort.base.sizes import KIB, MIB
from streamsort.pipeline.chunks import BOM
from streamsort.system.descriptors import ReadInto

_MOST_HELD = 8 * MIB
_READ_SIZE = 16 * KIB
_LONGEST_QUOTE = 64 * KIB  # past this, a quote in the first line is taken for a stray one
# Python's csv module ends lines in CR CR LF on Windows, unless it is told not to.
_ENDS_IN_LF = (b"\n", b"\r\n", b"\r\r\n")
_CR_OR_LF = re.compile(b"[\r\n]")


class Opening:
    """Places are byte offsets in the file."""

    def __init__(self, read_into: ReadInto, source: str) -> None:
        self.source = source
        self._read_into = read_into
        self._held = bytearray()
        self._has_ended = False
        self._hold(len(BOM))
        self.start = len(BOM) if self._held.startswith(BOM) else 0
        self.line_end = self._first_line_end()
        self.terminator = self.line_end[-1:]

    def line_at(self, start: int) -> bytes:
        """With its line end. It is empty at the end of the file, and cut short at the limit."""
        searched = start
        while (end := self._held.find(self.terminator, searched, _MOST_HELD)) < 0:
            searched = max(start, len(self._held))
            if searched >= _MOST_HELD or not self._hold(searched + 1):
                return bytes(self._held[start:_MOST_HELD])
        return bytes(self._held[start : end + 1])

    def lines_between(self, start: int, end: int) -> bytes:
        """Whole lines, of which the last gets a line end if the file gave it none."""
        if end >= _MOST_HELD:
            raise RecordError(
                f"{self.source}: the header and the lines before it are past the limit of 8 MiB"
            )
        lines = bytes(self._held[start:end])
        return lines if not lines or lines.endswith(self.terminator) else lines + self.line_end

    def lines_before(self, at: int) -> int:
        return self._held.count(self.terminator, 0, at)

    def place(self, at: int) -> str:
        return f"{self.source}:{self.lines_before(at) + 1}"

    def reader_from(self, start: int) -> ReadInto:
        """The rest of the file. After this, nothing can be looked at."""
        del self._held[:start]

        def read_into(buffer: memoryview) -> int:
            if not self._held:
                return 0 if self._has_ended else self._read_into(buffer)
            count = min(len(buffer), len(self._held))
            buffer[:count] = self._held[:count]
            del self._held[:count]
            return count

        return read_into

    def _hold(self, size: int) -> bool:
        """Read until so many bytes are held. False if the file is shorter."""
        while len(self._held) < size and not self._has_ended:
            buffer = memoryview(bytearray(_READ_SIZE))
            count = self._read_into(buffer)
            self._held += buffer[:count]
            self._has_ended = count == 0
        return len(self._held) >= size

    def _line_end_from(self, start: int, limit: int) -> tuple[int, bytes] | None:
        """The place of the next line end, and its bytes."""
        while not (found := _CR_OR_LF.search(self._held, start, limit)):
            start = max(start, len(self._held))
            if start >= limit or not self._hold(start + 1):
                return None
        at = found.start()
        for line_end in _ENDS_IN_LF:
            if self._hold(at + len(line_end)) and self._held.startswith(line_end, at):
                return at, line_end
        return at, b"\r"

    def _first_line_end(self) -> bytes:
        """The first that is outside quotes."""
        first = found = self._line_end_from(0, _MOST_HELD)
        quotes = start = 0
        while found:
            at, line_end = found
            quotes += self._held.count(b'"', start, at)
            if quotes % 2 == 0:
                return line_end
            start = at + len(line_end)
            found = self._line_end_from(start, _LONGEST_QUOTE)
        return first[1] if first else b"\n"
