"""Reading a split as the records that a mapper is given.

However a file is split and read, each of its lines is given once and whole. A file may grow
meanwhile: the job reads the lines that had begun when it was planned. Any other change is an
error, raised before a byte of the changed file is passed on.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from streamsort._core import LineEnds
from streamsort.base.errors import quoted, reporting
from streamsort.hadoop import java
from streamsort.pipeline.chunks import Chunk, from_pairs, read_chunks
from streamsort.records import typedbytes
from streamsort.records.formats import RecordFormat
from streamsort.runner.splits import Split
from streamsort.runner.task import PAIRS
from streamsort.system.compression import is_compressed
from streamsort.system.reading import open_input
from streamsort.system.snapshots import InputChanged, Snapshot

CHUNK_SIZE = 256 << 10
SEARCH_SIZE = 64 << 10  # read at a time in search of a line's end


@contextmanager
def open_unchanged(file: Snapshot, start: int = 0) -> Iterator[Callable[[memoryview], int]]:
    """Like `open_input`, but a read fails unless the file still holds what it held."""
    with open_input(file.path, start) as read_into, _open_descriptor(file) as descriptor:

        def read_and_check(buffer: memoryview) -> int:
            count = read_into(buffer)
            file.require_intact(descriptor)
            return count

        yield read_and_check


@contextmanager
def _open_descriptor(file: Snapshot) -> Iterator[int]:
    with reporting(f"read {quoted(file.path)}"):
        descriptor = os.open(file.path, os.O_RDONLY)
    try:
        file.require_intact(descriptor)
        yield descriptor
    finally:
        os.close(descriptor)


class _Spelling(NamedTuple):
    """How a line's offset and its text are written for one kind of mapper."""

    offset: Callable[[int], bytes]
    text: Callable[[bytes], bytes]


_SPELLINGS = {
    "text": _Spelling(offset=lambda offset: b"%d" % offset, text=bytes),
    "rawbytes": _Spelling(offset=lambda offset: offset.to_bytes(8), text=java.serialized_text),
    "typedbytes": _Spelling(
        offset=lambda offset: bytes([typedbytes.Code.LONG]) + offset.to_bytes(8),
        text=lambda text: typedbytes.encode(java.decode(text)),
    ),
}


class InputFormat(NamedTuple):
    """If `lines` has a separator, it cuts each line into a key and a value. Otherwise the line
    is the value, and its offset is the key."""

    lines: RecordFormat
    mapper_reads: str  # the name of a format
    ignore_key: bool  # values then come as keys, for a mapper that is given keys alone
    line_limit: int | None = None

    def read(self, split: Split, report: Callable[[float], None]) -> Iterator[Chunk]:
        """`report` is told what fraction of the split has been read."""
        reader = _SplitReader(split, self.lines, report)
        if self._takes_lines_as_they_are():
            return reader.chunks()
        return from_pairs(self._pairs(reader), PAIRS, split.path)

    def _takes_lines_as_they_are(self) -> bool:
        """Whether no work has to be done for each line in Python."""
        if self.mapper_reads != "text" or self.line_limit is not None:
            return False
        return not self.ignore_key if self.lines.separator else self.ignore_key

    def _pairs(self, reader: _SplitReader) -> Iterator[tuple[bytes, bytes]]:
        spelling = _SPELLINGS[self.mapper_reads]
        for offset, line in reader.lines(self.line_limit):
            if self.lines.separator:
                key, _, value = line.partition(self.lines.separator)
                key = spelling.text(key)
            else:
                key, value = spelling.offset(offset), line
            yield (value, b"") if self.ignore_key else (key, spelling.text(value))


class _SplitReader:
    def __init__(self, split: Split, format: RecordFormat, report: Callable[[float], None]) -> None:
        self._file, self._format, self._report = split.file, format, report
        is_exact = format.line_ends is LineEnds.EXACT
        self._line_end = re.compile(re.escape(format.terminator) if is_exact else b"\r\n?|\n")
        self._start, self._end = self._range_of(split)
        self._position = self._start

    def chunks(self) -> Iterator[Chunk]:
        with open_unchanged(self._file, self._start) as read_into:
            yield from read_chunks(
                lambda buffer: self._read(read_into, buffer),
                self._format,
                self._file.path,
                CHUNK_SIZE,
                drop_bom=self._start == 0,
            )

    def lines(self, limit: int | None) -> Iterator[tuple[int, bytes]]:
        """Each line with its offset. As in Hadoop, a line is skipped if it takes up `limit`
        bytes or more, counting its line end but not a byte order mark."""
        for chunk in self.chunks():
            data = bytes(chunk.data)
            base = self._start + chunk.bytes_before
            size_in_file = self._position - base  # a last line may have been given its line end
            begin = 0
            for line_end in self._line_end.finditer(data):
                if limit is None or min(line_end.end(), size_in_file) - begin < limit:
                    # The first line's offset is that of its byte order mark, if it has one.
                    is_first = begin == 0 and chunk.records_before == 0
                    yield self._start if is_first else base + begin, data[begin : line_end.start()]
                begin = line_end.end()

    def _read(self, read_into: Callable[[memoryview], int], buffer: memoryview) -> int:
        if self._end is None:
            count = read_into(buffer)
        elif self._position == self._end:
            return 0
        else:
            count = read_into(buffer[: self._end - self._position])
            if count == 0:
                raise InputChanged(self._file.path)
            self._report((self._position + count - self._start) / (self._end - self._start))
        self._position += count
        return count

    def _range_of(self, split: Split) -> tuple[int, int | None]:
        """Where the split's first line starts, and where its last ends, if that is known."""
        size = self._file.size
        if is_compressed(split.path) or size == 0:  # files in /proc claim to be empty
            return 0, None
        with _open_descriptor(self._file) as descriptor, reporting(f"read {quoted(split.path)}"):
            start = 0 if split.is_first else self._next_line(descriptor, split.start)
            if start >= size:
                return start, start
            return start, self._next_line(descriptor, min(split.start + split.length, size - 1))

    def _next_line(self, descriptor: int, offset: int) -> int:
        """Where the first line that starts after `offset` does, or else where the file ends."""
        # The extra byte tells a CRLF from a lone CR.
        while window := os.pread(descriptor, SEARCH_SIZE + 1, offset):
            line_end = self._line_end.search(window)
            if line_end and line_end.start() < SEARCH_SIZE:
                return offset + line_end.end()
            offset += min(SEARCH_SIZE, len(window))
        return offset
