"""Reading a split as the records that a mapper is given."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from streamsort._core import LineEnds
from streamsort.base.errors import quoted, reporting
from streamsort.hadoop import java
from streamsort.pipeline.chunks import Chunk, from_pairs, pairs_of, read_chunks
from streamsort.records import typedbytes
from streamsort.records.formats import RecordFormat
from streamsort.runner.job import PAIRS
from streamsort.runner.splits import Split
from streamsort.system.compression import is_compressed
from streamsort.system.reading import open_input

_CHUNK_SIZE = 256 << 10


def _typed_text(text: bytes) -> bytes:
    return typedbytes.encode(java.decode(text))


# How an offset and a text are spelt for each kind of mapper.
_SPELLINGS: dict[str, tuple[Callable[[int], bytes], Callable[[bytes], bytes]]] = {
    "text": (lambda offset: b"%d" % offset, bytes),
    "typedbytes": (lambda offset: bytes([typedbytes.Code.LONG]) + offset.to_bytes(8), _typed_text),
    "rawbytes": (lambda offset: offset.to_bytes(8), java.serialized_text),
}


class InputFormat(NamedTuple):
    lines: RecordFormat  # with no separator, a line is a value and its offset is the key
    mapper_reads: str  # the name of a format
    ignore_key: bool

    def read(self, split: Split, report: Callable[[float], None]) -> Iterator[Chunk]:
        """With `ignore_key`, values come as keys, for a mapper that is given keys alone."""
        start, end = split.start and self._next_line(split.path, split.start), None
        if not is_compressed(split.path):
            end = self._next_line(split.path, split.start + split.length)
        chunks = self._read_range(split.path, start, end, report)
        if self.mapper_reads == "text" and self.ignore_key != bool(self.lines.separator):
            return chunks
        spell_offset, spell_text = _SPELLINGS[self.mapper_reads]
        if not self.lines.separator:
            numbered = self._with_offsets(chunks, start)
            pairs = ((spell_offset(offset), spell_text(line)) for offset, line in numbered)
        elif self.ignore_key:
            pairs = ((value, b"") for _, value in pairs_of(chunks))
        else:
            pairs = ((spell_text(key), spell_text(value)) for key, value in pairs_of(chunks))
        return from_pairs(pairs, PAIRS, split.path)

    def _line_end(self) -> re.Pattern[bytes]:
        exact = self.lines.line_ends is LineEnds.EXACT
        return re.compile(re.escape(self.lines.terminator) if exact else b"\r\n?|\n")

    def _next_line(self, path: str, offset: int) -> int:
        """Where the first line that starts after `offset` does."""
        step = 1 << 16
        with reporting(f"read {quoted(path)}"), open(path, "rb") as file:
            while window := os.pread(file.fileno(), step + 1, offset):
                if (found := self._line_end().search(window)) and found.start() < step:
                    return offset + found.end()
                offset += min(step, len(window))
        return offset

    def _read_range(
        self, path: str, start: int, end: int | None, report: Callable[[float], None]
    ) -> Iterator[Chunk]:
        position = start
        with open_input(path, start) as read_into:

            def read_within(buffer: memoryview) -> int:
                nonlocal position
                count = read_into(buffer if end is None else buffer[: end - position])
                position += count
                if end and count:
                    report((position - start) / (end - start))
                return count

            yield from read_chunks(read_within, self.lines, path, _CHUNK_SIZE, drop_bom=not start)

    def _with_offsets(self, chunks: Iterable[Chunk], start: int) -> Iterator[tuple[int, bytes]]:
        for chunk in chunks:
            data, at = bytes(chunk.data), 0
            for line_end in self._line_end().finditer(data):
                first = not (at or chunk.records_before)  # a dropped BOM is part of the line
                yield start + (0 if first else chunk.bytes_before + at), data[at : line_end.start()]
                at = line_end.end()
