"""The merge stage: in passes while there are too many runs, and then once more as a stream.

Only neighbouring runs are merged, and equal keys come in the order of their runs. Together these
keep equal keys in arrival order.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence

from streamsort._core import Block, Bytes, Merger, Slice
from streamsort.pipeline.budget import Budget
from streamsort.pipeline.resources import Resources
from streamsort.pipeline.runs import Run
from streamsort.pipeline.stats import MERGE_PASSES
from streamsort.system.threads import ordered_map

# Takes sorted blocks and gives sorted blocks.
Stage = Callable[[Iterable[Block]], Iterable[Block]]


class Merge:
    """The blocks of some runs in order. It is cut into slices, which threads merge at once."""

    def __init__(self, runs: Sequence[Run], budget: Budget, consume: bool = False) -> None:
        self._cursors = [run.blocks(consume) for run in runs]
        self._budget = budget
        largest_block = max((run.largest_block for run in runs), default=0)
        self._threads = budget.merge_threads([run.footprint for run in runs], largest_block)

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
        merger = Merger(len(self._cursors))
        loaded = 0
        while (run := merger.wanted()) is not None:
            block = next(self._cursors[run], None)
            merger.feed(run, block)
            if block:
                # However little a block holds, it may have the memory of a full one.
                loaded += max(block.weight, self._budget.block_size // 2)
            if loaded >= self._budget.slice_size:
                loaded = 0
                yield merger.cut()
        yield merger.cut()


def merge_runs(runs: Sequence[Run], resources: Resources, shrink: Stage = iter) -> Merge:
    """`shrink` is applied to each run that a pass writes."""
    resources.stats.enter("merge")
    while len(runs) > 2 and not _fit_one_merge(runs, resources.budget):
        runs = _merge_pass(runs, resources, shrink)
        resources.stats.add(MERGE_PASSES)
    if len(runs) > 1:
        resources.stats.add(MERGE_PASSES)
    return Merge(runs, resources.budget)


def _merge_pass(runs: Sequence[Run], resources: Resources, shrink: Stage) -> list[Run]:
    """Merge groups from the front, and stop as soon as the runs that are left fit one merge."""
    budget = resources.budget
    merged: list[Run] = []
    start = 0
    while len(runs) - start > 1:
        size = _most_that_fit(runs[start : start + budget.width], budget)
        excess = len(merged) + len(runs) - start - budget.width
        if size == budget.width and excess > 0:
            size = min(size, excess + 1)
        group = Merge(runs[start : start + size], budget, consume=True)
        merged.append(resources.store.write(shrink(group)))
        start += size
        if excess < size and _fit_one_merge([*merged, *runs[start:]], budget):
            break
    return [*merged, *runs[start:]]


def _fit_one_merge(runs: Sequence[Run], budget: Budget) -> bool:
    return budget.can_merge([run.footprint for run in runs])


def _most_that_fit(runs: Sequence[Run], budget: Budget) -> int:
    footprints = [run.footprint for run in runs]
    while len(footprints) > 2 and not budget.can_merge(footprints):
        footprints.pop()
    return len(footprints)
