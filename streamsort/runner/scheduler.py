"""Running the tasks of one phase, several at a time.

Tasks start in the order of their numbers. When one fails, those after it are stopped, and those
before it get a moment to end. The failure reported is that of the lowest number, which is the one
that running them one at a time would report, unless an earlier task is slow to fail.
"""

from __future__ import annotations

import os
import selectors
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import Any, NamedTuple, TypeVar

from streamsort.base.errors import TaskError, reporting
from streamsort.pipeline.stats import Counts
from streamsort.runner.attempt import Attempt
from streamsort.runner.console import Console
from streamsort.runner.task import Task

Result = TypeVar("Result")

_GRACE_SECONDS = 2  # for earlier tasks to end, once one has failed
_SECONDS_BETWEEN_UPDATES = 0.2
_NEARLY_DONE = 0.99  # a task that has read all its input still has work to do


class Scheduler(NamedTuple):
    cores: int
    counters: Counts
    console: Console

    def run(
        self, phase: str, tasks: Sequence[Task], work: Callable[[Task], Result], at_once: int
    ) -> list[Result]:
        """Results come in the order of `tasks`."""
        waiting = deque(sorted(tasks, key=lambda task: task.number))
        with closing(_Pool(self.counters, self.console)) as pool:
            while waiting or pool.running:
                while waiting and len(pool.running) < at_once:
                    task = waiting.popleft()
                    task.threads = max(1, self.cores // min(len(tasks), at_once))
                    pool.start(task, work)
                pool.attend()
                if pool.failures:
                    raise pool.first_failure()
                self.console.progress(phase, pool.tasks_done() / len(tasks))
        return [pool.results[task.number] for task in tasks]


class _Pool:
    """The tasks that are running, and what became of the others, by their numbers."""

    def __init__(self, counters: Counts, console: Console) -> None:
        self.running: list[Attempt] = []
        self.results: dict[int, Any] = {}
        self.failures: dict[int, TaskError] = {}
        self._counters, self._console = counters, console
        self._selector = selectors.PollSelector()

    def start(self, task: Task, work: Callable[[Task], object]) -> None:
        with reporting("start a task"):
            attempt = Attempt(task, work)
        self.running.append(attempt)
        self._selector.register(attempt.stderr, selectors.EVENT_READ, attempt)
        self._selector.register(attempt.ended, selectors.EVENT_READ, attempt)

    def attend(self) -> None:
        """Wait a little for tasks to write to stderr or to end, and deal with those that do."""
        for key, _ in self._selector.select(_SECONDS_BETWEEN_UPDATES):
            attempt: Attempt = key.data
            if attempt not in self.running:
                continue
            if key.fd == attempt.stderr and (data := os.read(key.fd, 1 << 16)):
                self._show_stderr(attempt, data)
            else:
                self._collect(attempt)

    def tasks_done(self) -> float:
        under_way = sum(min(attempt.progress, _NEARLY_DONE) for attempt in self.running)
        return len(self.results) + under_way

    def first_failure(self) -> TaskError:
        deadline = time.monotonic() + _GRACE_SECONDS
        while True:
            first = min(self.failures)
            for attempt in self.running.copy():
                if attempt.task.number > first:
                    self._dismiss(attempt)
            if not self.running or time.monotonic() > deadline:
                return self.failures[first]
            self.attend()

    def close(self) -> None:
        for attempt in self.running.copy():
            self._dismiss(attempt)
        self._selector.close()

    def _show_stderr(self, attempt: Attempt, data: bytes) -> None:
        old_status = attempt.log.status
        self._console.stderr(attempt.task, attempt.log.feed(data))
        if attempt.log.status != old_status:
            self._console.status(attempt.task, attempt.log.status)

    def _collect(self, attempt: Attempt) -> None:
        try:
            self.results[attempt.task.number] = attempt.finish(self._counters)
        except TaskError as failure:
            self.failures[attempt.task.number] = failure
        self._dismiss(attempt)

    def _dismiss(self, attempt: Attempt) -> None:
        self._selector.unregister(attempt.stderr)
        self._selector.unregister(attempt.ended)
        self.running.remove(attempt)
        attempt.close()
