"""Keeps the rows that meet every condition. The source tests them as it reads."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence

from streamsort import _core
from streamsort._core import Block, DecimalMark, Likeness, Reading
from streamsort.columns.column import EQUALITIES, Condition, Name
from streamsort.columns.conditions import watches_on
from streamsort.engine.resources import Resources
from streamsort.sources.rows import Request, Rows, Stage


class Filter(Stage):
    def __init__(self, input: Rows, conditions: Sequence[Condition]) -> None:
        super().__init__(input)
        self._conditions = tuple(dict.fromkeys(map(self._settled, conditions)))
        self.watches = tuple(
            watch
            for each in self._conditions
            for watch in watches_on(each, self.schema.notation, self._names_a_column(each))
        )

    def frames(self, request: Request, resources: Resources) -> Iterable[Block]:
        conditions = self._conditions + request.conditions
        return super().frames(request.replace(conditions=conditions), resources)

    def _settled(self, condition: Condition) -> Condition:
        """The constant says how a column that may hold anything is read."""
        column, constant = self.schema.resolved(condition.column), condition.constant
        is_equality = condition.test in EQUALITIES
        may_be_text = condition.is_quoted and self.schema.notation.has_types_in(column)
        if (
            is_equality
            and constant == self.schema.word_for_missing(column.name)
            and not may_be_text
        ):
            constant = ""
        if not constant:
            column = self.schema.with_markers_settled(column)
        elif column.reading is Reading.ANY and _is_date(condition):
            column = column.replace(reading=Reading.TIME, is_implied=True, allows_words=is_equality)
        elif column.reading is Reading.ANY and condition.is_quoted:
            column = column.replace(reading=Reading.TEXT)
        return condition.replace(column=column, constant=constant)

    def _names_a_column(self, condition: Condition) -> bool:
        likeness = _core.likeness_of(os.fsencode(condition.constant), DecimalMark.UNSTATED)
        is_word = likeness is Likeness.WORDS and not condition.is_quoted
        return is_word and self.schema.has_column(Name(condition.constant))


def _is_date(condition: Condition) -> bool:
    constant = condition.constant
    # In quotes, "1234-05" is as likely to be a part's number.
    is_code = (
        condition.is_quoted and condition.test in EQUALITIES and len(constant) == len("YYYY-MM")
    )
    is_written_so = re.match("[0-9]{4}[-/]", constant) is not None
    return is_written_so and not is_code and _core.is_time(os.fsencode(constant), b"")
