"""What to tell a user about text that only looks like a number or a time."""

from __future__ import annotations

import os

from streamsort._core import DecimalMark, Likeness, is_time, likeness_of
from streamsort.base.errors import option, quoted
from streamsort.columns.column import Column, Notation
from streamsort.columns.statistics import CLOCKS

NAME_THE_PATTERN = (
    f"describe it with {option('time-format')}, as in {option('time-format', '%d/%m/%Y %H:%M')}"
)


def looks_like_time(notation: Notation, text: bytes) -> bool:
    return likeness_of(text, notation.decimal_mark) in (Likeness.DATE, Likeness.NEAR_TIME, *CLOCKS)


def as_text(column: Column) -> str:
    return quoted(column.name.spelling() + ":s")


def remedy(notation: Notation, column: Column, text: bytes) -> str | None:
    """How to have text read as the number or the date that it looks like, if it does."""
    mark, as_time = option("decimal-mark"), quoted(f"time({column.name.spelling()})")
    match likeness_of(text, notation.decimal_mark):
        case Likeness.SEPARATED if notation.decimal_mark is DecimalMark.UNSTATED:
            comma, point = (option("decimal-mark", each) for each in ",.")
            return f"say which mark is the decimal one with {comma} or {point}"
        case Likeness.SEPARATED:
            return f"check {mark}, since the other mark may only group threes"
        case Likeness.AMOUNT:
            return f"remove the symbols and spaces first, and give {mark} for any commas"
        case Likeness.QUOTED:
            return f"say {option('quotes', 'double')}, so that quotes are not data"
        case Likeness.MEASURE:
            return "turn the values into plain numbers of one unit first"
        case Likeness.CLOCK | Likeness.SHORT_CLOCK | Likeness.LONG_CLOCK:
            pattern = "%H:%M" if text.count(b":") == 1 else "%H:%M:%S"
            return f"write {as_time} with a pattern like {option('time-format', pattern)}"
        case Likeness.DATE | Likeness.NEAR_TIME:
            is_read = is_time(text, os.fsencode(notation.time_format))
            return f"write {as_time}" if is_read else f"write {as_time} and {NAME_THE_PATTERN}"
    return None


def would_compare_as_text(notation: Notation, column: Column, text: bytes) -> str:
    return (
        f"would compare as text; to have that, write {as_text(column)}, or else "
        f"{remedy(notation, column, text)}"
    )
