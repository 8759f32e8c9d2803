"""The sort stage: threads fill map buffers, sort them, and spill one when its room is needed.

Threads share one buffer at a time and add to it in arrival order, so every run is a stretch of the
input. Tallies can meet in any order, so with a built-in combiner each thread fills its own.
Input that fits in the buffers never touches the disk.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain, count
from queue import Empty, SimpleQueue

from streamsort._core import Block, MapBuffer
from streamsort.pipeline.combining import Shrinking, SpillAsItIs
from streamsort.pipeline.filling import Filled, Filler
from streamsort.pipeline.intake import Intake
from streamsort.pipeline.merge import Merge, merge_runs
from streamsort.pipeline.resources import Resources
from streamsort.pipeline.runs import BufferedRun, Run
from streamsort.pipeline.stats import SPILLS
from streamsort.system import threads

# If a sorted buffer's tallies shrink to this part of it, they stay in memory and do not spill.
_FEW_TALLIES = 1 / 16


def sort(
    blocks: Iterable[Block],
    resources: Resources,
    shrinking: Shrinking,
    sift: Callable[[Block], Block] | None = None,
) -> Merge:
    sorting = Sorting(blocks, resources, shrinking, sift)
    try:
        threads.run_together(sorting.work, resources.budget.threads)
    finally:
        sorting.abandon()
    return sorting.merge()


class Sorting:
    """Each of the budget's threads calls `work`. Once all have returned, the runs can be merged."""

    def __init__(
        self,
        blocks: Iterable[Block],
        resources: Resources,
        shrinking: Shrinking,
        sift: Callable[[Block], Block] | None = None,
    ) -> None:
        self._intake = Intake(blocks)
        self._resources = resources
        self._shrinking = shrinking
        self._sift = sift
        self._in_arrival_order = shrinking.absorber is None
        buffers, size = resources.budget.buffers(one_each=not self._in_arrival_order)
        self._buffer_size = size // resources.sorter.memory_factor
        self._room_for_tallies = 0
        if shrinking.may_shrink_to_few:
            self._room_for_tallies = int(self._buffer_size * _FEW_TALLIES)
            self._buffer_size -= self._room_for_tallies
        # None stands for a buffer that has not been needed yet.
        self._free: SimpleQueue[MapBuffer | None] = SimpleQueue()
        for _ in range(buffers):
            self._free.put(None)
        self._run_numbers = count()
        self._shared_filler: Filler | None = self._new_filler()
        self._sorted: deque[tuple[int, BufferedRun]] = deque()
        self._spilled: dict[int, Run] = {}
        self._overflowed = False

    def work(self) -> None:
        if not self._in_arrival_order:
            self._fill_own_buffers()
        elif filler := self._shared_filler:
            self._fill_shared_buffers(filler)

    def abandon(self) -> None:
        """Let go of any thread that is still at work, and of the input."""
        self._intake.abandon()
        self._shared_filler = None  # it refers back here, which would keep the buffers alive

    def merge(self) -> Merge:
        if not self._spilled:
            self._resources.stats.enter("merge")
            return Merge(self._runs(), self._resources.budget)
        self._make_room_to_merge()
        return merge_runs(self._runs(), self._resources, self._shrinking.in_merge)

    def _fill_shared_buffers(self, filler: Filler) -> None:
        while taken := self._intake.take():
            ticket, blocks = taken
            self._intake.wait_for_turn(ticket)
            filler.add(blocks)
            self._intake.finish(ticket)
            self._pour(filler)
        self._intake.wait_for_all()
        self._pour(filler)
        self._finish_run(filler.flush())

    def _fill_own_buffers(self) -> None:
        filler = self._new_filler()
        while taken := self._intake.take():
            ticket, blocks = taken
            filler.add(blocks)
            try:
                self._pour(filler)
            except Exception:
                self._intake.wait_for_turn(ticket)  # an earlier chunk's error comes first
                raise
            self._intake.finish(ticket)
        self._finish_run(filler.flush())

    def _pour(self, filler: Filler) -> None:
        while filled := filler.fill():
            self._finish_run(filled)
            del filled
            if self._should_spill_ahead() and (buffer := self._evict_oldest(filler)) is not None:
                self._free.put(buffer)

    def _should_spill_ahead(self) -> bool:
        """To spill only once the shared buffer is full would keep every other thread waiting."""
        more_will_be_needed = self._overflowed and not self._intake.ended
        return self._in_arrival_order and more_will_be_needed and self._free.empty()

    def _finish_run(self, filled: Filled | None) -> None:
        match filled:
            case number, MapBuffer() as buffer:
                self._resources.sorter.sort_buffer(buffer)
                self._sorted.append(
                    (number, BufferedRun(buffer, self._resources.budget.block_size))
                )
            case number, Block() as record:
                self._spill(number, [record])

    def _new_filler(self) -> Filler:
        return Filler(self._empty_buffer, self._run_numbers, self._sift)

    def _empty_buffer(self, filler: Filler) -> MapBuffer:
        """There are as many buffers as threads, so one is always free or sorted."""
        while True:
            with suppress(Empty):
                buffer = self._free.get_nowait()
                if buffer is None:
                    buffer = MapBuffer(self._buffer_size, self._shrinking.absorber)
                return buffer
            self._overflowed = True
            if (buffer := self._evict_oldest(filler)) is not None:
                return buffer

    def _evict_oldest(self, filler: Filler) -> MapBuffer | None:
        try:
            number, run = self._sorted.popleft()
        except IndexError:  # another thread got there first
            return None
        if self._shrinking.may_shrink_to_few:
            self._spill_unless_few(number, run, filler)
        else:
            self._spill_buffer(number, run)
        run.buffer.clear()
        return run.buffer

    def _spill_unless_few(self, number: int, run: BufferedRun, filler: Filler) -> None:
        tallies = iter(self._shrinking.before_spill(run))
        held: list[Block] = []
        for block in tallies:
            held.append(block)
            if sum(map(len, held)) > self._room_for_tallies:
                self._spill(number, chain(held, tallies))
                return
        filler.add(iter(held))

    def _spill_buffer(self, number: int, run: BufferedRun) -> None:
        try:
            self._spill(number, self._shrinking.before_spill(run))
        except SpillAsItIs:
            self._spill(number, run)

    def _spill(self, number: int, blocks: Iterable[Block]) -> None:
        self._spilled[number] = self._resources.store.write(blocks)
        self._resources.stats.add(SPILLS)

    def _make_room_to_merge(self) -> None:
        """The last buffers merge from memory, unless the merge needs their room."""
        resident = sum(run.buffer.shrink() for _, run in self._sorted)
        footprints = [run.footprint for run in self._runs()]
        while self._sorted and not self._resources.budget.can_merge(footprints, resident):
            number, run = self._sorted.popleft()
            resident -= run.buffer.shrink()
            self._spill_buffer(number, run)

    def _runs(self) -> list[Run]:
        by_number = {**self._spilled, **dict(self._sorted)}
        return [by_number[number] for number in sorted(by_number)]
