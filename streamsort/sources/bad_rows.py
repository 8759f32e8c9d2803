"""The errors that a table's rows can cause. Each names the place, the cause and what to type."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from streamsort._core import BadRow, Cause, Findings
from streamsort.base.errors import UsageError, option, quoted
from streamsort.columns.column import Column, Name, Notation
from streamsort.columns.lookalikes import NAME_THE_PATTERN, as_text, looks_like_time, remedy
from streamsort.columns.names import listed
from streamsort.columns.statistics import Position
from streamsort.sources.layout import Layout
from streamsort.sources.scan import RowChunk

_NAME_THE_ENCODING = f"name the file's own encoding, as in {option('encoding', 'cp1252')}"
_ADVICE = {
    Cause.BAD_QUOTING: f"say whether {option('quotes')} is double, backslash or none",
    Cause.OTHER_SEPARATOR: f"if that is so, name the separator with {option('field-separator')}",
}


class BadRows:
    """Chunks come in any order, so wherever one row stands for many, it is the earliest."""

    def __init__(self, notation: Notation) -> None:
        self.skipped = 0
        self._notation = notation
        self._first_skipped: tuple[Position, str] | None = None
        # Where rows have columns of their own: the cells that some row had, and the first row's.
        self._present: set[int] = set()
        self._first_columns: tuple[Position, str] | None = None

    def note(
        self,
        findings: Findings,
        columns: Sequence[Column],
        chunk: RowChunk,
        start: int,
        layout: Layout,
    ) -> None:
        if bad := findings.first_bad_row:
            self.skipped += findings.bad_rows
            position = chunk.position_of(start + bad.offset)
            if self._first_skipped is None or position < self._first_skipped[0]:
                self._first_skipped = position, self._describe(bad, columns, chunk, start, layout)
        if layout.column_names is None and (offset := findings.first_good_row) is not None:
            present = findings.ever_present
            self._present.update(cell for cell, is_present in enumerate(present) if is_present)
            position, first = chunk.position_of(start + offset), self._first_columns
            if len(self._present) < len(present) and (first is None or position < first[0]):
                self._first_columns = position, _columns_at(chunk, start + offset, layout)

    def require_every_name(self, names: Sequence[Name]) -> None:
        absent = [name for cell, name in enumerate(names) if cell not in self._present]
        if absent and self._first_columns:
            _, columns = self._first_columns
            raise UsageError(f"no row has the column {quoted(absent[0].text)}; {columns}")

    @property
    def first_skipped(self) -> str | None:
        return self._first_skipped[1] if self._first_skipped else None

    def report(self) -> str:
        """Empty if none was skipped."""
        if self.skipped > 1:
            return f"skipped {self.skipped} bad rows; the first is {self.first_skipped}"
        return f"skipped 1 bad row: {self.first_skipped}" if self.skipped else ""

    def explain(
        self, bad: BadRow, columns: Sequence[Column], chunk: RowChunk, start: int, layout: Layout
    ) -> str:
        advice = f"to leave out such rows, add {option('skip-bad', True)}"
        if bad.column is None and _is_first(chunk, start + bad.offset):
            advice = layout.advice_on_first_row()
        description = self._describe(bad, columns, chunk, start, layout)
        return f"{description}; {_ADVICE.get(bad.cause, advice)}"

    def _describe(
        self, bad: BadRow, columns: Sequence[Column], chunk: RowChunk, start: int, layout: Layout
    ) -> str:
        place = chunk.place(start + bad.offset)
        if bad.column is None:
            subject = f"{quoted(bad.text)} " if bad.text else ""
            way = f"; {_NAME_THE_ENCODING}" if bad.cause is Cause.NOT_UTF8 else ""
            return f"{place}: {subject}{bad.message}{way}"
        column = columns[bad.column]
        name = layout.title_of(column.name) if column.name.is_optional else column.name.text
        parts = [f"{place}: {quoted(bad.text)} in column {quoted(name)} {bad.message}"]
        parts += self._remedies(bad, column, layout)
        if _is_first(chunk, start + bad.offset) and layout.dialect and not layout.header:
            parts.append(f"if this line is a header, add {option('header', True)}")
        return "; ".join(parts)

    def _remedies(self, bad: BadRow, column: Column, layout: Layout) -> Iterator[str]:
        notation = self._notation
        if bad.cause is Cause.NOT_UTF8:
            yield _NAME_THE_ENCODING
        elif bad.cause is Cause.NOT_A_TIME:
            pattern = notation.time_format
            yield f"{option('time-format')} is {quoted(pattern)}" if pattern else NAME_THE_PATTERN
            if column.is_implied:
                yield f"to compare text, write {as_text(column)}"
        elif not looks_like_time(notation, bad.text) and (
            way := remedy(notation, column, bad.text)
        ):
            yield way


def _is_first(chunk: RowChunk, offset: int) -> bool:
    return chunk.position_of(offset)[1] == 0


def _columns_at(chunk: RowChunk, offset: int, layout: Layout) -> str:
    size = chunk.format.native().size_of_first(chunk.data[offset:])
    names = layout.names_in(bytes(chunk.data[offset : offset + size]))
    return f"the columns at {chunk.place(offset)} are {listed(names) or 'none'}"
