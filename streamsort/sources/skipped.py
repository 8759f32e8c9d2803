"""The count of the bad rows that were left out, in all the sources of one pipeline."""

from __future__ import annotations

import threading
from collections.abc import Callable
from itertools import count

from streamsort.columns.statistics import Position


class Skipped:
    """Chunks come in any order, and the row that stands for them all is the earliest."""

    def __init__(self) -> None:
        self.count = 0
        self.first: str | None = None  # its place and its fault
        self._first_position: tuple[int, Position] | None = None
        self._source_numbers = count()
        self._lock = threading.Lock()

    def new_source(self) -> int:
        return next(self._source_numbers)

    def add(self, rows: int, position: tuple[int, Position], describe: Callable[[], str]) -> None:
        """`position` and `describe` are about the first of those rows."""
        with self._lock:
            self.count += rows
            if self._first_position is None or position < self._first_position:
                self._first_position, self.first = position, describe()

    def report(self) -> str:
        """Empty if none was skipped."""
        if self.count > 1:
            return f"skipped {self.count} bad rows; the first is {self.first}"
        return f"skipped 1 bad row: {self.first}" if self.count else ""
