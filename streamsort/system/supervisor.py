"""A process that cleans up after its parent, however the parent ends.

It watches a pipe, the lifeline, whose other end only the parent holds. Its arguments are one of:

    remove LIFELINE PATH             remove a file or a folder
    run LIFELINE REPORT COMMAND...   run a command, and end all that it starts

It starts its clean-up when the lifeline closes or a byte arrives, and exits when that is done.
"""

from __future__ import annotations

import _thread
import errno
import os
import signal
import sys

from streamsort.system import linux

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import NoReturn

# What the parent may write to the lifeline.
CLEAN_UP = b"!"
KEEP_PATH = b"k"

_CANNOT_RUN = 127
_REMOVAL_ATTEMPTS = 50


def fork_worker(lifeline: int, report: int, *held_open: int) -> None:
    """Return in a new process, the worker, and turn this one into its supervisor.

    The supervisor writes the worker's exit code to `report`. It kills what is left of the worker's
    descendants as soon as the worker fails or the lifeline closes. Until it has done so, it keeps
    the descriptors `held_open`.
    """
    own = (lifeline, report, *held_open)
    linux.adopt_orphans()  # even those that have left the process group
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    worker = os.fork()
    if worker == 0:
        os.setpgid(0, 0)
        linux.signal_when_orphaned(signal.SIGKILL)
        for descriptor in own:
            os.close(descriptor)
        return
    try:
        close_all_but(own)
        _supervise(worker, lifeline, report)
    finally:
        os._exit(1)


def close_all_but(kept: Iterable[int]) -> None:
    first = 0
    for descriptor in [*sorted(kept), os.sysconf("SC_OPEN_MAX")]:
        if first < descriptor:
            os.closerange(first, descriptor)
        first = descriptor + 1


def _supervise(worker: int, lifeline: int, report: int) -> NoReturn:
    ending = _thread.allocate_lock()

    def watch_lifeline() -> None:
        os.read(lifeline, 1)
        with ending:
            _kill_descendants(worker)
            os._exit(0)

    _thread.start_new_thread(watch_lifeline, ())
    try:
        code = _wait_for(worker)
        with ending:
            if code != 0:
                _kill_descendants(worker)
            os.write(report, b"%d" % code)
    except OSError:
        pass  # the lifeline closed first
    os.close(report)
    while True:
        signal.pause()


def _wait_for(worker: int) -> int:
    """Its exit code. Orphans that end before it are reaped on the way."""
    while True:
        ended, status = os.wait()
        if ended == worker:
            return os.waitstatus_to_exitcode(status)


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

        for _ in range(_REMOVAL_ATTEMPTS):  # a dying task may still be adding files
            rmtree(path, ignore_errors=True)
            if not os.path.exists(path):
                break
            sleep(0.02)
    elif os.path.lexists(path):
        os.unlink(path)


def main(action: str, lifeline: str, *arguments: str) -> None:
    if action == "run":
        report, *command = arguments
        fork_worker(int(lifeline), int(report))
        os._exit(_execute(command))
    if os.read(int(lifeline), 1) != KEEP_PATH:
        remove(arguments[0])
