"""Showing a job's progress: a bar on a terminal, and otherwise a line now and then."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from streamsort.base.errors import quoted
from streamsort.runner.task import Task

_SECONDS_BETWEEN_LINES = 5


class Console:
    def __init__(self, say: Callable[[str], None], with_bar: bool, verbose: bool) -> None:
        self._say, self._with_bar, self._verbose = say, with_bar, verbose
        self._bar: Any = None
        self._last_line = time.monotonic()
        self._status_times: dict[str, float] = {}
        self._warnings: set[str] = set()

    def warn(self, text: str) -> None:
        """Once, though a job may be run several times."""
        if text not in self._warnings:
            self._warnings.add(text)
            self._say(f"warning: {text}")

    def progress(self, phase: str, fraction: float) -> None:
        if self._with_bar:
            self._draw(phase, fraction)
        elif fraction == 1 or time.monotonic() > self._last_line + _SECONDS_BETWEEN_LINES:
            self._last_line = time.monotonic()
            self._say(f"{phase} {int(100 * fraction)}%")

    def status(self, task: Task, text: str) -> None:
        shown = quoted(text)[1:-1]
        if self._bar:
            self._bar.set_postfix_str(shown, refresh=False)
        elif time.monotonic() > self._status_times.get(task.name, 0):
            self._status_times[task.name] = time.monotonic() + _SECONDS_BETWEEN_LINES
            self._say(f"{task.name}: {shown}")

    def stderr(self, task: Task, lines: list[str]) -> None:
        for line in lines if self._verbose else ():
            self._say(f"{task.name}: {line}")

    def close(self) -> None:
        if self._bar:
            self._bar.close()
            self._bar = None

    def _draw(self, phase: str, fraction: float) -> None:
        from tqdm import tqdm

        tqdm.monitor_interval = 0  # no thread, since tasks are forked
        layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
        self._bar = self._bar or tqdm(desc=phase, total=100, bar_format=layout)
        self._bar.update(int(100 * fraction) - self._bar.n)
        if fraction == 1:
            self.close()
