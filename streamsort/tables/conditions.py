"""A condition's constant is checked before any row is, since a wrong one would only match none."""

from __future__ import annotations

import os
import re

from streamsort import _core
from streamsort._core import BadRecord, Cause, Likeness, Reading, Test
from streamsort.base.errors import UsageError, quoted
from streamsort.tables import wording
from streamsort.tables.question import Condition, Question

_PERIODS = {
    Reading.YEAR: "2026",
    Reading.MONTH: "2026-11",
    Reading.DAY: "2026-11-03",
    Reading.HOUR: "2026-11-03T14",
}
_EQUALITIES = (Test.EQUAL, Test.UNEQUAL)


def native_condition(
    condition: Condition, column: _core.Column, question: Question
) -> _core.Condition:
    constant = os.fsencode(condition.constant)
    about = f"in --where, {quoted(condition.constant)}"
    if constant and condition.test is not Test.CONTAINS:
        example = _PERIODS.get(condition.column.reading)
        if example and not _has_shape(constant, example):
            raise UsageError(f"{about} is no {condition.column.function}; write it like {example}")
        if condition.column.reading is Reading.ANY and condition.test not in _EQUALITIES:
            _refuse_lookalike(condition, question)
    try:
        native = _core.Condition(column, condition.test, constant)
    except BadRecord as error:
        message, cause, _, _ = error.args
        example = "2026-11-03T14:05" if cause is Cause.NOT_A_TIME else "1234.5"
        raise UsageError(f"{about} {message}; write it like {example}") from None
    if native.is_about_missing and condition.test not in _EQUALITIES:
        raise UsageError(f"{about} stands for a missing value, which has no order")
    return native


def _has_shape(constant: bytes, example: str) -> bool:
    return re.fullmatch(re.sub("[0-9]", "[0-9]", example).encode(), constant) is not None


def _refuse_lookalike(condition: Condition, question: Question) -> None:
    constant, name = os.fsencode(condition.constant), condition.column.name.spelling()
    if _core.is_number(constant, question.decimal_mark):
        return
    remedies = {
        Likeness.SEPARATED: wording.NAME_THE_MARK,
        Likeness.AMOUNT: "write a plain number",
        Likeness.DATE: f"write {quoted(f'time({name})')}, and a time like 2026-11-03",
    }
    if remedy := remedies.get(_core.likeness_of(constant)):
        raise UsageError(
            f"in --where, {quoted(constant)} would compare as text; to have that, write "
            f"{quoted(name + ':s')}, or else {remedy}"
        )
