"""The end of a shuffle: sorted blocks as the bytes to write, or as one stream a partition."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter

from streamsort._core import Block, Bytes
from streamsort.pipeline.merge import Merge
from streamsort.pipeline.stats import BYTES_OUT, RECORDS_OUT, Stats


def rendered(blocks: Iterable[Block], stats: Stats) -> Iterator[Bytes]:
    return chain.from_iterable(rendered_in_batches(blocks, stats))


def rendered_in_batches(blocks: Iterable[Block], stats: Stats) -> Iterator[list[Bytes]]:
    """The pieces that are ready together, so that one call can write them."""
    if isinstance(blocks, Merge):
        batches = blocks.rendered()
    else:
        batches = (([block.render()], block.records) for block in blocks)
    for pieces, records in batches:
        stats.add(RECORDS_OUT, records)
        stats.add(BYTES_OUT, sum(map(len, pieces)))
        if pieces:
            yield pieces


def by_partition(blocks: Iterable[Block], count: int) -> Iterator[Iterable[Block]]:
    """Each of `count` partitions in turn, empty ones too. With one, keys hold no partition."""
    if count == 1:
        yield blocks
        return
    pieces = (piece for block in blocks for piece in block.partitions())
    delivered = 0
    for number, group in groupby(pieces, itemgetter(0)):
        for _ in range(delivered, number):
            yield ()
        yield map(itemgetter(1), group)
        delivered = number + 1
    for _ in range(delivered, count):
        yield ()
