"""Running the tasks of one phase, several at a time.

Tasks start in the order of their numbers. When one fails, those after it are stopped, and those
before it get a moment to end. The failure reported is that of the lowest number, which is the one
that running them one at a time would report, unless an earlier task is slow to fail.
"""

from __future__ import annotations

import selectors
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import NamedTuple

from streamsort.base.errors import reporting
from streamsort.runner.console import Console
from streamsort.runner.failures import TaskFailed
from streamsort.runner.slot import Outcome, Slot
from streamsort.runner.task import Task

_GRACE_SECONDS = 2  # for earlier tasks to end, once one has failed
_SECONDS_BETWEEN_UPDATES = 0.2
_NEARLY_DONE = 0.99  # a task that has read all its input still has work to do


class Scheduler(NamedTuple):
    cores: int
    console: Console

    def run(
        self, phase: str, tasks: Sequence[Task], work: Callable[[Task], object], at_once: int
    ) -> list[Outcome]:
        """Outcomes come in the order of `tasks`."""
        for task in tasks:
            task.threads = max(1, self.cores // min(len(tasks), at_once))
        by_number = {task.number: task for task in tasks}
        waiting = deque(sorted(by_number))
        with closing(_Pool(by_number, work, self.console)) as pool:
            while waiting or pool.running:
                while waiting and len(pool.running) < at_once:
                    pool.start(by_number[waiting.popleft()])
                if not waiting:
                    pool.close_idle()
                pool.attend()
                if pool.failures:
                    raise pool.first_failure()
                self.console.progress(phase, pool.tasks_done() / len(tasks))
        return [pool.outcomes[task.number] for task in tasks]


class _Pool:
    """The slots that are running a task, and what became of the other tasks, by their numbers."""

    def __init__(
        self, tasks: dict[int, Task], work: Callable[[Task], object], console: Console
    ) -> None:
        self.running: list[Slot] = []
        self.outcomes: dict[int, Outcome] = {}
        self.failures: dict[int, TaskFailed] = {}
        self._tasks, self._work, self._console = tasks, work, console
        self._idle: list[Slot] = []
        self._selector = selectors.PollSelector()

    def start(self, task: Task) -> None:
        with reporting("start a task"):
            slot = self._idle.pop() if self._idle else Slot(self._tasks, self._work)
        self.running.append(slot)
        slot.start(task)
        self._selector.register(slot.stderr, selectors.EVENT_READ, slot)
        self._selector.register(slot.outcomes, selectors.EVENT_READ, slot)

    def attend(self) -> None:
        """Wait a little for tasks to write to stderr or to end, and deal with those that do."""
        ready: set[Slot] = {key.data for key, _ in self._selector.select(_SECONDS_BETWEEN_UPDATES)}
        for slot in ready:
            if data := slot.read_stderr():
                self._show_stderr(slot, data)
            else:
                self._collect(slot)

    def tasks_done(self) -> float:
        under_way = sum(min(slot.progress, _NEARLY_DONE) for slot in self.running)
        return len(self.outcomes) + under_way

    def first_failure(self) -> TaskFailed:
        deadline = time.monotonic() + _GRACE_SECONDS
        while True:
            first = min(self.failures)
            for slot in self.running.copy():
                if slot.task.number > first:
                    self._set_aside(slot)
            self.close_idle()
            if not self.running or time.monotonic() > deadline:
                return self.failures[first]
            self.attend()

    def close_idle(self) -> None:
        while self._idle:
            self._idle.pop().close()

    def close(self) -> None:
        for slot in self.running.copy():
            self._set_aside(slot)
        self.close_idle()
        self._selector.close()

    def _show_stderr(self, slot: Slot, data: bytes) -> None:
        old_status = slot.log.status
        self._console.stderr(slot.task, slot.log.feed(data))
        if slot.log.status != old_status:
            self._console.status(slot.task, slot.log.status)

    def _collect(self, slot: Slot) -> None:
        try:
            self.outcomes[slot.task.number] = slot.finish()
        except TaskFailed as failure:
            self.failures[slot.task.number] = failure
        self._set_aside(slot)

    def _set_aside(self, slot: Slot) -> None:
        self._selector.unregister(slot.stderr)
        self._selector.unregister(slot.outcomes)
        self.running.remove(slot)
        self._idle.append(slot)
