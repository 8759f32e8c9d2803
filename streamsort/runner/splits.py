"""Dividing a job's input files among its map tasks.

Splits are cut at any byte, and each line belongs to exactly one of them. They are listed in input
order, and each carries a snapshot of its file as it was when the job was planned.
"""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import pairwise
from typing import NamedTuple

from streamsort.base.errors import UsageError, quoted, reporting
from streamsort.base.sizes import MIB
from streamsort.hadoop import names
from streamsort.hadoop.job_settings import InputSettings
from streamsort.system.compression import is_compressed
from streamsort.system.reading import InputFile, check_readable
from streamsort.system.snapshots import Snapshot

LOCAL_BLOCK = 32 * MIB  # Hadoop's block size in local mode
_LEAST_WORTH_A_CORE = 1 * MIB
_SLOP = 1.1  # as in Hadoop, a file's last split may be this much longer than the others


class Split(NamedTuple):
    """Owns the lines that start after `start` and no later than `start + length`."""

    file: Snapshot
    start: int
    length: int
    is_first: bool  # it also owns the line at the start of the file
    others: tuple[Split, ...] = ()  # which its task reads next, under CombineTextInputFormat

    @property
    def pieces(self) -> tuple[Split, ...]:
        return (self._replace(others=()), *self.others)

    @property
    def total_length(self) -> int:
        return sum(piece.length for piece in self.pieces)

    @property
    def path(self) -> str:
        return self.file.path

    def __str__(self) -> str:
        more = f" and {len(self.others)} more" if self.others else ""
        return f"{quoted(self.path)[1:-1]}:{self.start}+{self.length}{more}"


def take_snapshot(path: str) -> Snapshot:
    check_readable(path)
    if path.endswith((".snappy", ".lz4")):
        raise UsageError(f"{quoted(path)} is in one of Hadoop's own block formats; use gzip")
    if not os.path.isfile(path):
        raise UsageError(f"the input {quoted(path)} is not a regular file; save it in one first")
    with reporting(f"read {quoted(path)}"), open(path, "rb", buffering=0) as file:
        return Snapshot(path, file.fileno())


def require_text(path: str, settings: InputSettings) -> None:
    """Hadoop goes by a file's suffix alone, and would give a mapper the junk that results."""
    with closing(InputFile(path)) as file:
        file.refuse_packed()
        marks = settings.lines.terminator + settings.lines.separator + settings.long_delimiter
        file.refuse_wide_text(has_nuls=b"\0" in marks)


def whole(file: Snapshot) -> Split:
    return Split(file, 0, file.size, is_first=True)


def cut(files: Sequence[Snapshot], settings: InputSettings, cores: int, block: int) -> list[Split]:
    """Hadoop's splits in local mode, made smaller if that gives each of `cores` an equal share."""
    if settings.whole_files or settings.tags:  # only reading from the start shows where tags pair
        return _within_limit([whole(file) for file in files], settings)
    if settings.lines_per_map:
        splits = [split for file in files for split in _cut_by_lines(file, settings.lines_per_map)]
        return _within_limit(splits, settings)
    total = sum(file.size for file in files)
    if settings.combines_files:
        share = max(_LEAST_WORTH_A_CORE, math.ceil(total / cores)) if cores > 1 else None
        return _within_limit(list(_combined(files, settings.largest_split or share)), settings)

    def cut_every(size: int) -> list[Split]:
        size = max(size, settings.smallest_split)
        return [split for file in files for split in _cut_by_size(file, size)]

    size = min(total // settings.maps, settings.block_size or block)
    splits = _within_limit(cut_every(size), settings)
    if cores > 1 and size > _LEAST_WORTH_A_CORE:
        rounds = math.ceil(total / (cores * size))
        finer = cut_every(max(_LEAST_WORTH_A_CORE, total // (rounds * cores)))
        if settings.most_maps is None or len(finer) <= settings.most_maps:
            return finer
    return splits


def _within_limit(splits: list[Split], settings: InputSettings) -> list[Split]:
    if settings.most_maps is not None and len(splits) > settings.most_maps:
        raise UsageError(
            f"the job needs {len(splits)} map tasks, but {names.MOST_MAPS} is "
            f"{settings.most_maps}; raise that, or leave it out"
        )
    return splits


def _cut_by_size(file: Snapshot, size: int) -> Iterator[Split]:
    start = 0
    while file.size - start > size * _SLOP and not is_compressed(file.path):
        yield Split(file, start, size, is_first=start == 0)
        start += size
    yield Split(file, start, file.size - start, is_first=start == 0)


def _combined(files: Sequence[Snapshot], size: int | None) -> Iterator[Split]:
    """As CombineTextInputFormat does, close a split once its pieces add up to `size`."""
    pieces: list[Split] = []
    length = 0
    for piece in (piece for file in files for piece in _pieces_to_combine(file, size)):
        pieces.append(piece)
        length += piece.length
        if size and length >= size:
            yield joined(pieces)
            pieces, length = [], 0
    if pieces:
        yield joined(pieces)


def joined(pieces: Sequence[Split]) -> Split:
    return pieces[0]._replace(others=tuple(pieces[1:]))


def _pieces_to_combine(file: Snapshot, size: int | None) -> Iterator[Split]:
    start = 0
    while size and (left := file.size - start) > size and not is_compressed(file.path):
        length = min(size, left // 2)  # the last two are alike
        yield Split(file, start, length, is_first=start == 0)
        start += length
    yield Split(file, start, file.size - start, is_first=start == 0)


def _cut_by_lines(file: Snapshot, lines_each: int) -> Iterator[Split]:
    """A split starts on the last byte of the line before its first, as NLineInputFormat's do."""
    if is_compressed(file.path):
        raise UsageError(
            f"NLineInputFormat cannot cut the compressed file {quoted(file.path)}; unpack it first"
        )
    for begin, end in pairwise(_line_boundaries(file, lines_each)):
        start = max(0, begin - 1)
        yield Split(file, start, end - 1 - start, is_first=begin == 0)


def _line_boundaries(file: Snapshot, lines_each: int) -> Iterator[int]:
    """The offset of every `lines_each`th line, and then that of the end."""
    offset = 0
    # Latin-1 has one character for each byte, and text mode knows all three line ends.
    with (
        reporting(f"read {quoted(file.path)}"),
        open(file.path, encoding="latin-1", newline="") as lines,
    ):
        for number, line in enumerate(lines):
            if offset >= file.size:
                break
            if number % lines_each == 0:
                yield offset
            offset += len(line)
        file.require_intact(lines.fileno())
    yield min(offset, file.size)
