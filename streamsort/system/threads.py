"""Threads for stages whose loops release the GIL.

They are daemons, unlike those of concurrent.futures: a failure must not wait for a thread that
is blocked on a silent pipe.
"""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from queue import SimpleQueue

from streamsort.base.errors import StorageError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Item = TypeVar("Item")
    Result = TypeVar("Result")

_NAME = "streamsort"


def is_one_of_ours() -> bool:
    return threading.current_thread().name == _NAME


def start(work: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=work, name=_NAME, daemon=True)
    try:
        thread.start()
    except RuntimeError as error:
        raise StorageError("cannot start a thread; try a smaller --parallel or -S") from error
    return thread


def run_together(work: Callable[[], object], threads: int) -> None:
    """Call `work` on each of some threads, or with none on this one. Raises the first failure."""
    if threads == 0:
        work()
        return
    outcomes: SimpleQueue[BaseException | None] = SimpleQueue()

    def report() -> None:
        try:
            work()
            outcomes.put(None)
        except BaseException as error:
            outcomes.put(error)

    for _ in range(threads):
        start(report)
    for _ in range(threads):
        if (error := outcomes.get()) is not None:
            raise error


def ordered_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like `map`, with at most one result more than `threads` in hand at a time."""
    if threads < 2:
        yield from map(function, items)
        return
    remaining = iter(items)
    taking = threading.Lock()
    # A box is queued when its item is taken, and filled when the result is ready. None is the end.
    boxes: SimpleQueue[SimpleQueue[Result | BaseException] | None] = SimpleQueue()
    permits: SimpleQueue[None] = SimpleQueue()
    stopped = threading.Event()

    def do_next() -> bool:
        box: SimpleQueue[Result | BaseException] = SimpleQueue()
        try:
            with taking:
                try:
                    item = next(remaining)
                except StopIteration:
                    boxes.put(None)
                    return False
                finally:
                    boxes.put(box)
            box.put(function(item))
        except BaseException as error:
            box.put(error)
        return True

    def work() -> None:
        permits.get()
        while not stopped.is_set() and do_next():
            permits.get()

    try:
        permits.put(None)
        for _ in range(threads):
            permits.put(None)
            start(work)
        while box := boxes.get():
            result = box.get()
            if isinstance(result, BaseException):
                raise result
            yield result
            del result  # or it would stay in memory beside the next
            permits.put(None)
    finally:
        stopped.set()
        for _ in range(threads):
            permits.put(None)


@contextmanager
def ticking(tick: Callable[[], object], interval: float, delay: float) -> Iterator[None]:
    """Call `tick` on a thread, after `delay` seconds and then every `interval`."""
    done = threading.Event()

    def run() -> None:
        wait = delay
        while not done.wait(wait):
            tick()
            wait = interval

    thread = start(run)
    try:
        yield
    finally:
        done.set()
        thread.join()
