"""Reading the records of one stretch of a file.

However a file is split and read, each of its records is given once and whole. A file may grow
meanwhile: the job reads the records that had begun when it was planned. Any other change is an
error, raised before a byte of the changed file is passed on.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from streamsort._core import LineEnds
from streamsort.base.errors import quoted, reporting
from streamsort.engine.chunks import Chunk, read_chunks
from streamsort.hadoop.job_settings import InputSettings
from streamsort.runner import marks
from streamsort.runner.splits import Split
from streamsort.system.compression import is_compressed
from streamsort.system.descriptors import ReadInto, pieces_of
from streamsort.system.reading import open_input
from streamsort.system.snapshots import InputChanged, Snapshot

CHUNK_SIZE = 256 << 10
SEARCH_SIZE = 64 << 10  # read at a time in search of a record's end


@contextmanager
def open_unchanged(file: Snapshot, start: int = 0) -> Iterator[ReadInto]:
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


class SplitReader:
    """`report` is told what fraction has been read."""

    def __init__(
        self,
        split: Split,
        settings: InputSettings,
        report: Callable[[float], None] = lambda fraction: None,
    ) -> None:
        self._file, self._settings, self._report = split.file, settings, report
        self._delimiter = settings.long_delimiter or settings.lines.terminator
        is_exact = settings.long_delimiter or settings.lines.line_ends is LineEnds.EXACT
        pattern = marks.unambiguous(self._delimiter) if is_exact else b"\r\n?|\n"
        self._line_end = re.compile(pattern)
        self._start, self._end = self._range_of(split)
        self._position = self._start

    @property
    def is_empty(self) -> bool:
        return self._start == self._end

    def chunks(self) -> Iterator[Chunk]:
        """Only of records that are lines."""
        with self._opened() as read_into:
            lines, path = self._settings.lines, self._file.path
            yield from read_chunks(read_into, lines, path, CHUNK_SIZE, drop_bom=self._start == 0)

    def records(self) -> Iterator[tuple[int, bytes, int]]:
        """Each record's offset, its text, and its size with its end but no byte order mark."""
        if not (self._settings.tags or self._settings.long_delimiter):
            yield from self._lines()
            return
        with self._opened() as read_into:
            pieces, path = pieces_of(read_into), self._file.path
            if self._settings.tags:
                yield from marks.tagged(pieces, *self._settings.tags, path)
            else:
                yield from marks.delimited(pieces, self._delimiter, self._start, path)

    def _lines(self) -> Iterator[tuple[int, bytes, int]]:
        for chunk in self.chunks():
            data = bytes(chunk.data)
            base = self._start + chunk.bytes_before
            size_in_file = self._position - base  # a last line may have been given its line end
            begin = 0
            for line_end in self._line_end.finditer(data):
                # The first line's offset is that of its byte order mark, if it has one.
                is_first = begin == 0 and chunk.records_before == 0
                offset = self._start if is_first else base + begin
                size = min(line_end.end(), size_in_file) - begin
                yield offset, data[begin : line_end.start()], size
                begin = line_end.end()

    @contextmanager
    def _opened(self) -> Iterator[ReadInto]:
        with open_unchanged(self._file, self._start) as read_into:
            yield lambda buffer: self._read(read_into, buffer)

    def _read(self, read_into: ReadInto, buffer: memoryview) -> int:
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
        """Where the split's first record starts, and where its last ends, if that is known."""
        size = self._file.size
        if is_compressed(split.path) or size == 0:  # files in /proc claim to be empty
            return 0, None
        with _open_descriptor(self._file) as descriptor, reporting(f"read {quoted(split.path)}"):
            start = 0 if split.is_first else self._next_record(descriptor, split.start)
            if start >= size:
                return start, start
            return start, self._next_record(descriptor, min(split.start + split.length, size - 1))

    def _next_record(self, descriptor: int, offset: int) -> int:
        """The end of the first delimiter that starts at `offset` or later, or else of the file."""
        # The margins tell a CRLF from a lone CR, and show a delimiter that overlaps another.
        margin = len(self._delimiter)
        while True:
            before = min(margin, offset)
            window = os.pread(descriptor, before + SEARCH_SIZE + margin, offset - before)
            line_end = self._line_end.search(window, before)
            if line_end and line_end.start() < before + SEARCH_SIZE:
                return offset - before + line_end.end()
            if len(window) <= before:
                return offset
            offset += min(SEARCH_SIZE, len(window) - before)
