"""What one column's values have looked like, added up over the chunks of a table.

Chunks come in any order, so wherever one row stands for many, it is the earliest.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

from streamsort._core import Likeness, Statistics
from streamsort.tables.rows import Rows

NUMBERS = (Likeness.NUMBER,)
TIMES = (Likeness.TIME, Likeness.COMPACT_TIME)
CLOCKS = (Likeness.CLOCK, Likeness.SHORT_CLOCK, Likeness.LONG_CLOCK)
# What a person would read as an amount or a date, and would be out of order as text.
LOOKALIKES = (Likeness.SEPARATED, Likeness.AMOUNT, Likeness.MEASURE, Likeness.QUOTED, Likeness.DATE)
TEXT = (Likeness.WORDS, Likeness.UNCLEAR, *CLOCKS, *LOOKALIKES)


class Example:
    """A value, and the row that it is in."""

    def __init__(self, text: bytes, rows: Rows, offset: int) -> None:
        self.text = text
        self.position = position_of(rows, offset)
        self.place = rows.place(offset)


def position_of(rows: Rows, offset: int) -> tuple[int, int]:
    file_number, before = rows.position
    return file_number, before + offset


class ColumnStatistics:
    def __init__(self) -> None:
        self._counts: Counter[Likeness] = Counter()
        self._firsts: dict[Likeness, Example] = {}
        self.matches = 0  # of a condition's constant

    def add(self, statistics: Statistics, rows: Rows, start: int) -> None:
        """They are about the rows from the offset `start` on."""
        self.matches += statistics.matches
        for likeness, count, offset, text in statistics.seen:
            self._counts[likeness] += count
            first = self._firsts.get(likeness)
            if first is None or position_of(rows, start + offset) < first.position:
                self._firsts[likeness] = Example(text, rows, start + offset)

    def count(self, *likenesses: Likeness) -> int:
        return sum(self._counts[likeness] for likeness in likenesses)

    def first(self, likenesses: Collection[Likeness]) -> Example | None:
        examples = (first for likeness, first in self._firsts.items() if likeness in likenesses)
        return min(examples, key=lambda example: example.position, default=None)
