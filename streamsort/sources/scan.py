"""Where a request ends: chunks of rows become its frames, on every thread, in one native call."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import starmap

from streamsort._core import (
    BadRecord,
    BadRow,
    Block,
    Bytes,
    Findings,
    Likeness,
    RowEncoder,
    RowReader,
)
from streamsort.base.errors import RecordError
from streamsort.columns import verdicts
from streamsort.columns.column import Column, Condition, Name
from streamsort.columns.conditions import native_condition
from streamsort.columns.statistics import Position, Watch
from streamsort.engine.chunks import Chunk
from streamsort.engine.encoding import Batched, ChunkEncoder, encode
from streamsort.records.formats import RecordFormat
from streamsort.sources.rows import Request, Rows
from streamsort.sources.skipped import Skipped

# A row's arrival is the number of its input, and then its own number there in so many bits.
ROW_BITS = 36


class RowChunk(Chunk):
    """Its reader gives a cell for each of the names that were asked for."""

    def __init__(self, chunk: Chunk, reader: RowReader, position: Position) -> None:
        vars(self).update(vars(chunk))
        self.reader = reader
        self.position = position
        self.arrival = (position[0] << ROW_BITS) + chunk.records_before + 1  # of the first row

    def position_of(self, offset: int) -> Position:
        file_number, before = self.position
        return file_number, before + offset


class Scan(Rows):
    """A subclass makes the frames with `encoder`, and says what becomes of a bad row."""

    def __init__(self, skipped: Skipped | None = None) -> None:
        """With `skipped`, bad rows are left out, and counted there."""
        self.names: list[Name] = []  # of the cells that are read
        self.skipped = skipped
        self.number = skipped.new_source() if skipped else 0
        self._watches: list[Watch] = []

    def check(self) -> None:
        for watch in self._watches:
            watch.check()

    def watched(self, request: Request) -> Request:
        self._watches += self._on_guesses(request)
        return request.replace(watches=(*request.watches, *self._watches))

    def encoder(self, request: Request, is_noted: bool = True) -> ChunkEncoder:
        columns = _columns_of(request)
        self.names = list(dict.fromkeys([*self.names, *(column.name for column in columns)]))
        return _Encoder(self, request, is_noted)

    def cells_of_names(self) -> Iterable[int]:
        """Where its readers put each of the `names`."""
        return range(len(self.names))

    def note(self, findings: Findings, chunk: RowChunk, start: int) -> None:
        """Of the rows from the offset `start` on. No two threads call it at once."""

    def place(self, chunk: RowChunk, offset: int, column: Column | None) -> str:
        return chunk.place(offset)

    def describe(self, bad: BadRow, columns: Sequence[Column], chunk: RowChunk, start: int) -> str:
        raise NotImplementedError

    def explain(self, bad: BadRow, columns: Sequence[Column], chunk: RowChunk, start: int) -> str:
        """The error for a row that is not skipped."""
        return self.describe(bad, columns, chunk, start)

    def _on_guesses(self, request: Request) -> Iterator[Watch]:
        """What was guessed of a column must hold for all of it."""
        notation = self.schema.notation
        for subject, column in zip(_subjects_of(request), _columns_of(request), strict=True):
            if column.is_about_time and not notation.time_format:
                yield Watch(subject, partial(verdicts.require_unix_times, column))
            if column.skips_markers and column.takes_text and notation.missing is None:
                first = self.schema.first_values(column.name)
                has_words = first.count(Likeness.WORDS) > 0
                yield Watch(subject, partial(verdicts.require_plain_markers, column, has_words))


def frames_of_batches(
    batches: Iterable[Iterable[tuple[Bytes | Block, int]]],
    reader: RowReader,
    encoder: ChunkEncoder,
    block_size: int,
) -> Batched:
    """Of rows that a stage has made, each lot with its count. A batch counts as an input."""

    def encoded(number: int, batch: Iterable[tuple[Bytes | Block, int]]) -> Iterator[Block]:
        rows_before = bytes_before = 0
        for rows, count in batch:
            chunk = Chunk(memoryview(rows), RecordFormat(), "", count, rows_before)
            yield from encode(RowChunk(chunk, reader, (number, bytes_before)), encoder, block_size)
            rows_before += count
            bytes_before += len(rows)

    return Batched(starmap(encoded, enumerate(batches)))


def _subjects_of(request: Request) -> list[Column | Condition]:
    """In the order in which the core knows them."""
    others = (each.other for each in request.conditions if each.other)
    return [*request.keys, *request.tagged, *request.columns, *request.conditions, *others]


def _columns_of(request: Request) -> list[Column]:
    return [each.column if isinstance(each, Condition) else each for each in _subjects_of(request)]


class _Encoder(ChunkEncoder):
    def __init__(self, scan: Scan, request: Request, is_noted: bool) -> None:
        self._scan = scan
        self._is_noted = is_noted
        self._columns = _columns_of(request)
        self._lock = threading.Lock()
        subjects = _subjects_of(request)
        index_of = {subject: index for index, subject in reversed(list(enumerate(subjects)))}
        watched = list(dict.fromkeys(watch.subject for watch in request.watches))
        self._watches = [
            (watched.index(watch.subject), self._columns[index_of[watch.subject]], watch)
            for watch in request.watches
        ]
        cell_of = dict(zip(scan.names, scan.cells_of_names(), strict=True))
        notation = scan.schema.notation
        self._native = RowEncoder(
            [notation.native(column, cell_of[column.name]) for column in self._columns],
            len(request.keys),
            [native_condition(condition, notation) for condition in request.conditions],
            [index_of[subject] for subject in watched],
            request.aggregation,
            request.ranking.fields if request.ranking else None,
            request.is_unique,
            scan.skipped is not None,
            request.keeps_comments,
            request.writer,
            [index_of[column] for column in request.in_utf8],
            request.is_all_utf8,
            request.tag,
            request.side,
        )

    def pieces(self, chunk: Chunk, block_size: int) -> Iterator[tuple[Block, int]]:
        assert isinstance(chunk, RowChunk)
        start, arrival = 0, chunk.arrival
        while start < len(chunk.data):
            rest = chunk.data[start:]
            try:
                block, used, findings = self._native.encode(chunk.reader, rest, arrival, block_size)
            except BadRecord as error:
                problem, _, _, offset = error.args
                place = self._scan.place(chunk, start + offset, None)
                raise RecordError(f"{place}: {problem}") from None
            if self._is_noted:
                self._note(findings, chunk, start)
            yield block, start + used
            if bad := findings.fatal_row:
                raise RecordError(self._scan.explain(bad, self._columns, chunk, start))
            start += used
            arrival += findings.arrivals

    def _note(self, findings: Findings, chunk: RowChunk, start: int) -> None:
        scan = self._scan

        def place(column: Column, offset: int) -> str:
            return scan.place(chunk, start + offset, column)

        with self._lock:
            scan.note(findings, chunk, start)
            if scan.skipped and (bad := findings.first_bad_row):
                position = scan.number, chunk.position_of(start + bad.offset)
                describe = partial(scan.describe, bad, self._columns, chunk, start)
                scan.skipped.add(findings.bad_rows, position, describe)
            statistics = findings.statistics if self._watches else []
            for index, column, watch in self._watches:
                position_of_start = chunk.position_of(start)
                watch.statistics.add(statistics[index], position_of_start, partial(place, column))
