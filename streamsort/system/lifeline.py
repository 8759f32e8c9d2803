"""This process's end of its supervisors. Cutting a lifeline starts the clean-up, and so does any
exit, since the system then closes it."""

from __future__ import annotations

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress

from streamsort.base.errors import reporting
from streamsort.base.hints import Any, NoReturn

_ABOVE_PACKAGE = os.path.dirname(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
_CALL_MAIN = (
    "import importlib, sys; sys.path.append(sys.argv[1]);"
    "importlib.import_module(sys.argv[2]).main(*sys.argv[3:])"
)
_held: list[Lifeline] = []


def helper_command(module: str, *arguments: str) -> list[str]:
    """Calls `main` of one of our modules, in a Python that starts fast and ignores the user's."""
    return [sys.executable, "-IS", "-c", _CALL_MAIN, _ABOVE_PACKAGE, module, *arguments]


def describe_exit(code: int | None) -> str:
    if code is None:
        return "lost its supervisor"
    if code < 0:
        return f"was killed by signal {-code} ({signal.strsignal(-code)})"
    return f"exited with status {code}"


class Lifeline:
    """Call one of `run`, `fork` and `remove`. Supervisors have sessions of their own, so that they
    outlive a signal to our process group."""

    def __init__(self) -> None:
        self._far_end, self._near_end = os.pipe()
        self.report, self._far_report = os.pipe()  # readable once the work has ended
        self._wait: Callable[[], object] | None = None
        self._lock = threading.RLock()

    def run(
        self,
        command: Sequence[str],
        streams: Sequence[int],
        environment: Mapping[str, str],
        folder: str | None,
    ) -> None:
        stdin, stdout, stderr = streams
        kept = {**environment, "STREAMSORT_LC_CTYPE": environment.get("LC_CTYPE", "")}
        arguments = [str(self._far_report), *command]
        self._spawn(
            "run", arguments, stdin=stdin, stdout=stdout, stderr=stderr, env=kept, cwd=folder
        )

    def fork(self, work: Callable[[], int], streams: Sequence[int]) -> None:
        """`work` has only its three streams open, and returns an exit code."""
        import ctypes  # noqa: F401  (loaded once here, and not by every supervisor)

        from streamsort.system import supervisor

        def with_own_streams() -> int:
            for number, descriptor in enumerate(streams):
                os.dup2(descriptor, number)
            os.closerange(3, os.sysconf("SC_OPEN_MAX"))
            return work()

        with reporting("start a process"):
            pid = os.fork()
        if pid == 0:
            try:
                os.setsid()
                _held.clear()
                for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                    signal.signal(number, signal.SIG_DFL)
                supervisor.supervise(with_own_streams, self._far_end, self._far_report)
            finally:
                os._exit(1)
        self._attach(lambda: os.waitpid(pid, 0))

    def remove(self, path: str) -> None:
        from subprocess import DEVNULL

        self._spawn("remove", [path], stdin=DEVNULL, stdout=DEVNULL)

    def exit_code(self) -> int | None:
        """Wait for the work to end."""
        return int(text) if (text := os.read(self.report, 16)) else None

    def cut(self) -> None:
        """Clean up, and wait until that is done. Any thread may call this, at any time."""
        with self._lock:
            if wait := self._wait:
                self._wait = None
                with suppress(BrokenPipeError):  # users' code may have forked with this end open
                    os.write(self._near_end, b"!")
                os.close(self._near_end)
                wait()
                _held.remove(self)

    def close(self) -> None:
        self.cut()
        os.close(self.report)

    def _spawn(self, action: str, arguments: list[str], **options: Any) -> None:
        from subprocess import Popen

        with reporting("start a process"):
            process = Popen(
                helper_command(
                    "streamsort.system.supervisor", action, str(self._far_end), *arguments
                ),
                pass_fds=(self._far_end, self._far_report),
                start_new_session=True,
                **options,
            )
        self._attach(process.wait)

    def _attach(self, wait: Callable[[], object]) -> None:
        os.close(self._far_end)
        os.close(self._far_report)
        self._wait = wait
        _held.append(self)


def cut_all() -> None:
    """Latest first, so that processes end before their folders go."""
    for lifeline in reversed(_held.copy()):
        lifeline.cut()


def die_of(number: int, _frame: object = None) -> NoReturn:
    """Clean up, and then end as the signal would have ended us."""
    cut_all()
    signal.signal(number, signal.SIG_DFL)
    os.kill(os.getpid(), number)
    os._exit(128 + number)


@contextmanager
def removed_at_exit(path: str) -> Iterator[None]:
    with closing(Lifeline()) as lifeline:
        lifeline.remove(path)
        yield
