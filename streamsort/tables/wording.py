"""The errors that a table's rows can cause. Each names the place, the cause and what to type."""

from __future__ import annotations

import os
from collections.abc import Iterator

from streamsort._core import BadRow, Cause, DecimalMark, Likeness, is_time, likeness_of
from streamsort.base.errors import quoted
from streamsort.tables.layout import DelimitedLayout
from streamsort.tables.names import listed
from streamsort.tables.question import Column, Name, Question
from streamsort.tables.rows import Rows
from streamsort.tables.statistics import CLOCKS

_OF_TIMES = (Likeness.DATE, *CLOCKS)
_NAME_THE_PATTERN = "describe it with --time-format, as in --time-format '%d/%m/%Y %H:%M'"


def fatal_row(question: Question, bad: BadRow, rows: Rows, offset: int) -> str:
    """If the very first row has the wrong shape, the fault is likelier to be with the layout."""
    layout = rows.layout
    if bad.cause is Cause.BAD_QUOTING:
        advice = "say how fields are quoted, with --quotes double, backslash or none"
    elif bad.cause is Cause.OTHER_SEPARATOR:
        advice = "if that is so, name the separator with -t"
    elif bad.column is not None or not _is_first(rows, offset):
        advice = "to leave out such rows, add --skip-bad"
    elif isinstance(layout, DelimitedLayout) and layout.header and layout.width > 1:
        advice = (
            "if the header does not fit the rows, pass over it with --skip and number the columns"
        )
    elif isinstance(layout, DelimitedLayout):
        advice = "if the file has another separator, name it with -t"
    else:
        advice = f"if the file is not {layout.format}, say what it is with --format"
    return f"{bad_row(question, bad, rows, offset)}; {advice}"


def bad_row(question: Question, bad: BadRow, rows: Rows, offset: int) -> str:
    place = rows.place(offset)
    if bad.column is None:
        subject = f"{quoted(bad.text)} " if bad.text else ""
        return f"{place}: {subject}{bad.message}"
    column = question.columns[bad.column]
    parts = [f"{place}: {quoted(bad.text)} in column {quoted(column.name.text)} {bad.message}"]
    if bad.cause is Cause.NOT_A_TIME:
        pattern = question.time_format
        parts.append(f"--time-format is {quoted(pattern)}" if pattern else _NAME_THE_PATTERN)
        if column.is_implied and rows.layout.format != "log":
            parts.append(f"to compare text, write {quoted(column.name.spelling() + ':s')}")
    elif _likeness(question, bad.text) not in _OF_TIMES and (
        way := remedy(question, column, bad.text)
    ):
        parts.append(way)
    is_delimited = isinstance(rows.layout, DelimitedLayout)
    if _is_first(rows, offset) and is_delimited and not rows.layout.header:
        parts.append("if this line is a header, add --header")
    return "; ".join(parts)


def _is_first(rows: Rows, offset: int) -> bool:
    return rows.position[1] + offset == 0


def _likeness(question: Question, text: bytes) -> Likeness:
    return likeness_of(text, question.decimal_mark)


def remedy(question: Question, column: Column, text: bytes) -> str | None:
    """How to have text read as the number or the date that it looks like, if it does."""
    match _likeness(question, text):
        case Likeness.SEPARATED if question.decimal_mark is DecimalMark.UNSTATED:
            return "say which mark is the decimal one with --decimal-mark , or --decimal-mark ."
        case Likeness.SEPARATED:
            return "check --decimal-mark, since the other mark may only group threes"
        case Likeness.AMOUNT:
            return "remove the symbols and spaces first, and give --decimal-mark for any commas"
        case Likeness.QUOTED:
            return "say --quotes double, so that quotes are not data"
        case Likeness.MEASURE:
            return "turn the values into plain numbers of one unit first"
        case Likeness.CLOCK | Likeness.SHORT_CLOCK | Likeness.LONG_CLOCK:
            pattern = "%H:%M" if text.count(b":") == 1 else "%H:%M:%S"
            function = quoted(f"time({column.name.spelling()})")
            return f"write {function} with a pattern like --time-format {pattern}"
        case Likeness.DATE:
            function = f"write {quoted(f'time({column.name.spelling()})')}"
            is_read = is_time(text, os.fsencode(question.time_format))
            return function if is_read else f"{function} and {_NAME_THE_PATTERN}"
    return None


def as_text(question: Question, column: Column, text: bytes) -> str:
    return (
        f"would compare as text; to have that, write {quoted(column.name.spelling() + ':s')}, "
        f"or else {remedy(question, column, text)}"
    )


def lookalike(question: Question, column: Column, text: bytes) -> str:
    kind = "a time" if _likeness(question, text) in _OF_TIMES else "a number"
    return f"looks like {kind}, but {as_text(question, column, text)}"


def absent(name: Name) -> str:
    return f"no row has the column {quoted(name.text)}"


def members(rows: Rows, offset: int) -> str:
    """The columns of a row of JSON, which the core has found to be sound."""
    import json

    size = rows.format.native().size_of_first(rows.data[offset:])
    line = str(rows.data[offset : offset + size], "utf-8-sig", errors="replace")
    columns = listed(_paths_in(json.loads(line, parse_int=str))) or "none"
    return f"the columns at {rows.place(offset)} are {columns}"


def _paths_in(members: dict[str, object]) -> Iterator[str]:
    for name, value in members.items():
        if isinstance(value, dict) and value:
            yield from (f"{name}.{path}" for path in _paths_in(value))
        else:
            yield name
