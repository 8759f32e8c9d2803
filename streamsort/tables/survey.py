"""What the threads learn about a table as they encode it, and what is judged once it has ended.

Chunks come in any order, so wherever one row stands for many, it is the earliest.
"""

from __future__ import annotations

import threading
from collections.abc import Callable
from functools import partial

from streamsort._core import Census, Findings, Reading
from streamsort.base.errors import RecordError, UsageError
from streamsort.tables import wording
from streamsort.tables.question import Column, Question
from streamsort.tables.rows import Rows


class _Earliest:
    """A message about the earliest row that was offered. Most offers never have to word theirs."""

    def __init__(self) -> None:
        self.message = ""
        self._position = (0, 0)

    def offer(self, rows: Rows, offset: int, word: Callable[[Rows, int], str]) -> None:
        position = rows.file_number, rows.bytes_before + offset
        if not self.message or position < self._position:
            self.message, self._position = word(rows, offset), position


class _ColumnSurvey:
    """Whether the order of a column that may hold anything is one that would mislead."""

    def __init__(self, question: Question, column: Column, minds_mixtures: bool) -> None:
        self._question = question
        self._column = column
        self._minds_mixtures = minds_mixtures
        self._has_numbers = self._has_words = False
        self._text = _Earliest()
        self._lookalike = _Earliest()

    def add(self, census: Census, rows: Rows, start: int) -> None:
        self._has_numbers |= census.has_numbers
        self._has_words |= census.has_words
        if self._minds_mixtures and (text := census.first_text):
            word = partial(wording.mixture, self._column, text)
            self._text.offer(rows, start + text.offset, word)
        if lookalike := census.first_lookalike:
            word = partial(wording.lookalike, self._question, self._column, lookalike)
            self._lookalike.offer(rows, start + lookalike.offset, word)

    def judge(self) -> None:
        if self._lookalike.message and not self._has_words:
            raise RecordError(self._lookalike.message)
        if self._text.message and self._has_numbers:
            raise RecordError(self._text.message)


class Survey:
    def __init__(self, question: Question, is_json: bool, is_ranked: bool) -> None:
        self._question = question
        self._lock = threading.Lock()
        self._bad_rows = 0
        self._first_bad_row = _Earliest()
        self._absent = dict(enumerate(question.names)) if is_json else {}
        self._first_members = _Earliest()

        columns = question.columns
        first_condition = len(columns) - len(question.conditions)
        extremes = [call.column for call in question.calls if call.aggregate.needs_order]
        ranked = [call.column for call in question.calls[:1] if is_ranked and call.aggregate.picks]
        ordered = extremes + ranked if question.calls else list(question.keys)
        # The columns whose every value the core must note. It decides for conditions itself.
        self.watched = [
            index
            for index, column in enumerate(columns[:first_condition])
            if column.reading is Reading.ANY and column in ordered
        ]
        self._columns = {
            index: _ColumnSurvey(
                question, columns[index], minds_mixtures=columns[index] in extremes
            )
            for index in (*self.watched, *range(first_condition, len(columns)))
        }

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
            if self._columns:
                censuses = findings.censuses
                for index, column in self._columns.items():
                    column.add(censuses[index], rows, start)

    def judge(self) -> None:
        """Fail if the whole input shows that the answer would mislead."""
        if self._absent and self._first_members.message:
            name = self._absent[min(self._absent)]
            raise UsageError(f"{wording.absent(name)}; {self._first_members.message}")
        for column in self._columns.values():
            column.judge()

    def report_on_bad_rows(self) -> str:
        """Empty if none was skipped."""
        if self._bad_rows == 0:
            return ""
        if self._bad_rows == 1:
            return f"skipped 1 bad row: {self._first_bad_row.message}"
        return f"skipped {self._bad_rows} bad rows; the first is {self._first_bad_row.message}"
