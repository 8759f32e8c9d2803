"""How columns, conditions and aggregates are typed.

    column:     NAME or FUNCTION(NAME), and then perhaps :LETTERS
    condition:  COLUMN OP VALUE
    aggregate:  count, or AGGREGATE(COLUMN), perhaps after TITLE=
    output:     COLUMN, perhaps after TITLE=
    join key:   COLUMN, or COLUMN=COLUMN

Double quotes protect a name or a value, and inside them two stand for one.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from streamsort import _core
from streamsort._core import Reading, Test
from streamsort.base.errors import UsageError, option, quoted
from streamsort.columns.column import EQUALITIES, FUNCTIONS, Call, Column, Condition, Name, Output

AGGREGATES = {aggregate.name: aggregate for aggregate in _core.AGGREGATES}

_TESTS = {
    "=": Test.EQUAL,
    "!=": Test.UNEQUAL,
    "<": Test.LESS,
    "<=": Test.AT_MOST,
    ">": Test.GREATER,
    ">=": Test.AT_LEAST,
    "~": Test.CONTAINS,
}
_MISTAKEN_TESTS = ("==", "<>", "=<", "=>", "=~", "~=", "!~")
_WHERE = option("where")
_LETTERS = "rnsfV"
_QUOTING = 'a name that holds such marks needs double quotes, as in "a:b"'


def parse_columns(text: str, option_name: str = "by") -> list[Column]:
    return list(map(_column, _items(text, option_name)))


def parse_join_keys(text: str) -> list[tuple[Column, Column]]:
    keys = []
    for item in _items(text, "on"):
        equals = next((at for at in _unquoted_places(item) if item[at] == "="), None)
        left, right = (item, item) if equals is None else (item[:equals], item[equals + 1 :])
        keys.append((_column(left), _column(right)))
    return keys


def parse_outputs(text: str) -> list[Output]:
    return [Output(_column(item), title) for title, item in map(_titled, _items(text, "columns"))]


def parse_calls(text: str) -> list[Call]:
    return [
        _call(item).replace(title=title) for title, item in map(_titled, _items(text, "combine"))
    ]


def parse_condition(text: str) -> Condition:
    start = next((at for at in _unquoted_places(text) if _operator_at(text, at)), None)
    if start is None or not text[:start].strip():
        raise UsageError(
            f"{_WHERE} takes COLUMN OP VALUE, where OP is one of {' '.join(_TESTS)}, not "
            f"{quoted(text)}; in a shell, put it in single quotes, which protect < and >"
        )
    operator = _operator_at(text, start)
    if operator not in _TESTS:
        raise UsageError(f"{_WHERE} has {' '.join(_TESTS)}, but not {operator}")
    column, test = _column(text[:start]).replace(reverse=False), _TESTS[operator]
    constant, is_quoted = _constant(text[start + len(operator) :].strip(), test)
    if not constant and test not in EQUALITIES:
        raise UsageError(f"{_WHERE} {quoted(text)} needs a value after {operator}")
    is_whole_cell = column.reading in (Reading.ANY, Reading.NUMBER, Reading.TIME)
    if test is Test.CONTAINS and is_whole_cell:
        column = column.replace(reading=Reading.TEXT)
    return Condition(column, test, constant, is_quoted)


def _unquoted_places(text: str) -> Iterator[int]:
    is_in_quotes = False
    for at, character in enumerate(text):
        if character == '"':
            is_in_quotes = not is_in_quotes
        elif not is_in_quotes:
            yield at


def _items(text: str, name: str) -> list[str]:
    """The parts between the commas that are in no quotes or parentheses."""
    items, start, depth = [], 0, 0
    for at in _unquoted_places(text):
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
    equals = next((at for at in _unquoted_places(item) if item[at] in "=("), None)
    if equals is None or item[equals] != "=":
        return None, item
    return _name(item[:equals].strip()).text, item[equals + 1 :].strip()


def _applied(text: str) -> tuple[str, str] | None:
    """The two parts of `function(argument)`."""
    function, parenthesis, rest = text.partition("(")
    if parenthesis and rest.endswith(")"):
        return function.strip().lower(), rest[:-1].strip()
    return None


def _column(text: str) -> Column:
    colon = max((at for at in _unquoted_places(text) if text[at] == ":"), default=len(text))
    written, letters = text[:colon].strip(), text[colon + 1 :].strip()
    if colon < len(text) and (not letters or letters.strip(_LETTERS)):
        raise UsageError(
            f"{quoted(text)} may have only the letters {', '.join(_LETTERS)} after its colon; "
            + _QUOTING
        )
    kinds = set(letters) - {"r"}
    reading = Reading.TEXT if kinds else Reading.ANY
    applied = _applied(written)
    if applied and applied[0] in FUNCTIONS:
        reading, written = FUNCTIONS[applied[0]], applied[1]
        if kinds:
            raise UsageError(f"{quoted(text)} is a time, so it takes no letter but r")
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
    )


def _name(text: str) -> Name:
    if (protected := _in_quotes(text, '"')) is not None:
        return Name(protected)
    if not text:
        raise UsageError('a column needs a name; for an empty one, write ""')
    is_number = text.isascii() and text.isdigit()
    return Name(text, is_number)


def _in_quotes(text: str, quote: str) -> str | None:
    inside = text[1:-1]
    if (
        len(text) >= 2
        and text[0] == text[-1] == quote
        and quote not in inside.replace(2 * quote, "")
    ):
        return inside.replace(2 * quote, quote)
    return None


def _operator_at(text: str, at: int) -> str:
    operators = sorted([*_TESTS, *_MISTAKEN_TESTS], key=len, reverse=True)
    return next((each for each in operators if text.startswith(each, at)), "")


def _constant(text: str, test: Test) -> tuple[str, bool]:
    """The value, and whether it was in quotes, which makes it text."""
    for quote in "\"'":
        if (protected := _in_quotes(text, quote)) is not None:
            return protected, True
    # Text to match may well hold an operator, as a URL does, but text to compare with seldom does.
    joint = r"(\s(and|or|&)\s|&&|\|\|)" if test in (*EQUALITIES, Test.CONTAINS) else ""
    if re.search(f"{joint}.*[=<>~]", text, re.IGNORECASE):
        advice = f"give {_WHERE} once for each condition"
        if re.search(r"\sor\s|\|\|", text, re.IGNORECASE):
            advice = "it has no 'or', so ask for each by itself"
        raise UsageError(
            f"{_WHERE} takes one condition, so {quoted(text)} would be its value; {advice}, or put "
            "the value in double quotes"
        )
    return text, False


def _call(text: str) -> Call:
    name, argument = _applied(text) or (text.lower(), "")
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
    column = _column(argument)
    column = column.replace(skips_markers=aggregate.doubts_markers and not column.is_stated_text)
    if aggregate.needs_numbers and not aggregate.picks:
        if column.reading not in (Reading.ANY, Reading.NUMBER):
            raise UsageError(f"{name} needs numbers, and {quoted(argument)} does not give them")
        column = column.replace(reading=Reading.NUMBER, is_finite=True)
    if percentile:
        return Call(name, aggregate, column, percent=name.removeprefix("p"))
    return Call(name, aggregate, column)
