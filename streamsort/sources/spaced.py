"""Fields between runs of blanks, as commands like ps and df write them."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Sequence

from streamsort import _core
from streamsort._core import RowReader
from streamsort.base.errors import RecordError, option, quoted
from streamsort.columns.column import Name
from streamsort.columns.names import find_field, listed, matching_fields
from streamsort.sources.dialects.sample import is_figure
from streamsort.sources.layout import Hints, Layout
from streamsort.sources.opening import Opening

_NAME = re.compile(rb"Mounted on\b|\S+")  # which POSIX has df write


class Spaced(Layout):
    format = "spaced"
    options = ("header", "no-header")
    column_names: Sequence[str]

    def __init__(self, opening: Opening, start: int, header: bytes, width: int) -> None:
        super().__init__(opening, start)
        self.header, self.rows_start = header, start + len(header)
        self.has_names = self.titles_results = bool(header)
        self.column_names = _words_of(header) or [str(number + 1) for number in range(width)]
        self._header_place = opening.place(start)

    @classmethod
    def in_file(cls, opening: Opening, hints: Hints, earlier: Layout | None) -> Layout:
        start = hints.start_in(opening)
        lines: dict[int, bytes] = {}
        for line in opening.lines(start, opening.end_of_sample(start)):
            lines |= {start: line} if line.strip() else {}
            start += len(line)
        first = next(iter(lines), start)
        names = [name for name in hints.names if not name.is_number]
        rows = [line.split() for line in lines.values()]
        if not names and hints.has_header is None and hints.skip is None:
            _require_plain_start(rows, hints.implies_header, opening.place(first))
        if names or (hints.implies_header if hints.has_header is None else hints.has_header):
            # Commands like top write other things above the header.
            headers = (at for at, line in lines.items() if _has_all(names, _words_of(line)))
            start = next(headers, first)
            layout = cls(opening, start, lines.get(start, b""), 0)
            layout._require_alignment(names, [line for at, line in lines.items() if at > start])
            return layout
        widths = Counter(map(len, rows))
        return cls(opening, first, b"", max(widths, key=widths.__getitem__, default=1))

    def reader(self, names: Sequence[Name]) -> RowReader:
        fields = list(map(self.field_of, names))
        named = (field for field, name in zip(fields, names, strict=True) if not name.is_optional)
        is_whole = self.has_names or any(name.is_optional for name in names)
        return _core.spaced_reader(
            self.terminator,
            [[field] for field in fields],
            width=len(self.column_names) if is_whole else 0,
            least_fields=max(named, default=0) + 1,
            last_takes_rest=self.has_names,
            is_w3c=False,
            header=self.header.strip() if len(self.column_names) > 1 else b"",
            extents=_extents_in(self.header) if b"  " in self.header.rstrip() else [],
        )

    def field_of(self, name: Name) -> int:
        if not self.has_names:
            return name.field()
        return find_field(name, self.column_names, self._header_place)

    def title_of(self, name: Name) -> str:
        return self.column_names[self.field_of(name)] if self.has_names else name.text

    def require_like(self, first: Layout, hints: Hints, keeps_bytes: bool) -> None:
        super().require_like(first, hints, keeps_bytes)
        goes_by_position = keeps_bytes or any(name.is_number for name in hints.names)
        if goes_by_position and self.has_names and self.column_names != first.column_names:
            raise self.cannot_mix(first, f"another header, {listed(self.column_names)},")

    def _require_alignment(self, names: Sequence[Name], rows: Sequence[bytes]) -> None:
        """A name like CONTAINER ID counts as two, and the fields after it would get wrong names."""
        spans = [found.span() for found in _NAME.finditer(self.header)]
        wanted = [self.field_of(name) for name in names] or range(len(spans))
        is_padded = bool(rows) and all(b"   " in line for line in (self.header, *rows))
        for field in wanted if is_padded else ():
            reader = self.reader([Name.of_field(field)])
            read = [(row, cells[0]) for row in rows if (cells := reader.cells_of(row))]
            if read and all(_is_misread(row, spans[field], cell) for row, cell in read):
                raise RecordError(
                    f"{self._header_place}: {quoted(self.column_names[field])} is word {field + 1} "
                    "of the header, but stands over another field, since a name or a value holds "
                    f"a blank or is missing; add {option('skip', 1)}, and number the columns"
                )


def _is_misread(row: bytes, name: tuple[int, int], cell: bytes) -> bool:
    """Whether a word that lines up with the name does not start its cell."""
    start, end = name
    words = re.finditer(rb"\S+", row)
    aligned = next((word[0] for word in words if word.start() == start or word.end() == end), None)
    value, _, after_gap = cell.partition(b"   ")
    return aligned is not None and (aligned not in value.split() or aligned in after_gap.split())


def _extents_in(header: bytes) -> list[tuple[int, int]]:
    """Of its names, in characters."""

    def column_at(offset: int) -> int:
        return len(header[:offset].decode(errors="replace"))

    return [(column_at(name.start()), column_at(name.end())) for name in _NAME.finditer(header)]


def _words_of(line: bytes) -> list[str]:
    return list(map(os.fsdecode, _NAME.findall(line)))


def _has_all(names: Sequence[Name], words: Sequence[str]) -> bool:
    return all(matching_fields(name, words) for name in names)


def _require_plain_start(rows: Sequence[Sequence[bytes]], implies_header: bool, place: str) -> None:
    header, no_header = option("header", True), option("no-header", True)
    if implies_header and rows and any(map(is_figure, rows[0])):
        raise RecordError(
            f"{place}: this line looks like a title or a row; if it is the header, add {header}, "
            f"and if not, {no_header}, or {option('skip')} to pass over a title"
        )
    if not implies_header and _starts_with_names(rows):
        raise RecordError(
            f"{place}: this line looks like a header; if it is, add {header}, and if it is a row, "
            f"{no_header}"
        )


def _starts_with_names(rows: Sequence[Sequence[bytes]]) -> bool:
    """Whether the first row has no figure, although a column has nothing else."""
    if len(rows) < 2 or any(map(is_figure, rows[0])):
        return False
    return any(all(map(is_figure, column)) for column in zip(*rows[1:], strict=False))


LAYOUT = Spaced
