"""A process that cleans up after its parent, however the parent ends.

It watches a pipe, the lifeline, whose other end only the parent holds. Its arguments are one of:

    remove LIFELINE PATH             remove a file or a folder
    run LIFELINE REPORT COMMAND...   run a command, and end all that it starts
"""

from __future__ import annotations

import errno
import os
import signal
import sys
from collections.abc import Callable

from streamsort.system import linux

_CANNOT_RUN = 127


def supervise(work: Callable[[], int], lifeline: int, report: int) -> None:
    """Do `work` in a new process and write its exit code to `report`. Kill what is left of its
    descendants as soon as it fails or the lifeline closes."""
    import _thread

    # Orphans come to us, even those that have left the process group.
    linux.adopt_orphans()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    if (worker := os.fork()) == 0:
        try:
            os.setpgid(0, 0)
            linux.signal_when_orphaned(signal.SIGKILL)
            os.close(lifeline)
            os.close(report)
            os._exit(work())
        finally:
            os._exit(1)
    for low, high in _gaps(sorted((lifeline, report))):
        os.closerange(low, high)
    ending = _thread.allocate_lock()

    def watch() -> None:
        os.read(lifeline, 1)
        with ending:
            _kill_descendants(worker)
            os._exit(0)

    _thread.start_new_thread(watch, ())
    try:
        while (ended := os.wait())[0] != worker:
            pass  # an orphan
        code = os.waitstatus_to_exitcode(ended[1])
        with ending:
            if code:
                _kill_descendants(worker)
            os.write(report, b"%d" % code)
    except OSError:
        pass  # the lifeline closed first
    os.close(report)
    while True:
        signal.pause()


def _gaps(kept: list[int]) -> list[tuple[int, int]]:
    edges = [-1, *kept, os.sysconf("SC_OPEN_MAX")]
    return [
        (edges[i] + 1, edges[i + 1]) for i in range(len(edges) - 1) if edges[i] + 1 < edges[i + 1]
    ]


def _kill_descendants(group: int) -> None:
    if not linux.ENABLED:
        _kill(-group)
        return
    # Each death makes its children ours, until there are none.
    while killed := [child for child in _children() if _kill(child)]:
        for child in killed:
            try:
                os.waitpid(child, 0)
            except ChildProcessError:  # the other thread got there first
                continue


def _kill(victim: int) -> bool:
    try:
        os.kill(victim, signal.SIGKILL)
    except OSError:
        return False
    return True


def _children() -> list[int]:
    try:
        os.waitpid(-1, os.WNOHANG)
    except ChildProcessError:  # quicker than looking at every process to find none
        return []
    return linux.children()


def _execute(command: list[str]) -> int:
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these
        signal.signal(number, signal.SIG_DFL)
    # Python may have changed LC_CTYPE for its own sake.
    if locale := os.environ.pop("STREAMSORT_LC_CTYPE", ""):
        os.environ["LC_CTYPE"] = locale
    else:
        os.environ.pop("LC_CTYPE", None)
    try:
        try:
            os.execvp(command[0], command)
        except OSError as error:
            if error.errno != errno.ENOEXEC:  # a script with no #! line
                raise
            os.execv("/bin/sh", ["sh", "-c", 'exec "$0" "$@"', *command])
    except OSError as error:
        print(f"cannot run {command[0]!r}: {error.strerror}", file=sys.stderr, flush=True)
    return _CANNOT_RUN


def remove(path: str) -> None:
    if os.path.isdir(path):
        from shutil import rmtree
        from time import sleep

        for _ in range(50):  # a dying task may still be adding files
            rmtree(path, ignore_errors=True)
            if not os.path.exists(path):
                break
            sleep(0.02)
    elif os.path.lexists(path):
        os.unlink(path)


def main(action: str, lifeline: str, *arguments: str) -> None:
    if action == "run":
        supervise(lambda: _execute(list(arguments[1:])), int(lifeline), int(arguments[0]))
    else:
        os.read(int(lifeline), 1)
        remove(arguments[0])
