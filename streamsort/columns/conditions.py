"""Conditions that were plainly meant otherwise. Such a one would only match no row.

Some show that by their constant alone, and others only once the column's values are known.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from functools import partial

from streamsort import _core
from streamsort._core import BadRecord, Cause, DecimalMark, Likeness, Reading, Test
from streamsort.base.errors import UsageError, option, quoted
from streamsort.columns.column import ON_TEXT, PERIODS, Condition, Notation
from streamsort.columns.lookalikes import as_text, would_compare_as_text
from streamsort.columns.statistics import LOOKALIKES, NUMBERS, TEXT, TIMES, ColumnStatistics, Watch
from streamsort.columns.verdicts import require_order

_LIKE_A_PATTERN = r"^\^|\$$|[*|]|\.[+?]|\[.+\]|\\[.dwsb]|\(\?|\{\d"
_LIKE_OTHER_WILDCARDS = r"^[^*?]*[%_][^*?]*$|^\^|\$$|[,|]\*|\*[,|]|\[.+\]"
_LIKE_SEVERAL_VALUES = r"^\*.|.\*$|^%.|\D%$|\w[,|]\w"
_NAMES_A_COLUMN = "is a column's name; to compare with that column, write column(NAME)"


def native_condition(condition: Condition, notation: Notation) -> _core.Condition:
    column, test, is_negated = (
        notation.native(condition.column),
        condition.test,
        condition.is_negated,
    )
    for constant in condition.constants:
        _require_readable(condition.replace(constants=(constant,)), notation)
    return _core.Condition(column, test, is_negated, list(map(os.fsencode, condition.constants)))


def _require_readable(condition: Condition, notation: Notation) -> None:
    constant, column = os.fsencode(condition.constant), condition.column
    example = PERIODS.get(column.reading)
    if constant and condition.test not in ON_TEXT:
        if example and not re.fullmatch(re.sub("[0-9]", "[0-9]", example).encode(), constant):
            raise _mistake(condition, f"is no {column.function}; write it like {example}")
        if column.reading is Reading.ANY:
            _refuse_lookalike(condition, notation)
    try:
        native = _core.Condition(notation.native(column), condition.test, False, [constant])
    except BadRecord as error:
        message, cause, _, _ = error.args
        example = "2026-11-03T14:05" if cause is Cause.NOT_A_TIME else "1234.5"
        raise _mistake(condition, f"{message}; write it like {example}") from None
    if native.is_about_missing and condition.test is not Test.EQUAL:
        raise _mistake(condition, "stands for a missing value, which has no order")


def watches_on(condition: Condition, notation: Notation, names_a_column: bool) -> Iterator[Watch]:
    column, constant = condition.column, condition.constant
    if not constant:
        return
    if condition.is_by_size and names_a_column:
        raise _meant_as_text(condition, _NAMES_A_COLUMN)
    likeness = _core.likeness_of(os.fsencode(constant), notation.decimal_mark)
    if column.reading is Reading.ANY and (condition.is_by_size or likeness in NUMBERS):
        yield Watch(condition, partial(require_order, notation, column, constant=likeness))
    has_letters = column.is_stated_text or column.fold_case or column.is_version
    if condition.is_by_size and column.takes_text and not has_letters:
        yield Watch(condition, partial(_require_comparable, condition, likeness))
    if condition.test is Test.LIKE and re.search(_LIKE_OTHER_WILDCARDS, constant):
        yield Watch(condition, partial(_require_wildcard_match, condition))
    if condition.is_by_size or condition.is_quoted:
        return
    for each in _words_with_digits(condition)[:1] if column.reading is Reading.ANY else ():
        yield Watch(condition, partial(_require_words, condition.replace(constants=(each,))))
    if column.reading is Reading.ANY and re.search("[0-9]", constant):
        yield Watch(condition, partial(_require_match_or_comparable, condition, likeness))
    if reason := _NAMES_A_COLUMN if names_a_column else _other_meaning(condition):
        yield Watch(condition, partial(_require_match, condition, reason))


def watches_on_two(
    condition: Condition, notation: Notation, others: ColumnStatistics
) -> Iterator[Watch]:
    """`others` are about the first values of the other column."""
    if condition.column.reading is Reading.ANY:
        yield Watch(condition, partial(_require_common_kind, condition, others))
        if condition.is_by_size:
            yield Watch(condition, partial(require_order, notation, condition.column))


def _require_common_kind(
    condition: Condition, others: ColumnStatistics, statistics: ColumnStatistics
) -> None:
    kinds = {"numbers": NUMBERS, "times": TIMES, "text": TEXT}
    ours, theirs = (
        [name for name, kind in kinds.items() if each.count(*kind)] for each in (statistics, others)
    )
    if ours and theirs and set(ours).isdisjoint(theirs) and not statistics.matches:
        name = condition.column.name.spelling()
        raise UsageError(
            f"in {option(condition.clause)}, column {quoted(name)} holds {ours[0]} and the other "
            f"{theirs[0]}, which never compare; write {quoted(f'time({name})')} to read both as "
            f"times, or {as_text(condition.column)} as text"
        )


def _words_with_digits(condition: Condition) -> list[str]:
    """Those of a list, such as 5xx."""
    items = condition.constants if len(condition.constants) > 1 else ()
    return [
        each
        for each in items
        if _core.likeness_of(os.fsencode(each), DecimalMark.UNSTATED) is Likeness.WORDS
        and re.search("[0-9]", each)
    ]


def _require_words(condition: Condition, statistics: ColumnStatistics) -> None:
    if not statistics.count(*TEXT):
        _require_comparable(condition, Likeness.WORDS, statistics)


def _require_wildcard_match(condition: Condition, statistics: ColumnStatistics) -> None:
    if statistics.count(*Likeness) and not statistics.matches:
        raise _mistake(
            condition,
            "matches no value, and like takes one pattern, whose wildcards are only * and ?; for "
            "text as it is written, use = or ~",
        )


def _refuse_lookalike(condition: Condition, notation: Notation) -> None:
    constant = os.fsencode(condition.constant)
    likeness = _core.likeness_of(constant, notation.decimal_mark)
    has_mark = notation.decimal_mark is not DecimalMark.UNSTATED
    has_wrong_mark = has_mark and likeness is Likeness.SEPARATED
    if has_wrong_mark or (condition.is_by_size and likeness in LOOKALIKES):
        raise _mistake(condition, would_compare_as_text(notation, condition.column, constant))


def _other_meaning(condition: Condition) -> str:
    if condition.test is Test.CONTAINS and re.search(_LIKE_A_PATTERN, condition.constant):
        return "looks like a regular expression, but ~ only finds text as it is written; try like"
    is_any = condition.test is Test.EQUAL and condition.column.takes_text
    if is_any and re.search(_LIKE_SEVERAL_VALUES, condition.constant) and not _is_amount(condition):
        return "looks like a list or a pattern, but is one whole value; try in a,b or like a*"
    return ""


def _is_amount(condition: Condition) -> bool:
    return _core.likeness_of(os.fsencode(condition.constant), DecimalMark.UNSTATED) in LOOKALIKES


def _require_match(condition: Condition, reason: str, statistics: ColumnStatistics) -> None:
    if statistics.count(*Likeness) and not statistics.matches:
        raise _meant_as_text(condition, f"matches no value, and {reason}")


def _require_match_or_comparable(
    condition: Condition, likeness: Likeness, statistics: ColumnStatistics
) -> None:
    if not statistics.matches and statistics.count(*NUMBERS, *TIMES):
        _require_comparable(condition, likeness, statistics)


def _require_comparable(
    condition: Condition, likeness: Likeness, statistics: ColumnStatistics
) -> None:
    """A constant of one kind would pass over all the values of another."""
    column = condition.column
    numbers, times, text = (statistics.count(*kind) for kind in (NUMBERS, TIMES, TEXT))
    if likeness in NUMBERS and column.reading is Reading.ANY:
        example = statistics.first((*TIMES, *TEXT))
        is_mistaken = numbers == 0 and bool(example and re.search(b"[0-9]", example.text))
    else:
        # Words among numbers may be what a word is compared with.
        may_be_for_words = text > 0 and not re.search("[0-9]", condition.constant)
        figures = numbers + (0 if likeness is Likeness.TIME else times)
        is_mistaken = figures > 0 and figures >= text and not may_be_for_words
    if not is_mistaken:
        return
    held = "numbers" if numbers > times else "times" if times > 0 else "no numbers"
    wanted = {"numbers": "one number, like 1234.5", "times": "one time, like 2026-11-03T14:05"}
    advice = f"give {wanted[held]}, or " if held in wanted else ""
    raise _mistake(
        condition,
        f"cannot be compared with column {quoted(column.name.text)}, which holds {held}; "
        f"{advice}write {as_text(column)} to compare text",
    )


def _meant_as_text(condition: Condition, problem: str) -> UsageError:
    return _mistake(condition, f"{problem}; if you mean just that text, put it in double quotes")


def _mistake(condition: Condition, problem: str) -> UsageError:
    return UsageError(f"in {option(condition.clause)}, {quoted(condition.constant)} {problem}")
