"""The fork server from which tasks start. It loads mrjob while the launcher does the same."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager

from streamsort.system.forkserver import ForkServer

WORKER = [sys.executable, os.path.join(os.path.dirname(os.path.abspath(__file__)), "worker.py")]

_OWNER = os.getpid()
_early: ForkServer | None = None


def start_early() -> None:
    """It serves any of this process's jobs that it can."""
    global _early
    _early = ForkServer(WORKER, os.environ)


def stop_early() -> None:
    if _early and os.getpid() == _OWNER:  # and not a process that the script has forked
        _early.close()


@contextmanager
def serving(environment: Mapping[str, str]) -> Iterator[ForkServer]:
    if _early and _early.can_stand_in(environment):
        yield _early
    else:
        with closing(ForkServer(WORKER, environment)) as server:
            yield server
