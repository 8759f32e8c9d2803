"""One task in a supervised process of its own, as its parent sees it.

The process is a fork, so the task and its work need no pickling. Only the outcome does, which
comes back in a file. The task's stderr comes back on a pipe, and its progress in shared memory.
"""

from __future__ import annotations

import mmap
import os
import pickle
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from streamsort.base.errors import StreamsortError, TaskError
from streamsort.pipeline.stats import Counts
from streamsort.runner import workspace
from streamsort.runner.counters import TaskLog
from streamsort.runner.task import Task
from streamsort.system import supervisor
from streamsort.system.descriptors import write_all
from streamsort.system.lifeline import Lifeline, describe_exit


class _Outcome(NamedTuple):
    failure: str | None
    result: Any = None
    counters: Counts | None = None
    discards_reports: bool = False


class Attempt:
    def __init__(self, task: Task, work: Callable[[Task], object]) -> None:
        self.task = task
        self.log = TaskLog(task.settings.reporter_prefix)
        self._progress = memoryview(mmap.mmap(-1, 8)).cast("d")
        self._outcome_file = Path(f"{task.home}.outcome")
        self._lifeline = Lifeline()
        self.ended = self._lifeline.report  # becomes readable when the process has ended
        self.stderr, its_stderr = os.pipe()
        self._lifeline.fork(lambda: self._run_in_child(work), [its_stderr] * 3)
        os.close(its_stderr)

    @property
    def progress(self) -> float:
        return self._progress[0]

    def finish(self, counters: Counts) -> Any:
        """Wait for the process. Add to `counters` and return its result, or raise TaskError."""
        code = self._lifeline.exit_code()
        self._lifeline.cut()
        self._read_rest_of_stderr()
        if code != 0:
            raise self._failure(f"its process {describe_exit(code)}")
        outcome: _Outcome = pickle.loads(self._outcome_file.read_bytes())
        if outcome.failure is not None:
            raise self._failure(outcome.failure)
        counters.update(outcome.counters)
        if not outcome.discards_reports:
            counters.update(self.log.counters)
        supervisor.remove(str(self.task.home))
        return outcome.result

    def close(self) -> None:
        """Stop the process and its descendants, if they still run."""
        self._lifeline.close()
        os.close(self.stderr)

    def _run_in_child(self, work: Callable[[Task], object]) -> int:
        task = self.task
        task.report_progress = self._set_progress
        try:
            task.home.mkdir()
            workspace.link_into(task.working_folder, task.context.cache)
            result = work(task)
            outcome = _Outcome(None, result, task.stats.counts, task.discards_reports)
        except (StreamsortError, OSError, MemoryError) as error:
            outcome = _Outcome(failure=str(error) or "out of memory")
        except Exception:
            write_all(2, traceback.format_exc().encode(errors="replace"))
            return 1
        self._outcome_file.write_bytes(pickle.dumps(outcome))
        return 0

    def _set_progress(self, fraction: float) -> None:
        self._progress[0] = fraction

    def _read_rest_of_stderr(self) -> None:
        os.set_blocking(self.stderr, False)
        with open(self.stderr, "rb", closefd=False) as stderr:
            self.log.feed(stderr.read() or b"")
        self.log.feed(b"")

    def _failure(self, cause: str) -> TaskError:
        lines = [f"{self.task} failed: {cause}"]
        if self.log.tail:
            lines.append("The end of its stderr:")
            lines.extend(f"  {line}" for line in self.log.tail)
        return TaskError("\n".join(lines))
