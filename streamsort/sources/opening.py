"""The start of a file, held so that its lines can be looked at before its rows are read.

What a line holds never depends on how much happens to have been read.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from streamsort._core import LONGEST_WITH_LINE_ENDS, BadRecord, Shape, Tokenizer
from streamsort.base.errors import RecordError
from streamsort.base.sizes import KIB, MIB
from streamsort.engine.chunks import BOM
from streamsort.records.dialect import USUAL_SEPARATORS, Dialect
from streamsort.system.descriptors import ReadInto, reader_of

SAMPLE_LINES = 100
SAMPLE_SIZE = 256 * KIB
_MOST_ABOVE_ROWS = 8 * MIB
_LONGEST_ROW = LONGEST_WITH_LINE_ENDS + SAMPLE_SIZE
_READ_SIZE = 16 * KIB
# Python's csv module ends lines in CR CR LF on Windows, unless it is told not to.
_LINE_END = re.compile(b"\r{0,2}\n|\r")
_LONGEST_LINE_END = 3


class Opening:
    """Places are byte offsets. Once the file has ended, its last line has a line end."""

    def __init__(
        self, read_into: ReadInto, source: str, line_end: bytes = b"", lines_before: int = 0
    ) -> None:
        """Unless `line_end` is given, the file shows it. `lines_before` have been read already."""
        self.source = source
        self.has_ended = False
        self._read_into = read_into
        self._lines_before = lines_before
        self._held = bytearray()
        self.line_end = self.terminator = b""
        self.start = 0
        self._hold(len(BOM))
        self.start = len(BOM) if lines_before == 0 and self._held.startswith(BOM) else 0
        self.line_end = line_end or self.first_line_end()
        self.terminator = self.line_end[-1:]
        self._end_last_line()

    def __len__(self) -> int:
        return len(self._held)

    def between(self, start: int, end: int) -> bytes:
        self._hold(end)
        return bytes(self._held[start:end])

    def find(self, pattern: re.Pattern[bytes], start: int, size: int = 1) -> int:
        """Where a pattern that looks at `size` bytes next matches, or else the end of the file."""
        while True:
            found = pattern.search(self._held, start)
            if found and (found.start() + size <= len(self._held) or self.has_ended):
                return found.start()
            start = max(start, len(self._held) - size)
            self.require_within_limit(start)
            if not self._hold(len(self._held) + 1) and not found:
                return len(self._held)

    def start_of_line(self, at: int) -> int:
        return max(self.start, self._held.rfind(self.terminator, 0, at) + 1)

    def end_of_line(self, start: int) -> int:
        """Past its line end. A huge line is cut short, and the end of the file is its own."""
        searched, limit = start, start + _LONGEST_ROW
        while (end := self._held.find(self.terminator, searched, limit)) < 0:
            searched = max(start, len(self._held))
            if searched >= limit or not self._hold(searched + 1):
                return min(searched, limit)
        return end + 1

    def line_at(self, start: int) -> bytes:
        return self.between(start, self.end_of_line(start))

    def after_lines(self, start: int, count: int) -> int:
        for _ in range(count):
            if (end := self.end_of_line(start)) == start:
                break
            start = self.require_within_limit(end)
        return start

    def end_of_sample(self, start: int) -> int:
        """The fixed amount from which any guess is made."""
        end = start
        for _ in range(SAMPLE_LINES):
            if end >= start + SAMPLE_SIZE:
                break
            end = self.end_of_line(end)
        return end

    def shape_at(self, start: int, tokenizer: Tokenizer) -> Shape | None:
        """None if the row's quoting is broken, or the row is huge."""
        while True:
            try:
                shape = tokenizer.shape_of_first(self.view(start, start + _LONGEST_ROW))
            except BadRecord:
                return None
            looked_at = len(self._held) - start
            if shape or looked_at >= _LONGEST_ROW or self.has_ended:
                return shape
            # Looking again after every read would take quadratic time.
            self._hold(len(self._held) + 1 + (looked_at // 8 if looked_at > SAMPLE_SIZE else 0))

    def view(self, start: int, end: int) -> memoryview:
        """Of what is held. It must be gone before more is looked at."""
        return memoryview(self._held)[start:end]

    def require_within_limit(self, rows_start: int) -> int:
        if rows_start >= _MOST_ABOVE_ROWS:
            raise RecordError(
                f"{self.source}: the header and the lines before it are past the limit of 8 MiB"
            )
        return rows_start

    def lines_before(self, at: int) -> int:
        return self._lines_before + self._held.count(self.terminator, 0, at)

    def place(self, at: int) -> str:
        return f"{self.source}:{self.lines_before(at) + 1}"

    def pieces(self, start: int, end: int | None = None) -> Iterator[bytes]:
        """Copies, which leave the file to be read again."""
        while start != end and self._hold(start + 1):
            stop = min(start + _READ_SIZE, len(self._held) if end is None else end)
            yield self.between(start, stop)
            start = stop

    def lines(self, start: int, end: int) -> Iterator[bytes]:
        while start < end:
            yield (line := self.line_at(start))
            start += len(line)

    def reader_from(self, start: int) -> ReadInto:
        """The rest of the file. After this, nothing can be looked at."""
        del self._held[:start]

        def read_into(buffer: memoryview) -> int:
            if not self._held:
                return 0 if self.has_ended else self._read_into(buffer)
            count = min(len(buffer), len(self._held))
            buffer[:count] = self._held[:count]
            del self._held[:count]
            return count

        return read_into

    def _hold(self, size: int) -> bool:
        """Read until so many bytes are held. False if the file is shorter."""
        while len(self._held) < size and not self.has_ended:
            buffer = memoryview(bytearray(_READ_SIZE))
            count = self._read_into(buffer)
            self._held += buffer[:count]
            self.has_ended = count == 0
            self._end_last_line()
        return len(self._held) >= size

    def _end_last_line(self) -> None:
        is_unended = not self._held.endswith(self.terminator) and len(self._held) > self.start
        if self.has_ended and is_unended:
            self._held += self.line_end

    def first_line_end(self) -> bytes:
        """The first that is outside quotes, if one comes soon."""
        first, start = b"", self.start
        for _ in range(SAMPLE_LINES):
            if not (found := self._line_end_from(start)):
                break
            start, line_end = found
            first = first or line_end
            dialect = Dialect(b"".join(USUAL_SEPARATORS), line_end[-1:])
            try:
                if dialect.tokenizer().shape_of_first(self.view(self.start, start)):
                    return line_end
            except BadRecord:
                break
        return first or b"\n"

    def _line_end_from(self, start: int) -> tuple[int, bytes] | None:
        """Where the next line end ends, and its bytes."""
        while not (found := _LINE_END.search(self._held, start, _LONGEST_ROW)):
            start = max(start, len(self._held))
            if start >= _LONGEST_ROW or not self._hold(start + 1):
                return None
        if found[0] == b"\r":  # it may be the start of a longer one
            self._hold(found.start() + _LONGEST_LINE_END)
            found = _LINE_END.search(self._held, found.start()) or found
        return found.end(), bytes(found[0])


class Joined(Opening):
    """The starts of several small files as `cat` would give them, to make the same guess from."""

    def __init__(self, first: Opening, later: Iterable[tuple[Opening, int]]) -> None:
        """Each later file comes with the offset from which it is wanted."""
        self._parts = [(0, first, 0)]

        def pieces() -> Iterator[bytes]:
            yield from first.pieces(0)
            for opening, start in later:
                joint, before, start_before = self._parts[-1]
                self._parts.append((joint + len(before) - start_before, opening, start))
                yield from opening.pieces(start)

        super().__init__(reader_of(pieces()), first.source, first.line_end)

    def place(self, at: int) -> str:
        joint, opening, start = next(part for part in reversed(self._parts) if part[0] <= at)
        return opening.place(start + at - joint)
