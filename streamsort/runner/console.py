"""Showing a job's progress: a bar on a terminal, and otherwise a line now and then."""

from __future__ import annotations

import time
from collections.abc import Callable

from streamsort.base.errors import quoted
from streamsort.runner.task import Task
from streamsort.system.progress_bar import ProgressBar

_SECONDS_BETWEEN_LINES = 5


class Console:
    def __init__(self, say: Callable[[str], None], with_bar: bool, verbose: bool) -> None:
        self._say = say
        self._bar = ProgressBar() if with_bar else None
        self._verbose = verbose
        self._status = ""
        self._next_line_at = time.monotonic() + _SECONDS_BETWEEN_LINES
        self._next_status_at: dict[str, float] = {}
        self._warnings: set[str] = set()

    def say(self, line: str) -> None:
        self.close()
        self._say(line)

    def warn(self, text: str) -> None:
        """Once, though a job may be run several times."""
        if text not in self._warnings:
            self._warnings.add(text)
            self.say(f"warning: {text}")

    def progress(self, phase: str, fraction: float) -> None:
        now = time.monotonic()
        if fraction == 1 or (not self._bar and now > self._next_line_at):
            self._next_line_at = now + _SECONDS_BETWEEN_LINES
            self.say(f"{phase} {int(100 * fraction)}%")
        elif self._bar:
            self._bar.draw(phase, fraction, self._status)

    def status(self, task: Task, text: str) -> None:
        self._status = quoted(text)[1:-1]
        now = time.monotonic()
        if not self._bar and now > self._next_status_at.get(task.name, 0):
            self._next_status_at[task.name] = now + _SECONDS_BETWEEN_LINES
            self.say(f"{task.name}: {self._status}")

    def stderr(self, task: Task, lines: list[str]) -> None:
        if self._verbose:
            for line in lines:
                self.say(f"{task.name}: {line}")

    def close(self) -> None:
        if self._bar:
            self._bar.erase()
