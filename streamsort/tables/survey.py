"""What the threads learn about a table as they encode it, and what is judged once it has ended."""

from __future__ import annotations

import threading
from collections.abc import Callable, Collection
from functools import partial

from streamsort._core import Findings, Reading
from streamsort.base.errors import UsageError
from streamsort.tables import verdicts, wording
from streamsort.tables.question import Column, Name, Question
from streamsort.tables.rows import Rows
from streamsort.tables.statistics import ColumnStatistics, position_of

Verdict = Callable[[ColumnStatistics], None]


class _Earliest:
    """A message about the earliest row that was offered. Most offers never have to word theirs."""

    def __init__(self) -> None:
        self.message = ""
        self._position = (0, 0)

    def offer(self, rows: Rows, offset: int, word: Callable[[Rows, int], str]) -> None:
        position = position_of(rows, offset)
        if not self.message or position < self._position:
            self.message, self._position = word(rows, offset), position


class Survey:
    def __init__(
        self, question: Question, is_json: bool, is_ranked: bool, of_words: Collection[Name]
    ) -> None:
        """`of_words` are the columns in which the first rows have words."""
        self._question = question
        self._lock = threading.Lock()
        self._bad_rows = 0
        self._first_bad_row = _Earliest()
        self._absent = dict(enumerate(question.names)) if is_json else {}
        self._first_members = _Earliest()
        self._of_words = of_words
        extremes = [call.column for call in question.calls if call.aggregate.needs_order]
        ranked = [call.column for call in question.calls[:1] if is_ranked and call.aggregate.picks]
        self._extremes = extremes
        self._ordered = extremes + ranked if question.calls else list(question.keys)
        self._verdicts = {
            index: verdicts
            for index, column in enumerate(question.columns)
            if (verdicts := self._verdicts_on(index, column))
        }
        self._statistics = {index: ColumnStatistics() for index in self._verdicts}

    @property
    def watched(self) -> list[int]:
        """The columns whose every value the core must note."""
        return list(self._verdicts)

    def add(self, findings: Findings, rows: Rows, start: int) -> None:
        """The findings are about the rows from the offset `start` on."""
        with self._lock:
            if bad := findings.first_bad_row:
                self._bad_rows += findings.bad_rows
                word = partial(wording.bad_row, self._question, bad)
                self._first_bad_row.offer(rows, start + bad.offset, word)
            if self._absent and findings.first_good_row is not None:
                present = findings.ever_present
                self._absent = {i: name for i, name in self._absent.items() if not present[i]}
                if self._absent:
                    offset = start + findings.first_good_row
                    self._first_members.offer(rows, offset, wording.members)
            if self._statistics:
                found = findings.statistics
                for index, statistics in self._statistics.items():
                    statistics.add(found[index], rows, start)

    def judge(self) -> None:
        """Fail if the whole input shows that the answer would mislead."""
        if self._absent and self._first_members.message:
            name = self._absent[min(self._absent)]
            raise UsageError(f"{wording.absent(name)}; {self._first_members.message}")
        for index, column_verdicts in self._verdicts.items():
            for verdict in column_verdicts:
                verdict(self._statistics[index])

    def report_on_bad_rows(self) -> str:
        """Empty if none was skipped."""
        if self._bad_rows == 0:
            return ""
        if self._bad_rows == 1:
            return f"skipped 1 bad row: {self._first_bad_row.message}"
        return f"skipped {self._bad_rows} bad rows; the first is {self._first_bad_row.message}"

    def _verdicts_on(self, index: int, column: Column) -> list[Verdict]:
        question = self._question
        found: list[Verdict] = []
        if column.function and not question.time_format:
            found.append(partial(verdicts.require_unix_times, column))
        if column.skips_markers and column.takes_text and question.missing is None:
            has_words = column.name in self._of_words
            found.append(partial(verdicts.require_plain_markers, column, has_words))
        if (number := index - len(question.keys) - len(question.arguments)) >= 0:
            return found + verdicts.on_condition(question, question.conditions[number])
        if column.reading is Reading.ANY and column in self._ordered:
            found.append(partial(verdicts.require_order, question, column))
        if column.reading is Reading.ANY and column in self._extremes:
            found.append(partial(verdicts.require_one_kind, column))
        return found
