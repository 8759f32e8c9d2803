"""Checking that input is already in order."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from streamsort._core import Ascent, Block, Encoder
from streamsort.base.errors import RecordError
from streamsort.pipeline.chunks import Chunk, encode


class Disorder(RecordError):
    def __init__(self, place: str, record: bytes) -> None:
        super().__init__(f"{place}: the input is not sorted; drop -m to sort it")
        self.place, self.record = place, record


def require_sorted(
    chunks: Iterable[Chunk], encoder: Encoder, block_size: int, strict: bool = False
) -> Iterator[Chunk]:
    """Pass chunks on up to the first record that descends or, if `strict`, repeats a key."""
    ascent = Ascent()
    for chunk in chunks:
        index = 0
        for block in encode(chunk, encoder, block_size):
            if (descent := ascent.find_descent(block, strict)) is not None:
                raise _disorder_at(chunk, index + descent, encoder)
            index += block.records
        yield chunk


def _disorder_at(chunk: Chunk, index: int, encoder: Encoder) -> Disorder:
    start = end = 0
    for _ in range(index + 1):
        start, end = end, end + encoder.encode(chunk.data[end:], 0)[1]
    # Skipped blank lines may lie between `start` and the record.
    return Disorder(
        chunk.place(end - 1 if chunk.format.is_text else start), bytes(chunk.data[start:end])
    )


def glued(blocks: Iterable[Block]) -> Iterator[Block]:
    """Make a stream fit to merge: a record that descends travels with the one before it."""
    ascent = Ascent()
    for block in blocks:
        yield ascent.glue_descents(block)
    yield ascent.finish()
