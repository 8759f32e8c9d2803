"""A stream of bytes as chunks of whole records, and chunks as blocks."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from streamsort._core import MAX_RECORD, BadRecord, Block, Bytes, Cause, Encoder, LineEnds
from streamsort.base.errors import RecordError, quoted
from streamsort.base.hints import NamedTuple, TypeAlias
from streamsort.records.formats import RecordFormat

ReadInto: TypeAlias = Callable[[memoryview], int]

BOM = b"\xef\xbb\xbf"


class Chunk(NamedTuple):
    data: memoryview
    format: RecordFormat
    source: str
    records: int
    records_before: int = 0
    bytes_before: int = 0

    def number(self, offset: int) -> int:
        """Of the record at `offset`, counting the source's first as 1."""
        return self.records_before + self.format.native().measure(self.data[:offset])[1] + 1

    def place(self, offset: int) -> str:
        if self.format.is_text:
            return f"{self.source}:{self.number(offset)}"
        return f"{self.source}: byte offset {self.bytes_before + offset}"

    def after(self, offset: int) -> Chunk:
        before = self.number(offset) - 1
        return self._replace(
            data=self.data[offset:],
            records=self.records - (before - self.records_before),
            records_before=before,
            bytes_before=self.bytes_before + offset,
        )

    def explain(self, error: BadRecord, start: int = 0) -> RecordError:
        message, cause, text, offset = error.args
        if cause is Cause.NO_VALUE:
            separator, fields = quoted(self.format.separator), self.format.key_fields
            message = (
                f"{quoted(text)} has no value after {separator}; name the separator with -t"
                if fields == 1
                else f"{quoted(text)} has no value after {fields} key fields that end in "
                f"{separator}; name the separator with -t, or lower --key-fields"
            )
        elif cause is Cause.NOT_A_NUMBER:
            message = f"the value {quoted(text)} {message}"
            if self.format.is_text:
                message += _advice(text.strip(), self.format, self.number(start + offset) == 1)
        failure = RecordError(f"{self.place(start + offset)}: {message}")
        failure.position = self.bytes_before + start + offset
        return failure


def _advice(value: bytes, format: RecordFormat, on_first_line: bool) -> str:
    """The likely reason that a value is not a number."""
    if b"\r" in value:
        return "; if lines end in CR alone, pipe the file through tr '\\r' '\\n'"
    if b"\0" in value:
        return "; if the file is UTF-16, convert it with iconv"
    reasons = {
        "if the key has more fields, say so with --key-fields": format.separator in value,
        "quotes are not removed": value.startswith(b'"'),
        "a number has no commas": b"," in value and b"," not in format.separator,
        "if this line is a header, add --header": on_first_line,
    }
    return "".join(f"; {reason}" for reason, applies in reasons.items() if applies)


def read_chunks(
    read_into: ReadInto, format: RecordFormat, source: str, size: int, drop_bom: bool = False
) -> Iterator[Chunk]:
    """Yield records as soon as they are whole. The last line gets a terminator if it lacks one."""
    measure = format.native().measure
    buffer = memoryview(b"")
    start = end = records = offset = next_look = 0
    ended = False
    while not ended:
        pending = end - start
        # A buffer that a chunk has gone out in is never written again.
        if start or (len(buffer) - end <= size // 4 and len(buffer) <= MAX_RECORD):
            grown = 2 << pending.bit_length() if pending > size // 2 else 0  # free until touched
            larger = memoryview(Bytes(min(max(size, grown) + size // 2, MAX_RECORD + 2)))
            larger[:pending] = buffer[start:end]
            buffer, start, end = larger, 0, pending
        count = read_into(buffer[end : end + size])
        end += count
        if not count:
            ended = True
            if start == end or (drop_bom and not offset and buffer[start:end] == BOM):
                return
            if format.is_text and buffer[end - 1] != format.terminator[0]:
                buffer[end] = format.terminator[0]
                end += 1
        elif end - start < next_look:
            continue
        chunk = Chunk(buffer[start:end], format, source, 0, records, offset)
        try:
            # A final CR may yet turn out to be half of a CRLF.
            undecided = format.line_ends is LineEnds.ANY and chunk.data[-1] == ord("\r")
            whole, found = measure(chunk.data[:-1] if undecided else chunk.data)
        except BadRecord as error:
            raise chunk.explain(error) from None
        if whole:
            skip = len(BOM) if drop_bom and not offset and chunk.data[:3] == BOM else 0
            yield Chunk(chunk.data[skip:whole], format, source, found, records, offset + skip)
        start, records, offset = start + whole, records + found, offset + whole
        pending = end - start
        if pending > MAX_RECORD:
            raise RecordError(f"{chunk.place(whole)}: the record is past the limit of 1 GiB")
        if ended and pending:
            raise RecordError(f"{chunk.place(whole)}: the input ends in the middle of a record")
        del chunk
        # Looking for the end of a huge record after every read would take quadratic time.
        next_look = min(pending + pending // 8, MAX_RECORD + 1) if pending > size else 0


def encode(chunk: Chunk, encoder: Encoder, block_size: int) -> Iterator[Block]:
    start = 0
    while start < len(chunk.data):
        try:
            block, used = encoder.encode(chunk.data[start:], block_size)
        except BadRecord as error:
            raise chunk.explain(error, start) from None
        start += used
        yield block


def encode_all(chunks: Iterable[Chunk], encoder: Encoder, block_size: int) -> Iterator[Block]:
    for chunk in chunks:
        yield from encode(chunk, encoder, block_size)


def converted(chunks: Iterable[Chunk], format: RecordFormat) -> Iterator[Chunk]:
    """The same keys and values in another format."""
    for chunk in chunks:
        if chunk.format != format:
            data = chunk.format.native().convert(chunk.data, format.native())
            chunk = chunk._replace(data=memoryview(data), format=format)
        yield chunk


def pairs_of(chunks: Iterable[Chunk]) -> Iterator[tuple[bytes, bytes]]:
    for chunk in chunks:
        yield from zip(*chunk.format.native().split(chunk.data), strict=True)


def from_pairs(
    pairs: Iterable[tuple[bytes, bytes]], format: RecordFormat, source: str, size: int = 1 << 18
) -> Iterator[Chunk]:
    batch, weight = [], 0
    for pair in chain(pairs, [None]):
        if pair:
            batch.append(pair)
            weight += len(pair[0]) + len(pair[1]) + 64
        if batch and (weight >= size or not pair):
            yield Chunk(memoryview(format.native().join(batch)), format, source, len(batch))
            batch, weight = [], 0


def as_chunks(blocks: Iterable[Block], format: RecordFormat, source: str) -> Iterator[Chunk]:
    """The records of one stage, for another to encode in its own way."""
    records = offset = 0
    for block in blocks:
        data = memoryview(block.render())
        found = format.native().measure(data)[1]  # a glued frame holds several
        yield Chunk(data, format, source, found, records, offset)
        records, offset = records + found, offset + len(data)
