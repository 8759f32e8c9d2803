"""Merging sorted runs: in passes while there are too many, then once more as a stream."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from streamsort._core import Block, Bytes, Merger, Slice
from streamsort.base.hints import Protocol, TypeAlias
from streamsort.pipeline.budget import Budget
from streamsort.pipeline.spills import SpillStore
from streamsort.pipeline.stats import Stats
from streamsort.system.threads import ordered_map

# Takes sorted blocks and gives sorted blocks, with fewer records if it can.
Stage: TypeAlias = Callable[[Iterable[Block]], Iterable[Block]]


class Run(Protocol):
    @property
    def largest_block(self) -> int: ...

    def blocks(self, consume: bool) -> Iterator[Block]:
        """Read once. With `consume`, storage is freed on the way."""


def unchanged(blocks: Iterable[Block]) -> Iterable[Block]:
    return blocks


class Merge:
    """The blocks of some runs in order. Equal keys come in the order of their runs."""

    def __init__(self, runs: Sequence[Run], budget: Budget, consume: bool = False) -> None:
        self._cursors = [run.blocks(consume) for run in runs]
        self._budget = budget
        huge = any(run.largest_block > budget.slice_size for run in runs)
        self._threads = 0 if huge else budget.threads

    def __iter__(self) -> Iterator[Block]:
        if len(self._cursors) == 1:
            yield from self._cursors[0]
            return
        size = self._budget.block_size
        for blocks in ordered_map(lambda part: part.merge(size), self._slices(), self._threads):
            yield from blocks

    def rendered(self) -> Iterator[tuple[list[Bytes], int]]:
        """The records as they are written, and how many, without the copy into blocks."""
        size = self._budget.slice_size
        return ordered_map(lambda part: part.render(size), self._slices(), self._threads)

    def _slices(self) -> Iterator[Slice]:
        merger, loaded = Merger(len(self._cursors)), 0
        while (run := merger.wanted()) is not None:
            block = next(self._cursors[run], None)
            merger.feed(run, block)
            # However little a block holds, it may have the memory of a full one.
            loaded += max(block.weight, self._budget.block_size // 2) if block else 0
            if loaded >= self._budget.slice_size:
                loaded = 0
                yield merger.cut()
        yield merger.cut()


def merge_runs(
    runs: Sequence[Run], budget: Budget, store: SpillStore, stats: Stats, stage: Stage = unchanged
) -> Merge:
    """Only neighbours are merged, which keeps arrival order, and no more than must be."""
    stats.enter("merge")
    while len(runs) > 2 and not budget.can_merge([run.largest_block for run in runs]):
        merged: list[Run] = []
        start, excess = 0, len(runs) - budget.width
        while start < len(runs):
            end = min(len(runs), start + _widest_merge(runs, start, budget))
            if end - start == budget.width and excess > 0:
                end = min(end, start + excess + 1)
            if end - start == 1:
                break
            merged.append(store.write(stage(Merge(runs[start:end], budget, consume=True))))
            start, excess = end, excess - (end - start - 1)
            if excess <= 0 and budget.can_merge(
                [run.largest_block for run in (*merged, *runs[start:])]
            ):
                break
        runs = [*merged, *runs[start:]]
        stats.add("merge passes")
    stats.add("merge passes", len(runs) > 1)
    return Merge(runs, budget)


def _widest_merge(runs: Sequence[Run], start: int, budget: Budget) -> int:
    sizes = [run.largest_block for run in runs[start : start + budget.width]]
    while len(sizes) > 2 and not budget.can_merge(sizes):
        sizes.pop()
    return len(sizes)


def rendered(blocks: Iterable[Block], stats: Stats) -> Iterator[Bytes]:
    """The bytes to write for these blocks."""
    if isinstance(blocks, Merge):
        batches = blocks.rendered()
    else:
        batches = (([block.render()], block.records) for block in blocks)
    for pieces, records in batches:
        stats.add("records out", records)
        stats.add("bytes out", sum(map(len, pieces)))
        yield from pieces


def by_partition(blocks: Iterable[Block], count: int) -> Iterator[Iterable[Block]]:
    """Each of `count` partitions in turn, empty ones too. With one, keys hold no partition."""
    if count == 1:
        yield blocks
        return
    done = 0
    pieces = (piece for block in blocks for piece in block.partitions())
    for number, group in groupby(pieces, itemgetter(0)):
        yield from [()] * (number - done)
        yield map(itemgetter(1), group)
        done = number + 1
    yield from [()] * (count - done)
