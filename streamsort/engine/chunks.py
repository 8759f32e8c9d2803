"""Cutting a stream of bytes into chunks, each of which holds whole records.

Every record that comes before an error is delivered before the error is raised. Later stages do
the same, so the record blamed is the first bad one, wherever the chunks happen to end.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from streamsort._core import (
    LARGEST_ORDINARY_RECORD,
    MAX_RECORD,
    BadRecord,
    Block,
    Bytes,
    Cause,
    LineEnds,
    keep_memory_of_long_records,
)
from streamsort.base.errors import RecordError, StreamsortError, UnplacedError, option
from streamsort.records.formats import RecordFormat
from streamsort.system.descriptors import ReadInto, reader_of
from streamsort.system.reading import PAST_THE_LIMIT

BOM = b"\xef\xbb\xbf"
ENDS_IN_CR = "lines end in CR alone; pipe the file through tr '\\r' '\\n'"
_ON_QUOTING = (
    f"if quotes are data here, say {option('quotes', 'none')}, or if a backslash escapes them, "
    f"{option('quotes', 'backslash')}"
)
_BATCH_SIZE = 256 << 10
_ROOM_PAST_LIMIT = 4  # for the byte that passes it, or a line end
_COST_OF_A_PAIR = 64  # Python's, beyond its bytes


class Chunk:
    """Whole records, and enough about where they came from to name one in a message."""

    def __init__(
        self,
        data: memoryview,
        format: RecordFormat,
        source: str,
        records: int,
        records_before: int = 0,
        bytes_before: int = 0,
    ) -> None:
        self.data = data
        self.format = format
        self.source = source
        self.records = records
        self.records_before = records_before  # in an input of CSV, the lines
        self.bytes_before = bytes_before

    def part(self, start: int, end: int, format: RecordFormat) -> Chunk:
        """Some of its lines."""
        if end - start == len(self.data):
            records, before = self.records, self.records_before
        else:
            records, before = _numbers_taken(self.data[start:end], format), self.number(start) - 1
        return Chunk(self.data[start:end], format, self.source, records, before)

    def number(self, offset: int) -> int:
        """The number of the record at `offset`, counting the source's first as 1."""
        return self.records_before + _numbers_taken(self.data[:offset], self.format) + 1

    def place(self, offset: int) -> str:
        if self.format.is_text:
            return f"{self.source}:{self.number(offset)}"
        return f"{self.source}: byte offset {self.bytes_before + offset}"


def _numbers_taken(data: memoryview, format: RecordFormat) -> int:
    """Messages number records, but in CSV they number lines, as an editor does."""
    _, _, lines = format.replace(dialect=None).native().measure(data)
    return lines


def read_chunks(
    read_into: ReadInto, format: RecordFormat, source: str, size: int, drop_bom: bool = False
) -> Iterator[Chunk]:
    return ChunkReader(format, source, size, drop_bom).chunks(read_into)


