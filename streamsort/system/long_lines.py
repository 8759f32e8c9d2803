"""Finding a line that is past the limit in a regular file, without holding it."""

from __future__ import annotations

import os

from streamsort._core import MAX_RECORD

_PIECE_SIZE = 64 << 10


def start_of_overlong_line(descriptor: int, size: int, terminator: bytes) -> int | None:
    """Such a line covers one of a few offsets, so an ordinary file costs two reads at each."""
    for probe in range(MAX_RECORD // 2, size if size > MAX_RECORD else 0, MAX_RECORD // 2):
        start = _start_of_line(descriptor, probe, terminator)
        limit = start + MAX_RECORD
        pieces = (
            os.pread(descriptor, min(_PIECE_SIZE, limit - at), at)
            for at in range(probe, limit, _PIECE_SIZE)
        )
        if limit < size and not any(terminator in piece for piece in pieces):
            return start
    return None


def _start_of_line(descriptor: int, inside: int, terminator: bytes) -> int:
    for start in range(inside - _PIECE_SIZE, -1, -_PIECE_SIZE):
        if (found := os.pread(descriptor, _PIECE_SIZE, start).rfind(terminator)) >= 0:
            return start + found + 1
    return 0
