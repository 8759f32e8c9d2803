"""Offering the streamsort runner to mrjob: for one job by a base class, or for all in a process.

Every task of a `Job` imports this, on any runner, so the runner itself is loaded only when chosen.
"""

from __future__ import annotations

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mrjob.job import MRJob
from mrjob.step import StepFailedException

from streamsort.base.errors import StreamsortError, UsageError
from streamsort.system.lifeline import die_of

_ALIAS = "streamsort"


class Job(MRJob):  # type: ignore[misc]
    """An MRJob that also accepts `-r streamsort` and `--check-combiner`."""

    def configure_args(self) -> None:
        super().configure_args()
        _add_options(self)

    def run_job(self) -> None:
        with failing_briefly(), _showing_a_quiet_failure(self):
            super().run_job()

    def _runner_class(self) -> Any:
        return _our_runner(self, is_default=False) or super()._runner_class()


def make_default_runner() -> None:
    """Make every MRJob in this process run on streamsort, unless it is given another runner."""
    stock_configure_args = MRJob.configure_args
    stock_run_job = MRJob.run_job
    stock_runner_class = MRJob._runner_class

    def configure_args(job: Any) -> None:
        stock_configure_args(job)
        _add_options(job)

    def run_job(job: Any) -> None:
        if isinstance(job, Job):
            stock_run_job(job)
            return
        with _showing_a_quiet_failure(job):
            stock_run_job(job)

    def runner_class(job: Any) -> Any:
        return _our_runner(job, is_default=True) or stock_runner_class(job)

    MRJob.configure_args = configure_args
    MRJob.run_job = run_job
    MRJob._runner_class = runner_class


@contextmanager
def failing_briefly() -> Iterator[None]:
    """End with one line for an error of ours, and with none for a signal."""
    try:
        yield
    except StreamsortError as error:
        sys.exit(f"streamsort: {error}")
    except KeyboardInterrupt:
        die_of(signal.SIGINT)
    except BrokenPipeError:
        die_of(signal.SIGPIPE)


@contextmanager
def _showing_a_quiet_failure(job: Any) -> Iterator[None]:
    """mrjob logs a failed step and exits, and under --quiet its log goes nowhere."""
    try:
        yield
    except SystemExit as request:
        failure = request.__context__
        if job.options.quiet and isinstance(failure, StepFailedException):
            job.stderr.write(f"{failure}\n".encode(errors="backslashreplace"))
            job.stderr.flush()
        raise


def _add_options(job: Any) -> None:
    actions = {action.dest: action for action in job.arg_parser._actions}
    if "check_combiner" in actions:
        return
    actions["runner"].choices = sorted({*actions["runner"].choices, _ALIAS})
    job.arg_parser.add_argument(
        "--check-combiner",
        action="store_true",
        help="with -r streamsort, first check that combiners do not change the answer",
    )


def _our_runner(job: Any, is_default: bool) -> type | None:
    """The class that is to run this job, if that is ours."""
    checks_combiner = getattr(job.options, "check_combiner", False)
    if job.options.runner is None:
        if not (is_default or checks_combiner):
            return None
    elif job.options.runner != _ALIAS:
        if checks_combiner:
            raise UsageError("--check-combiner needs -r streamsort")
        return None
    from streamsort.mrjob.runner import Runner

    class RunnerOfThisJob(Runner):
        check_combiner = checks_combiner
        script_was_imported = type(job).__module__ != "__main__"

    return RunnerOfThisJob
