"""What a condition's constant says of how its column is read, and whether it is a sound one.

It is checked before any row is, since a wrong one would only match none.
"""

from __future__ import annotations

import os
import re

from streamsort import _core
from streamsort._core import BadRecord, Cause, DecimalMark, Likeness, Reading, Test
from streamsort.base.errors import UsageError, quoted
from streamsort.tables import wording
from streamsort.tables.question import EQUALITIES, Condition, Question
from streamsort.tables.statistics import LOOKALIKES

_PERIODS = {
    Reading.YEAR: "2026",
    Reading.MONTH: "2026-11",
    Reading.DAY: "2026-11-03",
    Reading.HOUR: "2026-11-03T14",
}
_WORD_FOR_MISSING = {"log": "-", "jsonl": "null"}


def settled(condition: Condition, format: str) -> Condition:
    column, constant = condition.column, condition.constant
    is_bare = column.reading is Reading.ANY
    if is_bare and re.match("[0-9]{4}[-/]", constant) and _core.is_time(os.fsencode(constant), b""):
        allows_words = condition.test in EQUALITIES
        column = column.replace(reading=Reading.TIME, is_implied=True, allows_words=allows_words)
    elif is_bare and condition.is_quoted and constant:
        column = column.replace(reading=Reading.TEXT)
    is_for_missing = constant == _WORD_FOR_MISSING.get(format) and condition.test in EQUALITIES
    if is_for_missing and (format == "log" or not condition.is_quoted):
        constant = ""
    return condition.replace(column=column, constant=constant)


def native_condition(
    condition: Condition, column: _core.Column, question: Question
) -> _core.Condition:
    constant = os.fsencode(condition.constant)
    about = f"in --where, {quoted(condition.constant)}"
    is_by_size = condition.test not in (*EQUALITIES, Test.CONTAINS)
    if constant and condition.test is not Test.CONTAINS:
        example = _PERIODS.get(condition.column.reading)
        if example and not _has_shape(constant, example):
            raise UsageError(f"{about} is no {condition.column.function}; write it like {example}")
        if condition.column.reading is Reading.ANY:
            _refuse_lookalike(condition, question)
    if is_by_size and condition.names_a_column:
        raise UsageError(
            f"{about} is a column's name, and a column cannot be compared with another; if you "
            "mean just that text, put it in double quotes"
        )
    try:
        native = _core.Condition(column, condition.test, constant)
    except BadRecord as error:
        message, cause, _, _ = error.args
        example = "2026-11-03T14:05" if cause is Cause.NOT_A_TIME else "1234.5"
        raise UsageError(f"{about} {message}; write it like {example}") from None
    if native.is_about_missing and condition.test not in EQUALITIES:
        raise UsageError(f"{about} stands for a missing value, which has no order")
    return native


def _has_shape(constant: bytes, example: str) -> bool:
    return re.fullmatch(re.sub("[0-9]", "[0-9]", example).encode(), constant) is not None


def _refuse_lookalike(condition: Condition, question: Question) -> None:
    constant, column = os.fsencode(condition.constant), condition.column
    likeness = _core.likeness_of(constant, question.decimal_mark)
    has_wrong_mark = (
        question.decimal_mark is not DecimalMark.UNSTATED and likeness is Likeness.SEPARATED
    )
    is_mistaken = has_wrong_mark or condition.test not in EQUALITIES
    if is_mistaken and likeness in LOOKALIKES:
        explanation = wording.as_text(question, column, constant)
        raise UsageError(f"in --where, {quoted(constant)} {explanation}")
