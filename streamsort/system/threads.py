"""Threads for stages whose loops release the GIL.

They are daemons, unlike those of concurrent.futures: a failure must not wait for a thread that
is blocked on a silent pipe.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from queue import SimpleQueue

from streamsort.base.errors import StorageError
from streamsort.base.hints import Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def start(work: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    try:
        thread.start()
    except RuntimeError as error:
        raise StorageError("cannot start a thread; try a smaller --parallel or -S") from error
    return thread


class Shared(Generic[Item]):
    """An iterator that threads may take turns at."""

    def __init__(self, items: Iterable[Item]) -> None:
        self._items = iter(items)
        self._lock = threading.Lock()
        self.stopped = False

    def __iter__(self) -> Shared[Item]:
        return self

    def __next__(self) -> Item:
        with self._lock:
            if self.stopped:
                raise StopIteration
            return next(self._items)


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like `map`, with at most one result more than `threads` in hand at a time."""
    if threads < 2:
        yield from map(function, items)
        return
    outcomes: SimpleQueue[SimpleQueue[Result | BaseException] | None] = SimpleQueue()
    room: SimpleQueue[bool] = SimpleQueue()

    def announced() -> Iterator[tuple[Item, SimpleQueue[Result | BaseException]]]:
        outcome: SimpleQueue[Result | BaseException] = SimpleQueue()
        try:
            for item in items:
                outcomes.put(outcome)
                yield item, outcome
                outcome = SimpleQueue()
        except BaseException as error:
            outcome.put(error)
            outcomes.put(outcome)
        outcomes.put(None)

    tasks = Shared(announced())

    def work() -> None:
        while room.get() and (task := next(tasks, None)):
            try:
                task[1].put(function(task[0]))
            except BaseException as error:
                task[1].put(error)
            del task

    try:
        room.put(True)
        for _ in range(threads):
            room.put(True)
            start(work)
        while outcome := outcomes.get():
            result = outcome.get()
            if isinstance(result, BaseException):
                raise result
            yield result
            del result
            room.put(True)
    finally:
        tasks.stopped = True
        for _ in range(threads):
            room.put(False)
