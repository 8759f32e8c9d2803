"""The program of an mrjob task: `python worker.py JOB.py --mapper ...`.

It does what `python JOB.py --mapper ...` does, with quicker loops around the job's methods. Started
as a fork server, it first waits for requests. It has then loaded mrjob but nothing of the job's, so
each task imports the script and its libraries for itself, in its own folder and environment.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from functools import wraps
from io import BufferedWriter
from typing import Any

from mrjob.job import MRJob

from streamsort.mrjob import loops, quick_options, stock, streams
from streamsort.mrjob.batches import Batching
from streamsort.mrjob.ending import Ending
from streamsort.mrjob.script import run_as_main, shadows_a_loaded_module, site_is_customized
from streamsort.system import forkserver

_ROLES = ("mapper", "combiner", "reducer")
# A job that overrides one of these may do a task without calling on any of our loops.
_WAYS_IN = ("execute", "run_mapper", "run_combiner", "run_reducer")


class _Hooks:
    """Our changes to MRJob, which all jobs in this process inherit."""

    def __init__(self, writing: Batching | None, reading: Batching | None) -> None:
        self._writing, self._reading = writing, reading
        self.job_has_run = False

    def install(self) -> None:
        for role in _ROLES:
            self._replace(f"run_{role}", self._runner_for(role))
        construct = MRJob.__init__

        def construct_and_look(job: Any, *arguments: Any, **options: Any) -> None:
            construct(job, *arguments, **options)
            if not stock.has_stock_methods(job, *_WAYS_IN):
                self.job_has_run = True

        self._replace("__init__", construct_and_look)

    def _runner_for(self, role: str) -> Callable[[Any, int], None]:
        run_plainly = getattr(MRJob, f"run_{role}")

        def run(job: Any, step_num: int = 0) -> None:
            self.job_has_run = True
            if site_is_customized() or not stock.has_stock_methods(job, "_wrap_protocols"):
                run_plainly(job, step_num)
            elif role == "mapper":
                loops.run_mapper(job, step_num, self._writing)
            else:
                loops.run_combiner_or_reducer(job, step_num, role, self._reading)

        return run

    @staticmethod
    def _replace(name: str, method: Callable[..., None]) -> None:
        stock.ORIGINAL_METHODS[name] = wraps(getattr(MRJob, name))(method)
        setattr(MRJob, name, method)


def main() -> None:
    if sys.argv[1:] == [forkserver.SERVE]:
        if site_is_customized():
            return  # that code must run anew in each task
        MRJob([])  # compiles the patterns that every task's option parser needs
        quick_options.prepare()
        forkserver.serve()
    script, *arguments = sys.argv[1:]
    _run_task(script, arguments)


def _run_task(script: str, arguments: list[str]) -> None:
    batching = Batching.take_from_environment()
    if shadows_a_loaded_module(script):
        os.execv(sys.executable, [sys.executable, script, *arguments])

    is_mapper = "--mapper" in arguments[:2]  # the job's own options come after the step's number
    streams.open_streams(streams.WatchedOutput if batching and is_mapper else BufferedWriter)
    hooks = _Hooks(batching if is_mapper else None, None if is_mapper else batching)
    hooks.install()
    ending = Ending()
    try:
        run_as_main(script, arguments)
    except SystemExit as request:
        if request.code not in (None, 0):
            raise
    if not hooks.job_has_run and _has_unread_input():
        sys.exit(f"{script} ended without running its job; it must call run() on the job's class")
    ending.has_succeeded = True


def _has_unread_input() -> bool:
    try:
        return bool(sys.stdin.buffer.read(1))
    except (AttributeError, ValueError):  # the script has replaced it, or closed it
        return False


if __name__ == "__main__":
    main()
