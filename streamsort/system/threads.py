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
_SECONDS_FOR_A_THREAD = 5  # to end; one that takes longer is waiting for a pipe
_current = threading.local()


class Abandoned(Exception):
    """Another thread's failure has been reported, so what this one waits for will never come."""


class Crew:
    """The threads that are started inside its `with` blocks, and by those.

    A library must see them end, since one that was in the core when Python exits would abort it.
    """

    def __init__(self) -> None:
        self.threads: list[threading.Thread] = []
        self.is_joined = False
        self.stops: set[Callable[[], None]] = set()  # each ends some threads that wait for work
        self._outer: list[Crew | None] = []

    def __enter__(self) -> None:
        self._outer.append(getattr(_current, "crew", None))
        _current.crew = self

    def __exit__(self, *_error: object) -> None:
        _current.crew = self._outer.pop()

    def next(self, items: Iterator[Item]) -> Item | None:
        with self:
            return next(items, None)

    def dismiss(self, stop: Callable[[], object]) -> None:
        """The garbage collector may call this on any thread, and none can wait for itself."""
        if is_one_of_ours():
            threading.Thread(target=stop).start()
        else:
            stop()

    def join(self) -> None:
        """After a failure, its traceback may still hold maps that nobody will finish."""
        self.is_joined = True
        for stop in list(self.stops):
            stop()
        while self.threads:
            self.threads.pop().join(_SECONDS_FOR_A_THREAD)


def is_one_of_ours() -> bool:
    return threading.current_thread().name == _NAME


def start(work: Callable[[], object]) -> threading.Thread:
    crew: Crew | None = getattr(_current, "crew", None)

    def work_in_crew() -> None:
        _current.crew = crew
        work()

    thread = threading.Thread(target=work_in_crew, name=_NAME, daemon=True)
    try:
        thread.start()
    except RuntimeError as error:
        raise StorageError(
            "cannot start a thread; try a smaller buffer, or fewer threads"
        ) from error
    if crew:
        crew.threads.append(thread)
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

    def stop() -> None:
        stopped.set()
        for _ in range(threads):
            permits.put(None)
        boxes.put(None)

    crew: Crew = getattr(_current, "crew", None) or Crew()
    crew.stops.add(stop)
    try:
        if crew.is_joined:
            raise Abandoned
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
        if stopped.is_set():
            raise Abandoned
    finally:
        crew.stops.discard(stop)
        stop()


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
