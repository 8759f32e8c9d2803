"""Run the filter, and print the share of its CPU time that more cores could not divide.

Only time in the core counts as divisible, and only if it is spent on a worker thread that is not
cutting a slice. So start-up, all Python, and writing the output are serial.
"""

from __future__ import annotations

import sys
import threading
import time
from collections.abc import Callable, Iterator

from streamsort import _core
from streamsort.cli import filter
from streamsort.engine.merge import Merge
from streamsort.system.threads import is_one_of_ours

_WITHOUT_THE_GIL = {
    _core.Stretch: ("load_frames", "pour_into"),
    _core.MapBuffer: ("sort", "clear", "gather"),
    _core.SpillWriter: ("add", "add_sorted", "flush"),
    _core.SpillReader: ("read",),
    _core.Slice: ("merge", "render"),
}
_cutting: set[int] = set()  # the ids of the threads that are cutting a slice
_divisible: list[float] = []


def _timed(method: Callable[..., object]) -> Callable[..., object]:
    def call(*arguments: object) -> object:
        start = time.thread_time()
        result = method(*arguments)
        if is_one_of_ours() and threading.get_ident() not in _cutting:
            _divisible.append(time.thread_time() - start)
        return result

    return call


def _as_cutting(slices: Callable[[Merge], Iterator[object]]) -> Callable[[Merge], Iterator[object]]:
    def cut(merge: Merge) -> Iterator[object]:
        rest = slices(merge)
        while True:
            _cutting.add(threading.get_ident())
            part = next(rest, None)
            _cutting.remove(threading.get_ident())
            if part is None:
                return
            yield part

    return cut


if __name__ == "__main__":
    for owner, names in _WITHOUT_THE_GIL.items():
        for name in names:
            setattr(owner, name, _timed(getattr(owner, name)))
    Merge._slices = _as_cutting(Merge._slices)  # type: ignore[assignment,method-assign]
    filter.run(sys.argv[1:])
    print(1 - sum(_divisible) / time.process_time(), file=sys.stderr)
