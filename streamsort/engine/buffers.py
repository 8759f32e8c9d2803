"""A sort's map buffers: each is filled, sorted, and spilled when its room is needed again.

Input that fits in the buffers never touches the disk. Any thread may call any method but `merge`.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, count
from queue import Empty, SimpleQueue

from streamsort._core import Block, MapBuffer
from streamsort.engine.budget import staggered
from streamsort.engine.combining import Shrinking, SpillAsItIs
from streamsort.engine.merge import Merge, merge_runs
from streamsort.engine.resources import Resources
from streamsort.engine.runs import BufferedRun, Run
from streamsort.engine.stats import SPILLS

# If a sorted buffer's tallies shrink to this part of it, they stay in memory and do not spill.
_FEW_TALLIES = 1 / 16

# Takes back those few tallies, to put them in a buffer again.
Refill = Callable[[Iterator[Block]], None]


class Buffers:
    """Runs have numbers, which must follow the order of their records in the input."""

    def __init__(self, resources: Resources, shrinking: Shrinking) -> None:
        self._resources = resources
        self._shrinking = shrinking
        self.count, size = resources.budget.buffers(one_each=shrinking.absorber is not None)
        self.size = size // resources.sorter.memory_factor
        self._room_for_tallies = 0
        if shrinking.may_shrink_to_few:
            self._room_for_tallies = int(self.size * _FEW_TALLIES)
            self.size -= self._room_for_tallies
        # None stands for a buffer that has not been needed yet.
        self._free: SimpleQueue[MapBuffer | None] = SimpleQueue()
        for _ in range(self.count):
            self._free.put(None)
        self._sorted: deque[tuple[int, BufferedRun]] = deque()
        self._spilled: dict[int, Run] = {}
        self._runs_made = count()
        self._overflowed = False

    def take_empty(self, refill: Refill | None = None) -> MapBuffer:
        """There are at least as many buffers as threads, so one is always free or sorted."""
        while True:
            with suppress(Empty):
                buffer = self._free.get_nowait()
                return MapBuffer(self.size, self._shrinking.absorber) if buffer is None else buffer
            self._overflowed = True
            if (buffer := self._evict_oldest(refill)) is not None:
                return buffer

    def add_run(self, number: int, records: MapBuffer | Block) -> None:
        """Of a buffer that has been filled, or of one record that no buffer can hold."""
        if isinstance(records, Block):
            self._spill(number, [records])
        elif len(records) == 0:
            self._free.put(records)
        else:
            self._resources.sorter.sort_buffer(records)
            block_size = staggered(self._resources.budget.block_size, next(self._runs_made))
            self._sorted.append((number, BufferedRun(records, block_size)))

    def spill_ahead(self) -> None:
        """Once buffers have run out, make sure that the next to be wanted is ready."""
        is_short = self._overflowed and self._free.empty()
        if is_short and (buffer := self._evict_oldest()) is not None:
            self._free.put(buffer)

    def merge(self) -> Merge:
        if not self._spilled:
            self._resources.stats.enter("merge")
            return Merge(self._runs(), self._resources.budget)
        self._make_room_to_merge()
        return merge_runs(self._runs(), self._resources, self._shrinking.in_merge)

    def _evict_oldest(self, refill: Refill | None = None) -> MapBuffer | None:
        try:
            number, run = self._sorted.popleft()
        except IndexError:  # another thread got there first
            return None
        if refill and self._shrinking.may_shrink_to_few:
            self._spill_unless_few(number, run, refill)
        else:
            self._spill_buffer(number, run)
        run.buffer.clear()
        return run.buffer

    def _spill_unless_few(self, number: int, run: BufferedRun, refill: Refill) -> None:
        if (shrunk := self._shrinking.before_spill(run)) is run:
            self._spill(number, run)
            return
        tallies = iter(shrunk)
        held: list[Block] = []
        for block in tallies:
            held.append(block)
            if sum(map(len, held)) > self._room_for_tallies:
                self._spill(number, chain(held, tallies))
                return
        refill(iter(held))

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
        resident = sum(run.resident() for _, run in self._sorted)
        footprints = [run.footprint for run in self._runs()]
        while self._sorted and not self._resources.budget.can_merge(footprints, resident):
            number, run = self._sorted.popleft()
            resident -= run.resident()
            self._spill_buffer(number, run)

    def _runs(self) -> list[Run]:
        by_number = {**self._spilled, **dict(self._sorted)}
        return [by_number[number] for number in sorted(by_number)]
