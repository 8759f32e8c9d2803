"""Joined rows as a source for later stages. An error in one names the side that it came from."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from streamsort import _core
from streamsort._core import BadRow, Cause, JoinFault
from streamsort.base.errors import option, quoted
from streamsort.columns.column import Column, Name
from streamsort.engine.encoding import Batched
from streamsort.sources.bad_rows import SKIP_THEM, about_value
from streamsort.sources.joined_schema import Origin
from streamsort.sources.rows import Request
from streamsort.sources.scan import RowChunk, Scan, frames_of_batches
from streamsort.sources.schema import Schema
from streamsort.sources.side import Side


class JoinedRows(Scan):
    def __init__(
        self,
        schema: Schema,
        origin_of: Callable[[Name], Origin],
        left: Side,
        right: Side,
        only_filters: bool,
    ) -> None:
        super().__init__(left.table.skipped)
        self.schema = schema
        self._origin_of = origin_of
        self._left = left
        self._right = right
        self._only_filters = only_filters
        self._spare_cells = 0
        self._stand_ins: list[tuple[int, int]] = []

    def frames_from(self, join: Callable[[], Batched], request: Request, size: int) -> Batched:
        """`join` is called once the sides know which cells to carry."""
        encoder = self.encoder(self.watched(request))
        reader = _core.joined_reader(
            len(self._left.carried),
            None if self._only_filters else len(self._right.carried),
            self._spare_cells,
            request.keeps_bytes,
            self._stand_ins,
        )
        batches = (((block, block.records) for block in blocks) for blocks in join().batches())
        return frames_of_batches(batches, reader, encoder, size)

    def cells_of_names(self) -> list[int]:
        """It has the sides carry them. _native/join/joined_reader.h says how cells are laid out."""
        origins = list(map(self._origin_of, self.names))
        lefts = [self._left.carry(each.left) for each in origins]
        rights = [self._right.carry(each.right) for each in origins]
        left_width = len(self._left.carried)
        width = left_width + len(self._right.carried)
        cells: list[int | None] = []
        for origin, cell, right in zip(origins, lefts, rights, strict=True):
            if right is not None and not origin.is_on_left:
                cell = left_width + right
            elif cell is None and not origin.is_change:
                cell, self._spare_cells = width + self._spare_cells, self._spare_cells + 1
            if origin.is_on_left and cell is not None and right is not None:
                self._stand_ins.append((cell, left_width + right))
            cells.append(cell)
        change = width + self._spare_cells
        return [change if cell is None else cell for cell in cells]

    def place(self, chunk: RowChunk, offset: int, column: Column | None) -> str:
        width = len(self._left.carried)
        left, right = _core.arrivals_in(chunk.data[offset:], width, not self._only_filters)
        is_on_left = column is None or self._origin_of(column.name).is_on_left
        if left and (is_on_left or not right):
            return self._left.table.place_of(left)
        return self._right.table.place_of(right)

    def describe(self, bad: BadRow, columns: Sequence[Column], chunk: RowChunk, start: int) -> str:
        column = None if bad.column is None else columns[bad.column]
        place = self.place(chunk, start + bad.offset, column)
        title = column and self.schema.title_of(column.name)
        return about_value(place, bad, column, title or "", self.schema.notation)

    def explain(self, bad: BadRow, columns: Sequence[Column], chunk: RowChunk, start: int) -> str:
        if bad.cause is Cause.BAD_KEY:
            return self._explain_keys(*_core.fault_in(chunk.data[start + bad.offset :]))
        return f"{self.describe(bad, columns, chunk, start)}; {SKIP_THEM}"

    def _explain_keys(
        self, fault: JoinFault, index: int, rows: Sequence[tuple[bool, int, bytes]]
    ) -> str:
        (place, spelling), (other_place, other_spelling) = (
            ((self._right if is_right else self._left).table.place_of(arrival), text)
            for is_right, arrival, text in rows
        )
        if fault is JoinFault.REPEAT:
            return (
                f"{other_place}: this row has the key of {place}, and a diff needs each key once; "
                f"add a column to {option('on')} that tells them apart"
            )
        name = self._left.keys[index].name
        as_text = quoted(f"{name.spelling()}:s")
        subject = f"{place}: {quoted(spelling)} in column {quoted(name.text)}"
        if fault is JoinFault.MARKER:
            return (
                f"{subject} would match {other_place}, but may be a missing value; say "
                f"{option('missing', spelling.strip())} if it is missing, or else write {as_text}"
            )
        mark = self.schema.notation.decimal_mark
        is_time = _core.likeness_of(spelling, mark) is _core.Likeness.TIME
        by_value = f"time({name.spelling()})" if is_time else f"{name.spelling()}:n"
        return (
            f"{subject} is spelt {quoted(other_spelling)} in {other_place}; write "
            f"{quoted(by_value)} to match by value, or {as_text} to match by text"
        )
