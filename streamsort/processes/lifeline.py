"""This process's end of its supervisors. Cutting a lifeline starts the clean-up, and so does any
exit, since the system then closes it."""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from streamsort.errors import reporting

_SUPERVISOR = os.path.join(os.path.dirname(__file__), "supervisor.py")
_held: list[Lifeline] = []


class Lifeline:
    def __init__(self) -> None:
        self.far_end, self._near_end = os.pipe()
        self._wait: Callable[[], object] | None = None
        self._lock = threading.RLock()

    def attach(self, wait: Callable[[], object]) -> None:
        """A supervisor has the far end now, and `wait` waits for it to exit."""
        os.close(self.far_end)
        self._wait = wait
        _held.append(self)

    def spawn(self, action: str, *arguments: str, keep: tuple[int, ...] = (), **options: Any) -> Any:
        from subprocess import Popen

        with reporting("start a process"):
            process = Popen(
                [sys.executable, "-IS", _SUPERVISOR, action, str(self.far_end), *arguments],
                pass_fds=(self.far_end, *keep),
                start_new_session=True,  # so that it outlives a signal to our process group
                **options,
            )
        self.attach(process.wait)
        return process

    def disown(self) -> None:
        """In a forked process, which must not keep its parent's lifeline alive."""
        os.close(self._near_end)

    def close(self) -> None:
        with self._lock:
            if wait := self._wait:
                self._wait = None
                with suppress(BrokenPipeError):  # in case users' code forked with this end open
                    os.write(self._near_end, b"!")
                os.close(self._near_end)
                wait()
                _held.remove(self)


def cut_all() -> None:
    """Clean up now, latest first, so that processes end before their folders go."""
    for lifeline in reversed(_held.copy()):
        lifeline.close()


def disown_all() -> None:
    while _held:
        _held.pop().disown()


@contextmanager
def removed_at_exit(path: str) -> Iterator[None]:
    from subprocess import DEVNULL

    with closing(Lifeline()) as lifeline:
        lifeline.spawn("remove", path, stdin=DEVNULL, stdout=DEVNULL)
        yield
