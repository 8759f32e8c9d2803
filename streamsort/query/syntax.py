"""How columns and aggregates are typed.

    column:     NAME, FUNCTION(NAME) or bin(NAME,WIDTH), and then perhaps :LETTERS
    aggregate:  count, or AGGREGATE(COLUMN), perhaps after TITLE=
    output:     COLUMN, perhaps after TITLE=
    join key:   COLUMN, or COLUMN=COLUMN

Double quotes protect a name or a value, and inside them two stand for one.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from streamsort import _core
from streamsort._core import Reading
from streamsort.base.errors import UsageError, option, quoted
from streamsort.columns.column import FUNCTIONS, Call, Column, Name, Output

AGGREGATES = {aggregate.name: aggregate for aggregate in _core.AGGREGATES}

_SECONDS_IN = {"s": 1, "m": 60, "h": 60 * 60, "d": 24 * 60 * 60}
_LETTERS = "rnsfV"
_QUOTING = 'a name that holds such marks needs double quotes, as in "a:b"'


def parse_columns(text: str, option_name: str = "by") -> list[Column]:
    return list(map(parse_column, items_in(text, option_name)))


def parse_join_keys(text: str) -> list[tuple[Column, Column]]:
    keys = []
    for item in items_in(text, "on"):
        equals = next((at for at in unquoted_places(item) if item[at] == "="), None)
        left, right = (item, item) if equals is None else (item[:equals], item[equals + 1 :])
        keys.append((parse_column(left), parse_column(right)))
    return keys


def parse_outputs(text: str) -> list[Output]:
    return [
        Output(parse_column(item), title) for title, item in map(_titled, items_in(text, "columns"))
    ]


def parse_calls(text: str) -> list[Call]:
    return [
        _call(item).replace(title=title, text=item)
        for title, item in map(_titled, items_in(text, "combine"))
    ]


def unquoted_places(text: str) -> Iterator[int]:
    is_in_quotes = False
    for at, character in enumerate(text):
        if character == '"':
            is_in_quotes = not is_in_quotes
        elif not is_in_quotes:
            yield at


def items_in(text: str, name: str) -> list[str]:
    """The parts between the commas that are in no quotes or parentheses."""
    items, start, depth = [], 0, 0
    for at in unquoted_places(text):
        if text[at] == "(":
            depth += 1
        elif text[at] == ")":
            depth -= 1
        elif text[at] == "," and depth <= 0:
            items.append(text[start:at].strip())
            start = at + 1
    items.append(text[start:].strip())
    if not all(items):
        raise UsageError(f"{option(name, text)} has an empty item")
    return items


def _titled(item: str) -> tuple[str | None, str]:
    equals = next((at for at in unquoted_places(item) if item[at] in "=("), None)
    if equals is None or item[equals] != "=":
        return None, item
    return _name(item[:equals].strip()).text, item[equals + 1 :].strip()


def as_applied(text: str) -> tuple[str, str] | None:
    """The two parts of `function(argument)`."""
    function, parenthesis, rest = text.partition("(")
    if parenthesis and rest.endswith(")"):
        return function.strip().lower(), rest[:-1].strip()
    return None


def parse_column(text: str) -> Column:
    colon = max((at for at in unquoted_places(text) if text[at] == ":"), default=len(text))
    if text.rstrip().endswith(")"):  # so any colon is an argument's, as in max(x:n)
        colon = len(text)
    written, letters = text[:colon].strip(), text[colon + 1 :].strip()
    if colon < len(text) and (not letters or letters.strip(_LETTERS)):
        raise UsageError(
            f"{quoted(text)} may have only the letters {', '.join(_LETTERS)} after its colon; "
            + _QUOTING
        )
    kinds = set(letters) - {"r"}
    reading = Reading.TEXT if kinds else Reading.ANY
    applied, bin = as_applied(written), None
    if applied and applied[0] in FUNCTIONS:
        reading, written = FUNCTIONS[applied[0]], applied[1]
        if reading is Reading.BIN:
            written, reading, bin = _binned(written)
        if kinds:
            kind = "a time" if reading is not Reading.NUMBER else "a number"
            raise UsageError(f"{quoted(text)} is {kind}, so it takes no letter but r")
    elif "n" in kinds:
        reading = Reading.NUMBER
        if len(kinds) > 1:
            raise UsageError(f"{quoted(text)} asks for both numbers and text")
    return Column(
        _name(written),
        reading,
        reverse="r" in letters,
        fold_case="f" in kinds,
        is_version="V" in kinds,
        is_stated_text="s" in kinds,
        is_finite=bin is not None,
        bin=bin,
    )


def _binned(arguments: str) -> tuple[str, Reading, tuple[int, int]]:
    """The name, what is read from it, and the width."""
    name, _, width = (part.strip() for part in arguments.rpartition(","))
    period = re.fullmatch(r"([0-9]{1,6})([smhd])", width)
    if name and period and int(period[1]):
        return name, Reading.BIN, (int(period[1]) * _SECONDS_IN[period[2]], 0)
    number = re.fullmatch(r"([0-9]{0,15})\.?([0-9]{0,15})", width)
    digits = number[1] + number[2] if number and ("." in width or not number[2]) else ""
    if name and number and 0 < len(digits.lstrip("0")) < 18:
        return name, Reading.NUMBER, (int(digits), len(number[2]))
    raise UsageError(
        f"bin takes a column and a width above zero, like bin(x,100) for numbers or bin(t,5m) for "
        f"times, with s, m, h or d, and not {quoted(arguments)}"
    )


def _name(text: str) -> Name:
    if (protected := inside_quotes(text, '"')) is not None:
        return Name(protected)
    if not text:
        raise UsageError('a column needs a name; for an empty one, write ""')
    is_number = text.isascii() and text.isdigit()
    return Name(text, is_number)


def inside_quotes(text: str, quote: str) -> str | None:
    inside = text[1:-1]
    if (
        len(text) >= 2
        and text[0] == text[-1] == quote
        and quote not in inside.replace(2 * quote, "")
    ):
        return inside.replace(2 * quote, quote)
    return None


def _call(text: str) -> Call:
    name, argument = as_applied(text) or (text.lower(), "")
    percentile = re.fullmatch(r"p([0-9]{1,3})(?:\.([0-9]{1,99}))?", name)
    aggregate = AGGREGATES.get("median" if percentile else name)
    if aggregate is None:
        raise UsageError(
            f"for a table, {option('combine')} takes {', '.join(AGGREGATES)} or a percentile "
            f"like p95, as in 'count,mean(x)', not {quoted(text)}"
        )
    if percentile and (int(percentile[1]), int(percentile[2] or 0)) > (100, 0):
        raise UsageError(f"a percentile is from p0 to p100, not {quoted(name)}")
    if name == "count" and argument in ("", "*"):
        return Call(name, aggregate, None)
    if not argument:
        raise UsageError(f"for a table, {name} needs a column; write '{name}(COLUMN)'")
    column = parse_column(argument)
    column = column.replace(skips_markers=aggregate.doubts_markers and not column.is_stated_text)
    if aggregate.needs_numbers and not aggregate.picks:
        if column.reading not in (Reading.ANY, Reading.NUMBER):
            raise UsageError(f"{name} needs numbers, and {quoted(argument)} does not give them")
        column = column.replace(reading=Reading.NUMBER, is_finite=True)
    if percentile:
        return Call(name, aggregate, column, percent=name.removeprefix("p"))
    return Call(name, aggregate, column)
