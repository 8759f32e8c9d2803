"""The sort stage on threads of its own, fed by a caller that goes on with its own work.

No thread outlives the sort. One that was still in the core when Python exits would abort it.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterator
from queue import SimpleQueue

from streamsort._core import Block
from streamsort.engine.combining import Shrinking
from streamsort.engine.merge import Merge
from streamsort.engine.resources import Resources
from streamsort.engine.sorting import Sorting
from streamsort.system import threads

_MOST_BLOCKS_WAITING = 4


class BackgroundSort:
    """The threads start with the first full block, so a small sort has none."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._blocks: SimpleQueue[Block | None] = SimpleQueue()
        self._permits: SimpleQueue[None] = SimpleQueue()
        for _ in range(_MOST_BLOCKS_WAITING):
            self._permits.put(None)
        self._sorting: Sorting | None = Sorting(
            _drain(self._blocks, self._permits), resources, Shrinking()
        )
        self._threads: list[threading.Thread] = []
        self._failures: list[BaseException] = []
        self._owner = os.getpid()

    def is_inherited(self) -> bool:
        """A forked child has none of the threads, and shares the parent's spills."""
        return os.getpid() != self._owner

    def add(self, take_block: Callable[[], Block]) -> None:
        """The block is taken only once there is room for it, so that Ctrl-C cannot lose it."""
        while len(self._threads) < self._resources.budget.threads:
            self._threads.append(threads.start(self._work))
        self._raise_any_failure()
        self._permits.get()
        self._blocks.put(take_block())

    def finish(self, last_block: Block) -> Merge:
        self._blocks.put(last_block)
        self._blocks.put(None)
        if not self._threads:
            self._work()
        self._join()
        self._raise_any_failure()
        sorting, self._sorting = self._sorting, None
        assert sorting is not None
        sorting.abandon()
        # The caller holds the GIL while it takes items, so threads would only merge as it waits.
        self._resources.budget.threads = 0
        return sorting.merge()

    def close(self) -> None:
        if self.is_inherited():
            return
        if threads.is_one_of_ours():  # the garbage collector may run on any thread
            threading.Thread(target=self.close).start()
            return
        self._stop()
        self._join()
        self._sorting = None
        self._failures.clear()
        self._resources.store.close()

    def _work(self) -> None:
        try:
            if sorting := self._sorting:
                sorting.work()
        except BaseException as error:
            self._failures.append(error)
            self._stop()

    def _stop(self) -> None:
        if sorting := self._sorting:
            sorting.abandon()
        self._blocks.put(None)
        self._permits.put(None)

    def _join(self) -> None:
        for thread in self._threads:
            thread.join()

    def _raise_any_failure(self) -> None:
        if self._failures:
            raise self._failures[0]


def _drain(blocks: SimpleQueue[Block | None], permits: SimpleQueue[None]) -> Iterator[Block]:
    while (block := blocks.get()) is not None:
        permits.put(None)
        yield block
