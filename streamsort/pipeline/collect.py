"""The sort phase: threads fill map buffers, sort them, and spill one when its room is needed.

Threads normally take turns at the input, a whole buffer at a time, so that runs are in arrival
order. Tallies can meet in any order, so with a built-in combiner all threads fill at once.
"""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from itertools import chain, count
from queue import Empty, SimpleQueue

from streamsort._core import Block, MapBuffer, Operation
from streamsort.base.errors import RecordError
from streamsort.base.hints import NamedTuple
from streamsort.pipeline.budget import Budget
from streamsort.pipeline.merge import Merge, Run, Stage, merge_runs
from streamsort.pipeline.spills import SpillStore
from streamsort.pipeline.stats import Stats
from streamsort.records.sorters import SorterBase
from streamsort.system import threads

_WAIT_FOR_EARLIER_ERROR = 0.5


class BufferedRun(NamedTuple):
    buffer: MapBuffer
    block_size: int

    @property
    def largest_block(self) -> int:
        return max(self.block_size, self.buffer.largest_frame)

    def blocks(self, consume: bool = False) -> Iterator[Block]:
        entry = 0
        while entry < len(self.buffer):
            block, entry = self.buffer.gather(entry, self.block_size)
            yield block


class _Feed:
    """Blocks, and how far into them the last buffer got."""

    def __init__(self, batches: Iterable[Iterable[Block]]) -> None:
        self._blocks = chain.from_iterable(batches)
        self._block: Block | None = None
        self._start = 0
        self.ended = False

    def fill(self, buffer: MapBuffer) -> Block | None:
        """Returns, instead, a first record that the buffer has no room for."""
        took_some = False
        while True:
            if self._block is None or self._start == len(self._block):
                self._block = None
                self._block, self._start = next(self._blocks, None), 0
                if self._block is None:
                    self.ended = True
                    return None
            start, self._start = self._start, buffer.add(self._block, self._start)
            took_some |= self._start > start
            if self._start < len(self._block):
                return None if took_some else self._take_one(self._block)

    def _take_one(self, block: Block) -> Block:
        alone = block if block.records == 1 else block.frame_at(self._start)
        self._start += len(alone)
        return alone


class Collector:
    def __init__(
        self,
        budget: Budget,
        sorter: type[SorterBase],
        store: SpillStore,
        stats: Stats,
        stage: Stage,
        operation: Operation | None = None,
    ) -> None:
        self._budget, self._sorter, self._store, self._stats = budget, sorter, store, stats
        self._stage, self._operation = stage, operation
        buffers, size = budget.buffers(one_each=operation is not None)
        self._kept_tallies = size // 16 if operation is not None else 0
        self._unallocated = [(size - self._kept_tallies) // sorter.memory_factor] * buffers
        self._turn: AbstractContextManager[object] = (
            threading.Lock() if operation is None else nullcontext()
        )
        self._numbers = count()
        self._runs: dict[int, Run] = {}
        self._sorted: deque[tuple[int, BufferedRun]] = deque()
        self._overflowed = False

    def sort(self, batches: Iterable[Iterable[Block]]) -> Merge:
        """Threads take whole batches, which may be lazy, and expand them at the same time."""
        runs = self._collect(batches)
        if self._runs:
            return merge_runs(runs, self._budget, self._store, self._stats, self._stage)
        self._stats.enter("merge")
        return Merge(runs, self._budget)

    def _collect(self, batches: Iterable[Iterable[Block]]) -> list[Run]:
        if self._budget.threads:
            self._work_in_threads(threads.Shared(batches))
        else:
            self._work(_Feed(batches))
        resident = sum(run.buffer.shrink() for _, run in self._sorted)
        runs = [*self._runs.values(), *(run for _, run in self._sorted)]
        sizes = [run.largest_block for run in runs]
        while self._runs and self._sorted and not self._budget.can_merge(sizes, resident):
            number, run = self._sorted.popleft()
            resident -= run.buffer.shrink()
            self._spill(number, self._stage(run.blocks()))
        by_number = {**self._runs, **dict(self._sorted)}
        return [by_number[number] for number in sorted(by_number)]

    def _work_in_threads(self, batches: threads.Shared[Iterable[Block]]) -> None:
        outcomes: SimpleQueue[BaseException | None] = SimpleQueue()
        common = _Feed(batches)

        def work() -> None:
            try:
                self._work(common if self._operation is None else _Feed(batches))
                outcomes.put(None)
            except BaseException as error:
                batches.stopped = True
                outcomes.put(error)

        for _ in range(self._budget.threads):
            threads.start(work)
        for left in reversed(range(self._budget.threads)):
            if error := outcomes.get():
                errors = [error]
                if isinstance(error, RecordError) and self._operation is not None:
                    with suppress(Empty):
                        for _ in range(left):
                            errors.append(outcomes.get(timeout=_WAIT_FOR_EARLIER_ERROR) or error)
                raise min(errors, key=lambda failure: getattr(failure, "position", 0))

    def _work(self, feed: _Feed) -> None:
        buffer = None
        while not feed.ended:
            if buffer is None and self._overflowed:
                buffer = self._evict()
            with self._turn:
                if buffer is None and not feed.ended:
                    buffer = self._allocate()
                if buffer is None:
                    continue
                number = next(self._numbers)
                oversized = feed.fill(buffer)
            if oversized:
                self._spill(number, self._stage([oversized]))
                del oversized
            elif len(buffer):
                self._sorter.sort_buffer(buffer)
                self._sorted.append((number, BufferedRun(buffer, self._budget.block_size)))
                buffer = None

    def _allocate(self) -> MapBuffer | None:
        try:
            return MapBuffer(self._unallocated.pop(), self._operation)
        except IndexError:
            self._overflowed = True
            return None

    def _evict(self) -> MapBuffer:
        """Empty the oldest sorted buffer. A few tallies go back into it, and not to disk."""
        number, run = self._sorted.popleft()
        blocks = iter(self._stage(run.blocks()))
        kept: list[Block] = []
        while sum(map(len, kept)) < self._kept_tallies:
            if (block := next(blocks, None)) is None:
                run.buffer.clear()
                for block in kept:  # a sixteenth of the buffer always fits
                    run.buffer.add(block, 0)
                return run.buffer
            kept.append(block)
        self._spill(number, chain(kept, blocks))
        run.buffer.clear()
        return run.buffer

    def _spill(self, number: int, blocks: Iterable[Block]) -> None:
        self._runs[number] = self._store.write(blocks)
        self._stats.add("spills")
