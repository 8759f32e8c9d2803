"""A split as the records that a mapper is given, and where in the input each of those came from."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import NamedTuple

from streamsort.base.errors import quoted
from streamsort.engine.chunks import Chunk, from_pairs
from streamsort.hadoop import java
from streamsort.hadoop.job_settings import InputSettings
from streamsort.records import typedbytes
from streamsort.runner.pairs import PAIRS
from streamsort.runner.split_reader import SplitReader
from streamsort.runner.splits import Split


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
    """A record between tags is a key. If lines have a separator, it cuts each into a key and a
    value. Otherwise the record is the value, and its offset is the key."""

    settings: InputSettings
    mapper_reads: str  # the name of a format
    ignore_key: bool  # values then come as keys, for a mapper that is given keys alone

    def read(self, split: Split, report: Callable[[float], None]) -> Iterator[Chunk]:
        """`report` is told what fraction of the split has been read."""
        pieces = split.pieces
        for done, piece in enumerate(pieces):

            def report_piece(fraction: float, done: int = done) -> None:
                report((done + fraction) / len(pieces))

            reader = SplitReader(piece, self.settings, report_piece)
            if self._takes_lines_as_they_are():
                yield from reader.chunks()
            else:
                yield from from_pairs(self._pairs(reader), PAIRS, piece.path)

    def place(self, split: Split, number: int) -> str:
        """Where the split's record of this number is, counting from 1. It reads up to there."""
        for piece in split.pieces:
            reader = SplitReader(piece, self.settings)
            for in_piece, is_given in enumerate(self._given_or_skipped(reader), start=1):
                if is_given:
                    number -= 1
                if number == 0:
                    in_file = self._count_before(piece) + in_piece
                    unit = "line" if self.settings.has_lines else "record"
                    return f"{unit} {in_file} of {quoted(piece.path, 1000)}"
        return "the end of its input"

    def _count_before(self, piece: Split) -> int:
        if piece.is_first:
            return 0
        reader = SplitReader(Split(piece.file, 0, piece.start, is_first=True), self.settings)
        if self.settings.has_lines:
            return sum(chunk.records for chunk in reader.chunks())
        return sum(1 for _ in reader.records())

    def _given_or_skipped(self, reader: SplitReader) -> Iterator[bool]:
        """For each record, whether the mapper is given it."""
        if self.settings.has_lines and self.settings.line_limit is None:
            return (True for chunk in reader.chunks() for _ in range(chunk.records))
        return (self._is_within_limit(size) for _, _, size in reader.records())

    def _is_within_limit(self, size: int) -> bool:
        return self.settings.line_limit is None or size < self.settings.line_limit

    def _takes_lines_as_they_are(self) -> bool:
        """Whether no work has to be done for each line in Python."""
        settings = self.settings
        if self.mapper_reads != "text" or settings.line_limit is not None or not settings.has_lines:
            return False
        return not self.ignore_key if settings.lines.separator else self.ignore_key

    def _pairs(self, reader: SplitReader) -> Iterator[tuple[bytes, bytes]]:
        spelling, separator = _SPELLINGS[self.mapper_reads], self.settings.lines.separator
        for offset, record, size in reader.records():
            if self.settings.tags:
                key, value = spelling.text(record), b""
            elif not self._is_within_limit(size):
                continue
            elif separator:
                key, _, value = record.partition(separator)
                key = spelling.text(key)
            else:
                key, value = spelling.offset(offset), record
            yield (value, b"") if self.ignore_key else (key, spelling.text(value))
