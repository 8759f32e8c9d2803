"""The ways in which a whole column can show that an answer would mislead.

Each function takes the column's statistics last, and raises an error that says what to type.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from functools import partial

from streamsort._core import Likeness, Reading, Test, likeness_of
from streamsort.base.errors import RecordError, UsageError, quoted
from streamsort.tables import wording
from streamsort.tables.question import EQUALITIES, Column, Condition, Question
from streamsort.tables.statistics import (
    CLOCKS,
    LOOKALIKES,
    NUMBERS,
    TEXT,
    TIMES,
    ColumnStatistics,
    Example,
)

_LIKE_A_PATTERN = re.compile(r"^\^|\$$|[*|]|\.[+?]|\[.+\]|\\[.dwsb]|\(\?|\{\d")
_LIKE_A_GLOB = re.compile(r"^\*.|.\*$|^%.|\D%$")


def require_order(
    question: Question,
    column: Column,
    statistics: ColumnStatistics,
    constant: Likeness | None = None,
) -> None:
    """Amounts and dates must not be ordered as text. `constant` is what they are compared with."""
    widths = [clock for clock in CLOCKS if statistics.count(clock) or clock is constant]
    misleading = (*LOOKALIKES, *CLOCKS) if len(widths) > 1 else LOOKALIKES
    figures = statistics.count(*NUMBERS, *TIMES, *CLOCKS, *LOOKALIKES)
    example = statistics.first(misleading)
    if example and figures >= statistics.count(Likeness.WORDS):
        raise RecordError(
            f"{_about(column, example)} {wording.lookalike(question, column, example.text)}"
        )


def require_one_kind(column: Column, statistics: ColumnStatistics) -> None:
    kinds = {"numbers": NUMBERS, "times": TIMES, "text": TEXT}
    examples = {name: first for name, kind in kinds.items() if (first := statistics.first(kind))}
    if len(examples) < 2:
        return
    *_, (one, _), (other, example) = examples.items()
    name = column.name.spelling()
    strict = f"{name}:n" if one == "numbers" else f"time({name})"
    raise RecordError(
        f"{example.place}: column {quoted(column.name.text)} holds both {one} and {other}, such as "
        f"{quoted(example.text)}, so it has no plain least or greatest; write "
        f"{quoted(name + ':s')} to compare all as text, or {quoted(strict)} with --skip-bad to "
        "leave such rows out"
    )


def require_plain_markers(column: Column, has_words: bool, statistics: ColumnStatistics) -> None:
    """They were taken for missing values, which is plain only among numbers and times."""
    marker = statistics.first([Likeness.MARKER])
    if marker and (has_words or statistics.count(Likeness.WORDS)):
        raise RecordError(
            f"{_about(column, marker)} may be a missing value or text, since the column holds "
            f"words; say --missing {quoted(marker.text.strip())} if it is missing, or else write "
            f"{quoted(column.name.spelling() + ':s')}"
        )


def require_unix_times(column: Column, statistics: ColumnStatistics) -> None:
    example = statistics.first([Likeness.COMPACT_TIME])
    if example and statistics.count(Likeness.COMPACT_TIME) > statistics.count(Likeness.TIME):
        pattern = "%Y%m%d%H" if len(example.text.strip()) < len("YYYYMMDDHHMM") else "%Y%m%d%H%M"
        raise RecordError(
            f"{_about(column, example)} may be a Unix time or a date; say --time-format {pattern}, "
            "or for Unix seconds --time-format %s"
        )


def on_condition(
    question: Question, condition: Condition
) -> list[Callable[[ColumnStatistics], None]]:
    column, constant = condition.column, condition.constant
    found: list[Callable[[ColumnStatistics], None]] = []
    if not constant:
        return found
    likeness = likeness_of(os.fsencode(constant), question.decimal_mark)
    is_by_size = condition.test not in (*EQUALITIES, Test.CONTAINS)
    if column.reading is Reading.ANY and (is_by_size or likeness is Likeness.NUMBER):
        found.append(partial(require_order, question, column, constant=likeness))
    has_letters = column.is_stated_text or column.fold_case or column.is_version
    if is_by_size and column.takes_text and not has_letters:
        found.append(partial(_require_comparable, condition, likeness))
    if is_by_size or condition.is_quoted:
        return found
    if reason := _other_meaning(condition):
        found.append(partial(_require_match, condition, reason))
    elif column.reading is Reading.ANY and re.search("[0-9]", constant):
        found.append(partial(_require_match_or_comparable, condition, likeness))
    return found


def _other_meaning(condition: Condition) -> str:
    if condition.names_a_column:
        return "is a column's name, and a column cannot be compared with another"
    if condition.test is Test.CONTAINS and _LIKE_A_PATTERN.search(condition.constant):
        return "looks like a regular expression, but ~ only finds text as it is written"
    if condition.test in EQUALITIES and _LIKE_A_GLOB.search(condition.constant):
        return "looks like a pattern, but = takes a whole value, and ~ a part of one"
    return ""


def _require_match(condition: Condition, reason: str, statistics: ColumnStatistics) -> None:
    if statistics.count(*Likeness) and not statistics.matches:
        raise UsageError(
            f"in --where, {quoted(condition.constant)} matches no value, and {reason}; if you mean "
            "just that text, put it in double quotes"
        )


def _require_match_or_comparable(
    condition: Condition, likeness: Likeness, statistics: ColumnStatistics
) -> None:
    if not statistics.matches and statistics.count(*NUMBERS, *TIMES):
        _require_comparable(condition, likeness, statistics)


def _require_comparable(
    condition: Condition, likeness: Likeness, statistics: ColumnStatistics
) -> None:
    """A constant of one kind would pass over all the values of another."""
    column, constant = condition.column, condition.constant
    numbers, times, text = (statistics.count(*kind) for kind in (NUMBERS, TIMES, TEXT))
    if likeness is Likeness.NUMBER and column.reading is Reading.ANY:
        example = statistics.first((*TIMES, *TEXT))
        is_mistaken = numbers == 0 and bool(example and re.search(b"[0-9]", example.text))
    else:
        # Words among numbers may be what a word is compared with.
        may_be_for_words = text > 0 and not re.search("[0-9]", constant)
        figures = numbers + (0 if likeness is Likeness.TIME else times)
        is_mistaken = figures > 0 and figures >= text and not may_be_for_words
    if not is_mistaken:
        return
    held = "numbers" if numbers > times else "times" if times > 0 else "no numbers"
    wanted = {"numbers": "one number, like 1234.5", "times": "one time, like 2026-11-03T14:05"}
    advice = f"give {wanted[held]}, or " if held in wanted else ""
    raise UsageError(
        f"in --where, {quoted(constant)} cannot be compared with column "
        f"{quoted(column.name.text)}, which holds {held}; {advice}write "
        f"{quoted(column.name.spelling() + ':s')} to compare text"
    )


def _about(column: Column, example: Example) -> str:
    return f"{example.place}: {quoted(example.text)} in column {quoted(column.name.text)}"
