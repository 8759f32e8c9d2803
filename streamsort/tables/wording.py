"""The errors that a table's rows can cause. Each names the place, the cause and what to type."""

from __future__ import annotations

from collections.abc import Iterator

from streamsort._core import BadRow, Cause, DecimalMark, Likeness, Sample, likeness_of
from streamsort.base.errors import quoted
from streamsort.tables.names import listed
from streamsort.tables.question import Column, Name, Question
from streamsort.tables.rows import Rows

NAME_THE_MARK = "say which mark is the decimal one with --decimal-mark , or --decimal-mark ."
NAME_THE_PATTERN = "describe it with --time-format, as in --time-format '%d/%m/%Y %H:%M'"


def bad_row(question: Question, bad: BadRow, rows: Rows, offset: int) -> str:
    place = rows.place(offset)
    if bad.column is None:
        subject = f"{quoted(bad.text)} " if bad.text else ""
        return f"{place}: {subject}{bad.message}"
    name = quoted(question.columns[bad.column].name.text)
    is_first_row = rows.bytes_before + offset == 0
    may_be_header = is_first_row and rows.layout.is_delimited and not rows.layout.header
    advice = [
        *_advice_on_value(bad, question),
        *(["if this line is a header, add --header"] if may_be_header else []),
    ]
    return "; ".join([f"{place}: {quoted(bad.text)} in column {name} {bad.message}", *advice])


def _advice_on_value(bad: BadRow, question: Question) -> Iterator[str]:
    if bad.cause is Cause.NOT_A_TIME:
        pattern = question.time_format
        yield f"--time-format is {quoted(pattern)}" if pattern else NAME_THE_PATTERN
    elif likeness_of(bad.text) is Likeness.SEPARATED:
        if question.decimal_mark is DecimalMark.UNSTATED:
            yield NAME_THE_MARK
        else:
            yield "under this --decimal-mark, the other mark may only group threes"
    elif likeness_of(bad.text) is Likeness.AMOUNT:
        yield "a number has no symbols or spaces, so remove those first"


def lookalike(column: Column, sample: Sample, rows: Rows, offset: int) -> str:
    place, text, likeness = rows.place(offset), sample.text, sample.likeness
    name = column.name.spelling()
    if likeness is Likeness.DATE:
        kind = "a date"
        remedy = f"write {quoted(f'time({name})')} and {NAME_THE_PATTERN}"
    elif likeness is Likeness.SEPARATED:
        kind, remedy = "a number", NAME_THE_MARK
    else:
        kind = "an amount"
        remedy = "remove the symbols and spaces first, with --decimal-mark for any commas"
    return (
        f"{place}: {quoted(text)} in column {quoted(column.name.text)} looks like {kind}, but "
        f"would compare as text; to have that, write {quoted(name + ':s')}, or else {remedy}"
    )


def mixture(column: Column, sample: Sample, rows: Rows, offset: int) -> str:
    place, text = rows.place(offset), sample.text
    name = column.name.spelling()
    return (
        f"{place}: column {quoted(column.name.text)} holds both numbers and text, such as "
        f"{quoted(text)}, so it has no plain least or greatest; write {quoted(name + ':s')} to "
        f"compare all as text, or {quoted(name + ':n')} with --skip-bad to leave such rows out"
    )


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
