"""Input that is said to be in order already: checking that it is, and merging it even if not."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import islice

from streamsort._core import Ascent, Block
from streamsort.base.errors import RecordError, StreamsortError
from streamsort.pipeline.budget import COPIES_IN_MERGE, LARGEST_ORDINARY_RECORD, Budget
from streamsort.pipeline.chunks import Chunk
from streamsort.pipeline.encoding import AnyEncoder, Encoded, encode, pieces
from streamsort.pipeline.runs import Run


class Disorder(RecordError):
    def __init__(self, place: str, record: bytes) -> None:
        super().__init__(f"{place}: the input is not sorted; drop -m to sort it")
        self.place = place
        self.record = record


def require_sorted(
    chunks: Iterable[Chunk], encoder: AnyEncoder, block_size: int, strict: bool = False
) -> Iterator[Chunk]:
    """Pass chunks on up to the first record that descends or, if `strict`, repeats a key."""
    ascent = Ascent()
    for chunk in chunks:
        frames_before = 0
        for block in encode(chunk, encoder, block_size):
            if (descent := ascent.find_descent(block, strict)) is not None:
                raise _disorder_at(chunk, frames_before + descent, encoder)
            frames_before += block.records
        yield chunk


def _disorder_at(chunk: Chunk, frame: int, encoder: AnyEncoder) -> Disorder:
    start = end = 0
    for _, next_end in islice(pieces(chunk, encoder, 0), frame + 1):
        start, end = end, next_end
    # Skipped blank lines may lie between `start` and the record.
    inside_record = end - 1 if chunk.format.is_text else start
    return Disorder(chunk.place(inside_record), bytes(chunk.data[start:end]))


def glued(blocks: Iterable[Block]) -> Iterator[Block]:
    """Make a stream fit to merge: a record that descends travels with the one before it."""
    ascent = Ascent()
    try:
        yield from map(ascent.glue_descents, blocks)
    except StreamsortError:
        yield ascent.finish()
        raise
    yield ascent.finish()


class Source:
    """One input of a shuffle. `memory` is what its reader needs while it is open."""

    def __init__(self, chunks: Iterable[Chunk], memory: int = 0) -> None:
        self.chunks = iter(chunks)
        self.memory = memory


class PresortedRun(Run):
    """One of several inputs, as a run. If more than one has an error, the earliest is blamed."""

    def __init__(
        self,
        source: Source,
        encoder: AnyEncoder,
        key_fields: int,
        budget: Budget,
        earlier: Iterable[PresortedRun],
    ) -> None:
        self._source = source
        self._earlier = earlier
        self._blocks = self._noting_failure(Encoded(source.chunks, encoder, budget.block_size))
        self._failure: StreamsortError | None = None
        # Nothing is known of its records yet, and each key field may copy one.
        self.largest_block = LARGEST_ORDINARY_RECORD * (1 + key_fields)

    @property
    def footprint(self) -> int:
        # Besides the merge's copies, a record is held as read, as encoded, and as the last key.
        return 2 * COPIES_IN_MERGE * self.largest_block + self._source.memory

    def blocks(self, consume: bool = False) -> Iterator[Block]:
        try:
            yield from glued(self._blocks)
        except StreamsortError:
            for run in self._earlier:
                run._read_to_end()
            raise

    def _noting_failure(self, blocks: Iterable[Block]) -> Iterator[Block]:
        try:
            yield from blocks
        except StreamsortError as error:
            self._failure = error
            raise

    def _read_to_end(self) -> None:
        for _ in self._blocks:
            pass
        if self._failure:
            raise self._failure
