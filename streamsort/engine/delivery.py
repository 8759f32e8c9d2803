"""The end of a shuffle: sorted blocks as the bytes to write, or as one stream a partition."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, groupby
from operator import itemgetter

from streamsort._core import Block, Bytes, Piece
from streamsort.engine.merge import Merge
from streamsort.engine.stats import BYTES_OUT, RECORDS_OUT, Stats

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Blocks = TypeVar("Blocks", bound="Sorted")

Written = Bytes | Piece | bytes
# Records as they are written, and how many. They are ready together, so one call can write them.
Rendered = tuple[Sequence[Written], int]


class Prerendered:
    """Records that a stage has made ready to write, and that can no longer be partitioned."""

    def __init__(self, batches: Iterator[Rendered]) -> None:
        self.batches = batches


Sorted = Iterable[Block] | Prerendered


def rendered(blocks: Sorted, stats: Stats) -> Iterator[Written]:
    return chain.from_iterable(counted(render(blocks), stats))


def render(blocks: Sorted) -> Iterator[Rendered]:
    if isinstance(blocks, Prerendered):
        return blocks.batches
    if isinstance(blocks, Merge):
        return blocks.rendered()
    return (([Piece(block)], block.records) for block in blocks)


def counted(batches: Iterable[Rendered], stats: Stats) -> Iterator[Sequence[Written]]:
    for pieces, records in batches:
        stats.add(RECORDS_OUT, records)
        stats.add(BYTES_OUT, sum(map(len, pieces)))
        if pieces:
            yield pieces


def by_partition(blocks: Blocks, count: int) -> Iterator[Blocks | Iterable[Block]]:
    """Each of `count` partitions in turn, empty ones too. With one, keys hold no partition."""
    if count == 1:
        yield blocks
        return
    assert not isinstance(blocks, Prerendered)
    pieces = (piece for block in blocks for piece in block.partitions())
    delivered = 0
    for number, group in groupby(pieces, itemgetter(0)):
        for _ in range(delivered, number):
            yield ()
        yield map(itemgetter(1), group)
        delivered = number + 1
    for _ in range(delivered, count):
        yield ()
