"""How conditions are typed.

condition:  COLUMN OP VALUE, or COLUMN in VALUE,VALUE
value:      text, which quotes protect, or column(COLUMN)
"""

from __future__ import annotations

import re

from streamsort._core import Test
from streamsort.base.errors import UsageError, option, quoted
from streamsort.columns.column import ON_TEXT, Condition
from streamsort.query.syntax import (
    as_applied,
    inside_quotes,
    items_in,
    parse_column,
    unquoted_places,
)

# Each operator's test, and whether it negates that.
_SYMBOLS = {
    "=": (Test.EQUAL, False),
    "!=": (Test.EQUAL, True),
    "<": (Test.LESS, False),
    "<=": (Test.AT_MOST, False),
    ">": (Test.GREATER, False),
    ">=": (Test.AT_LEAST, False),
    "~": (Test.CONTAINS, False),
    "!~": (Test.CONTAINS, True),
}
_WORDS = {
    "in": (Test.EQUAL, False),
    "not in": (Test.EQUAL, True),
    "like": (Test.LIKE, False),
    "not like": (Test.LIKE, True),
}
_OPERATORS = f"{' '.join(_SYMBOLS)}, {', '.join(_WORDS)}"
_SYMBOL = re.compile("==|<>|=<|=>|=~|~=|!=|!~|<=|>=|[=<>~]")  # with those that people try
_WORD = re.compile(r"\s+(not\s+)?(in|like)(\s+|(?=[(\"']))", re.IGNORECASE)


def parse_condition(text: str, clause: str = "where") -> Condition:
    # A symbol wins, since a name like `checked in` may hold a word.
    word = _first(_WORD, text)
    is_protected = word is not None and inside_quotes(text[word.end() :].strip(), "'") is not None
    found = word if is_protected else _first(_SYMBOL, text) or word
    if found is None or not text[: found.start()].strip():
        raise UsageError(
            f"{option(clause)} takes COLUMN OP VALUE, where OP is one of {_OPERATORS}, not "
            f"{quoted(text)}; in a shell, put it in single quotes, which protect < and >"
        )
    operator, value = " ".join(found[0].lower().split()), text[found.end() :].strip()
    if operator not in _SYMBOLS | _WORDS:
        raise UsageError(f"{option(clause)} has {_OPERATORS}, but not {operator}")
    column = parse_column(text[: found.start()]).replace(reverse=False)
    condition = Condition(column, *(_SYMBOLS | _WORDS)[operator], (), clause=clause)
    if operator in ("in", "not in"):
        values = _listed(value, clause)
    elif (applied := as_applied(value)) and applied[0] == "column":
        return condition.replace(other=parse_column(applied[1]).replace(reverse=False))
    else:
        values = [value]
    constants, are_quoted = zip(*(_constant(each, condition) for each in values), strict=True)
    if not constants[0] and condition.test is not Test.EQUAL:
        raise UsageError(f"{option(clause)} {quoted(text)} needs a value after {operator}")
    return condition.replace(constants=constants, is_quoted=all(are_quoted))


def _listed(text: str, clause: str) -> list[str]:
    """They may be in brackets, as SQL and Python write them."""
    if text[:1] + text[-1:] in ("()", "[]", "{}"):
        text = text[1:-1].strip().removesuffix(",")
    values = items_in(text, clause)
    if any(re.fullmatch(r"column\(.*\)", each) for each in values):
        raise UsageError(
            f"in {option(clause)}, a list cannot hold a column; compare with = instead"
        )
    return values


def _first(operator: re.Pattern[str], text: str) -> re.Match[str] | None:
    return next(filter(None, (operator.match(text, at) for at in unquoted_places(text))), None)


def _constant(text: str, condition: Condition) -> tuple[str, bool]:
    """The value, and whether it was in quotes, which makes it text."""
    for quote in "\"'":
        if (protected := inside_quotes(text, quote)) is not None:
            return protected, True
    # Text to match may well hold an operator, as a URL does, but text to compare with seldom does.
    joint = r"(\s(and|or|&)\s|&&|\|\|)" if condition.test in (Test.EQUAL, *ON_TEXT) else ""
    if re.search(rf"{joint}.*([=<>~]|\s(in|like)\s)" if joint else "[=<>~]", text, re.IGNORECASE):
        clause = option(condition.clause)
        advice = f"give {clause} once for each condition"
        if re.search(r"\sor\s|\|\|", text, re.IGNORECASE):
            advice = "it has no 'or', so list the values after in, or ask for each by itself"
        raise UsageError(
            f"{clause} takes one condition, so {quoted(text)} would be its value; {advice}, or put "
            "the value in double quotes"
        )
    return text, False