class ChunkReader:
    """Holds the bytes that have been read and not yet delivered."""

    def __init__(self, format: RecordFormat, source: str, size: int, drop_bom: bool) -> None:
        self._format = format
        self._measure = format.native().measure
        self._source = source
        self._size = size
        self._drop_bom = drop_bom
        self._last_line_end = format.terminator
        self._buffer = memoryview(b"")
        self._start = self._end = 0
        self.lines = 0  # that have been delivered
        self._bytes_delivered = 0
        self._next_look = 0
        self._last_read = 0  # how many bytes it gave
        self._longest_lately = 0  # of the last chunk, if that was more than a read can give
        self._find_stop: Callable[[memoryview], int | None] | None = None
        self._has_stopped = False
        self.rest: ReadInto | None = None  # of the input, if reading stopped before its end

    def resume(
        self,
        lines: int,
        line_end: bytes,
        find_stop: Callable[[memoryview], int | None] | None = None,
    ) -> None:
        """The input starts after so many lines. `find_stop` finds a record not to be read yet."""
        self.lines, self._last_line_end, self._find_stop = lines, line_end, find_stop

    def chunks(self, read_into: ReadInto) -> Iterator[Chunk]:
        """Yield records as soon as they are whole. The last line gets an end if it lacks one."""
        ended = False
        while not (ended or self._has_stopped):
            try:
                ended = not self._read_more(read_into)
            except StreamsortError as error:
                yield from self._whole_records()
                if isinstance(error, UnplacedError):
                    raise self._bad_record(error.problem) from None
                raise
            if ended:
                yield from self._last_records()
            elif self._is_worth_a_look():
                yield from self._whole_records()
        if self._has_stopped:
            self.rest = reader_of([self._pending()], None if ended else read_into)

    def _read_more(self, read_into: ReadInto) -> int:
        # A buffer that a chunk has gone out in is never written again.
        is_nearly_full = len(self._buffer) - self._end <= self._size // 4
        if self._start or (is_nearly_full and len(self._buffer) <= MAX_RECORD):
            self._move_to_new_buffer()
        count = read_into(self._buffer[self._end : self._end + self._size])
        self._end += count
        self._last_read = count
        return count

    def _is_worth_a_look(self) -> bool:
        """Looking for the end of a huge record after every read would take quadratic time."""
        size = self._end - self._start
        if self._next_look and self._format.has_plain_lines and size <= MAX_RECORD:
            return self._measure(self._buffer[self._end - self._last_read : self._end])[0] > 0
        return size >= self._next_look

    def _whole_records(self) -> Iterator[Chunk]:
        self._skip_bom()
        data = self._pending()
        if self._format.line_ends is LineEnds.ANY and data and data[-1] == ord("\r"):
            data = data[:-1]  # it may yet turn out to be half of a CRLF
        if self._find_stop and (stop := self._find_stop(data)) is not None:
            data, self._has_stopped = data[:stop], True
        try:
            whole = self._measure(data)
        except BadRecord as error:
            message, cause, text, offset = error.args
            yield from self._deliver(*self._measure(data[:offset]))
            if cause is Cause.BAD_QUOTING:
                message = f"{message}; {_ON_QUOTING}"
            if cause is Cause.BAD_QUOTING and text.startswith(b"\r"):
                message = ENDS_IN_CR
            raise self._bad_record(message) from None
        yield from self._deliver(*whole)
        left = self._end - self._start
        if left > MAX_RECORD:
            raise self._bad_record(PAST_THE_LIMIT)
        self._next_look = min(left + left // 8, MAX_RECORD + 1) if left > self._size else 0

    def _last_records(self) -> Iterator[Chunk]:
        self._skip_bom()
        if not self._pending():
            return
        if self._format.is_text and self._buffer[self._end - 1] != self._format.terminator[0]:
            end = self._end + len(self._last_line_end)
            self._buffer[self._end : end] = self._last_line_end
            self._end = end
        yield from self._whole_records()
        if self._has_stopped:
            return
        if self._pending() and self._format.is_csv:
            raise self._bad_record(f"a quote is never closed; {_ON_QUOTING}")
        if self._pending():
            raise self._bad_record("the input ends in the middle of a record")

    def _pending(self) -> memoryview:
        return self._buffer[self._start : self._end]

    def _skip_bom(self) -> None:
        is_at_start = self._drop_bom and self._bytes_delivered == 0
        if is_at_start and bytes(self._pending()[: len(BOM)]) == BOM:
            self._start += len(BOM)
            self._bytes_delivered += len(BOM)

    def _deliver(self, size: int, records: int, lines: int) -> Iterator[Chunk]:
        if size:
            yield self._chunk(size, records)
            self._longest_lately = size if size > 2 * self._size else 0
            if size > self._size + 2 * LARGEST_ORDINARY_RECORD:
                keep_memory_of_long_records()
            self._start += size
            self._bytes_delivered += size
            self.lines += lines

    def _chunk(self, size: int, records: int) -> Chunk:
        before = self.lines, self._bytes_delivered
        return Chunk(self._pending()[:size], self._format, self._source, records, *before)

    def _bad_record(self, message: str) -> RecordError:
        """About the first record that has not been delivered."""
        return RecordError(f"{self._chunk(0, 0).place(0)}: {message}")

    def _move_to_new_buffer(self) -> None:
        pending = self._pending()
        # A long record's buffer grows by doubling. Pages cost nothing until they are touched.
        grown = 2 << len(pending).bit_length() if len(pending) > self._size // 2 else 0
        # One long record is a sign of another.
        expected = max(self._size, grown, self._longest_lately + self._size)
        capacity = min(expected + self._size // 2, MAX_RECORD + _ROOM_PAST_LIMIT)
        self._buffer = memoryview(Bytes(capacity))
        self._buffer[: len(pending)] = pending
        self._start, self._end = 0, len(pending)


def converted(chunks: Iterable[Chunk], format: RecordFormat) -> Iterator[Chunk]:
    """The same keys and values in another format."""
    for chunk in chunks:
        if chunk.format == format:
            yield chunk
        else:
            data = memoryview(chunk.format.native().convert(chunk.data, format.native()))
            before = chunk.records_before, chunk.bytes_before
            yield Chunk(data, format, chunk.source, chunk.records, *before)


def pairs_of(chunks: Iterable[Chunk]) -> Iterator[tuple[bytes, bytes]]:
    for chunk in chunks:
        keys, values = chunk.format.native().split(chunk.data)
        yield from zip(keys, values, strict=True)


def from_pairs(
    pairs: Iterable[tuple[bytes, bytes]], format: RecordFormat, source: str
) -> Iterator[Chunk]:
    for batch in batched(pairs):
        yield Chunk(memoryview(format.native().join(batch)), format, source, len(batch))


def batched(pairs: Iterable[tuple[bytes, bytes]]) -> Iterator[list[tuple[bytes, bytes]]]:
    """Enough pairs at a time to be worth a call to the core."""
    batch, weight = [], 0
    try:
        for pair in pairs:
            batch.append(pair)
            weight += len(pair[0]) + len(pair[1]) + _COST_OF_A_PAIR
            if weight >= _BATCH_SIZE:
                yield batch
                batch, weight = [], 0
    except StreamsortError:
        if batch:
            yield batch
        raise
    if batch:
        yield batch


def as_chunks(blocks: Iterable[Block], format: RecordFormat, source: str) -> Iterator[Chunk]:
    """The records of one stage, for another to encode in its own way."""
    records_before = bytes_before = 0
    for block in blocks:
        data = memoryview(block.render())
        _, records, _ = format.native().measure(data)  # a glued frame holds several
        yield Chunk(data, format, source, records, records_before, bytes_before)
        records_before += records
        bytes_before += len(data)
