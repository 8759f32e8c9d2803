"""The merge stage: in passes while there are too many runs, and then once more as a stream.

Only neighbouring runs are merged, and equal keys come in the order of their runs. Together these
keep equal keys in arrival order.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby
from threading import Lock

from streamsort._core import Block, Merger, Piece, Slice
from streamsort.engine.budget import Budget
from streamsort.engine.intake import emptying
from streamsort.engine.resources import Resources
from streamsort.engine.runs import Run
from streamsort.engine.stats import MERGE_PASSES
from streamsort.system.threads import ordered_map

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Result = TypeVar("Result")

# Takes sorted blocks and gives sorted blocks.
Stage = Callable[[Iterable[Block]], Iterable[Block]]


class _Cursor:
    """A run's blocks. Any thread may read the next one ahead, so that a cut need not wait."""

    def __init__(self, run: Run, consume: bool) -> None:
        self._run = run
        self._blocks = run.blocks(consume)
        self._ahead: list[Block | Exception | None] = []
        self._reading = Lock()

    def take(self) -> Block | None:
        with self._reading:
            taken = self._ahead.pop() if self._ahead else self._read()
        if isinstance(taken, Exception):
            self._run.after_failure()
            raise taken
        return taken

    def read_ahead(self) -> None:
        if self._run.may_read_ahead:
            with self._reading:
                if not self._ahead:
                    self._ahead.append(self._read())

    def _read(self) -> Block | Exception | None:
        try:
            return next(self._blocks, None)
        except Exception as error:
            return error


# A slice, and the runs that gave a block for it.
_Cut = tuple[Slice, list[_Cursor]]


class Merge:
    """The blocks of some runs in order. It is cut into slices, which threads merge at once."""

    def __init__(self, runs: Sequence[Run], budget: Budget, consume: bool = False) -> None:
        self._cursors = [_Cursor(run, consume) for run in runs]
        self._runs = runs
        self._budget = budget
        largest_block = max((run.largest_block for run in runs), default=0)
        self._threads = budget.merge_threads([run.footprint for run in runs], largest_block)

    def __iter__(self) -> Iterator[Block]:
        if len(self._cursors) == 1:
            yield from iter(self._cursors[0].take, None)
            return
        size = self._budget.block_size
        for blocks in self._on_threads(lambda part: part.merge(size)):
            yield from blocks
            del blocks  # before the next are made

    def spare_memory(self) -> int:
        """The part of its budget that it does not need."""
        footprints = [run.footprint for run in self._runs]
        resident = sum(run.resident() for run in self._runs)
        return max(0, self._budget.spare_in_merge(footprints, resident))

    def rendered(self) -> Iterator[tuple[list[Piece], int]]:
        """The records as they are written, and how many, without the copy into blocks."""
        size = self._budget.block_size
        return self._on_threads(lambda part: part.render(size))

    def portions(self) -> Iterator[tuple[Iterator[Block], bool]]:
        """The same blocks in portions that share no key, each with whether it stands alone.

        One that does is a single slice, which any thread may go through at any time. Any other must
        be gone through before the next is taken.
        """
        if self._threads < 2:
            yield iter(self), False
            return
        has_ended_key = True

        def stands_alone(cut: _Cut) -> bool:
            nonlocal has_ended_key
            starts_key, has_ended_key = has_ended_key, cut[0].ends_key
            return starts_key and has_ended_key

        cuts = (cut for cut in self._slices() if not cut[0].is_empty)
        for are_alone, alike in groupby(cuts, stands_alone):
            if are_alone:
                yield from ((self._merged(emptying([cut])), True) for cut in alike)
            else:
                yield self._merged(alike), False

    def _merged(self, cuts: Iterator[_Cut]) -> Iterator[Block]:
        def merge(cut: _Cut) -> Iterator[Block]:
            return emptying(self._reading_ahead(cut).merge(self._budget.block_size))

        return chain.from_iterable(map(merge, cuts))

    def _on_threads(self, merge: Callable[[Slice], Result]) -> Iterator[Result]:
        return ordered_map(
            lambda cut: merge(self._reading_ahead(cut)), self._slices(), self._threads
        )

    def _reading_ahead(self, cut: _Cut) -> Slice:
        """Only cutting takes turns. Reading what the next cuts will need does not."""
        part, drawn_on = cut
        for cursor in drawn_on if self._threads > 1 else ():
            cursor.read_ahead()
        return part

    def _slices(self) -> Iterator[_Cut]:
        merger = Merger(len(self._cursors))
        slice_size = self._budget.slice_size_for(len(self._cursors))
        newest_weights = [0] * len(self._cursors)
        loaded, drawn_on = 0, []
        while (run := merger.wanted()) is not None:
            block = self._cursors[run].take()
            merger.feed(run, block)
            # However little a block holds, it may have the memory of a full one.
            weight = max(block.weight, self._budget.block_size // 2) if block else 0
            loaded += max(weight, newest_weights[run])  # the block before it goes in the slice
            newest_weights[run] = weight
            if block:
                drawn_on.append(self._cursors[run])
            if loaded >= slice_size:
                yield merger.cut(), drawn_on
                loaded, drawn_on = 0, []
        yield merger.cut(), []


def merge_runs(runs: Sequence[Run], resources: Resources, shrink: Stage = iter) -> Merge:
    """`shrink` is applied to each run that a pass writes."""
    resources.stats.enter("merge")
    while len(runs) > 2 and not _fit_one_merge(runs, resources.budget):
        runs = _merge_pass(runs, resources, shrink)
        resources.stats.add(MERGE_PASSES)
    if len(runs) > 1:
        resources.stats.add(MERGE_PASSES)
    return Merge(runs, resources.budget, consume=True)  # the output can reuse the spills' pages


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
