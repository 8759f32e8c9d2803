"""What docs/tables.md promises, in plain Python on whole lists. It is the oracle for tables.

A cell is None if it is missing, and otherwise its text. A Literal is JSON's, and no string.
"""

import re
import statistics
from datetime import UTC, datetime
from decimal import ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction
from functools import cmp_to_key

EXACT = Context(prec=1000, rounding=ROUND_HALF_EVEN)
MARKERS = {"", "NA", "N/A", "#N/A", "NAN", "NONE", "NULL", "\\N", "-"}
NUMBER = re.compile(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")
PERIODS = {"year": 4, "month": 7, "day": 10, "hour": 13}


class Literal(str):
    pass


def number(text):
    if not NUMBER.fullmatch(text.strip(" \t\n")):
        return None
    value = Decimal(text.strip()).normalize(EXACT)
    return value if max(value.adjusted() + 1, -value.as_tuple().exponent) <= 2000 else None


def plain(value):
    return f"{value.normalize(EXACT):f}" if value else "0"


def rounded(value):
    """To 17 digits, but never within the integer part."""
    unit = Decimal(1).scaleb(min(0, value.adjusted() - 16))
    return value.quantize(unit, context=EXACT)


def as_decimal(fraction):
    return EXACT.divide(fraction.numerator, fraction.denominator)


class Column:
    def __init__(self, name, letters="", function=None):
        self.name, self.letters, self.function = name, letters, function

    def __str__(self):
        column = f"{self.function}({self.name})" if self.function else self.name
        return f"{column}:{self.letters}" if self.letters else column

    def shown(self, row, skips_markers=False):
        cell = row.get(self.name)
        if cell is not None and set(self.letters) & set("sf"):
            cell = str(cell)  # and so no Literal
        skips_markers = skips_markers or self.function or "n" in self.letters
        if cell is None or (skips_markers and cell.strip(" \t\n").upper() in MARKERS):
            return None
        if self.function in PERIODS:
            return datetime.fromisoformat(cell).isoformat()[: PERIODS[self.function]]
        return cell

    def value(self, cell, is_key=False):
        """The rank of the cell's kind, and what it compares by within that kind."""
        if cell is None:
            return 2, ()
        if self.function == "time":
            time = datetime.fromisoformat(cell)
            return 1, (time if time.tzinfo else time.replace(tzinfo=UTC),)
        if "f" in self.letters:
            return 1, (cell.encode().upper(),)
        spelling = cell.encode(), isinstance(cell, Literal)
        if self.function is None and "s" not in self.letters and number(cell) is not None:
            return 0, (number(cell), *(spelling if is_key else ()))
        return 1, spelling if is_key else spelling[:1]

    def order(self, is_key=False, flipped=False):
        direction = -1 if ("r" in self.letters) != flipped else 1

        def compare(a, b):
            (kind, value), (other_kind, other) = self.value(a, is_key), self.value(b, is_key)
            return kind - other_kind or direction * ((value > other) - (value < other))

        return cmp_to_key(compare)


def key_of(row, columns, spelt):
    """The first `spelt` columns tell the spellings of a number apart."""
    return [column.order(i < spelt)(column.shown(row)) for i, column in enumerate(columns)]


def groups(rows, columns):
    found = {}
    for row in rows:
        identity = tuple(column.value(column.shown(row), is_key=True) for column in columns)
        found.setdefault(identity, []).append(row)
    return sorted(found.values(), key=lambda group: key_of(group[0], columns, len(columns)))


def percentile(values, percent):
    values = sorted(values)
    rank = Fraction(percent) / 100 * (len(values) - 1)
    lower = int(rank)
    upper = min(lower + 1, len(values) - 1)
    return values[lower] + (rank - lower) * (values[upper] - values[lower])


def is_marker(cell):
    return cell is not None and cell.strip(" \t\n").upper() in MARKERS


def holds_words(column, table):
    cells = (row.get(column.name) for row in table)
    words = (cell for cell in cells if cell and not is_marker(cell) and number(cell) is None)
    return column.name != "ts" and any(words)


def doubts_markers(name, column, table):
    """Whether the aggregate is refused, since NA among words may be one too."""
    if name not in ("count", "min", "max") or column is None or "s" in column.letters:
        return False
    has_markers = any(is_marker(row.get(column.name)) for row in table)
    return has_markers and holds_words(column, table)


def aggregate(name, column, rows, table):
    if column is None:
        return Literal(len(rows))
    is_text = "s" in column.letters or holds_words(column, table)
    shown = (column.shown(row, skips_markers=not is_text) for row in rows)
    cells = [cell for cell in shown if cell is not None]
    if name == "count":
        return Literal(len(cells))
    if name == "distinct":
        return Literal(len({column.value(cell, is_key=True) for cell in cells}))
    if len(cells) < (2 if name == "stddev" else 1):
        return None
    if name in ("first", "last"):
        return cells[0 if name == "first" else -1]
    if name in ("min", "max"):
        return min(cells, key=column.order(flipped=name == "max"))
    return Literal(plain(_computed(name, [Fraction(number(cell)) for cell in cells])))


def _computed(name, values):
    if name == "sum":
        return as_decimal(sum(values))
    if name == "mean":
        return rounded(as_decimal(statistics.mean(values)))
    if name == "stddev":
        return rounded(as_decimal(statistics.variance(values)).sqrt(EXACT))
    if name == "median":
        return as_decimal(statistics.median(values))
    return as_decimal(percentile(values, name[1:]))
