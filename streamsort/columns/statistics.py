"""What one column's values have looked like, added up over the chunks of a table.

Chunks come in any order, so wherever one row stands for many, it is the earliest.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection

from streamsort._core import Likeness, Statistics
from streamsort.columns.column import Column, Condition

NUMBERS = (Likeness.NUMBER, Likeness.INFINITY)
TIMES = (Likeness.TIME, Likeness.COMPACT_TIME)
CLOCKS = (Likeness.CLOCK, Likeness.SHORT_CLOCK, Likeness.LONG_CLOCK)
# What a person would read as an amount or a date, and would be out of order as text.
LOOKALIKES = (Likeness.SEPARATED, Likeness.AMOUNT, Likeness.MEASURE, Likeness.QUOTED, Likeness.DATE)
TEXT = (Likeness.WORDS, Likeness.UNCLEAR, Likeness.NEAR_TIME, *CLOCKS, *LOOKALIKES)

# The number of a row's file, and the bytes of that file's rows that come before it.
Position = tuple[int, int]


class Example:
    def __init__(self, text: bytes, position: Position, place: str) -> None:
        self.text = text
        self.position = position
        self.place = place


class ColumnStatistics:
    def __init__(self) -> None:
        self._counts: Counter[Likeness] = Counter()
        self._firsts: dict[Likeness, Example] = {}
        self.matches = 0  # of a condition's constant

    def add(self, statistics: Statistics, start: Position, place: Callable[[int], str]) -> None:
        """They are about the rows from `start` on, which `place` names by their offsets."""
        self.matches += statistics.matches
        for likeness, count, offset, text in statistics.seen:
            self._counts[likeness] += count
            first, position = self._firsts.get(likeness), (start[0], start[1] + offset)
            if first is None or position < first.position:
                self._firsts[likeness] = Example(text, position, place(offset))

    def count(self, *likenesses: Likeness) -> int:
        return sum(self._counts[likeness] for likeness in likenesses)

    def first(self, likenesses: Collection[Likeness]) -> Example | None:
        examples = (first for likeness, first in self._firsts.items() if likeness in likenesses)
        return min(examples, key=lambda example: example.position, default=None)


class Watch:
    """The statistics that a source is to gather, and a verdict that may then raise an error."""

    def __init__(
        self, subject: Column | Condition, verdict: Callable[[ColumnStatistics], None]
    ) -> None:
        self.subject = subject
        self.statistics = ColumnStatistics()
        self._verdict = verdict

    def check(self) -> None:
        self._verdict(self.statistics)
