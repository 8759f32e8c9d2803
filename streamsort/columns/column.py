"""Columns as a user writes them: to order by, to test, to sum up or to show."""

from __future__ import annotations

import os

from streamsort import _core
from streamsort._core import Aggregate, DecimalMark, Reading, Test
from streamsort.base.errors import UsageError, option, quoted
from streamsort.base.frozen import Frozen

FUNCTIONS = {
    "time": Reading.TIME,
    "year": Reading.YEAR,
    "month": Reading.MONTH,
    "week": Reading.WEEK,
    "day": Reading.DAY,
    "hour": Reading.HOUR,
    "minute": Reading.MINUTE,
    "bin": Reading.BIN,
}
# An example of how each is shown.
PERIODS = {
    Reading.YEAR: "2026",
    Reading.MONTH: "2026-11",
    Reading.WEEK: "2026-W45",
    Reading.DAY: "2026-11-03",
    Reading.HOUR: "2026-11-03T14",
    Reading.MINUTE: "2026-11-03T14:05",
    Reading.BIN: "2026-11-03T14:05:00",
}
CHANGE = "change"  # the column that a diff adds
ON_TEXT = (Test.CONTAINS, Test.LIKE)
_MOST_FIELDS = 1_000_000


class Name(Frozen):
    """What picks a cell out of a row: a name, or a field's number."""

    def __init__(self, text: str, is_number: bool = False, is_optional: bool = False) -> None:
        self.text = text
        self.is_number = is_number
        self.is_optional = is_optional  # no user named it, so a short row need not reach it

    @classmethod
    def of_field(cls, index: int) -> Name:
        return cls(str(index + 1), is_number=True, is_optional=True)

    def field(self) -> int:
        """The index of the field that a number stands for."""
        digits = self.text.lstrip("0")
        if not digits or len(digits) > len(str(_MOST_FIELDS)) or int(digits) > _MOST_FIELDS:
            raise UsageError(
                f"columns are numbered from 1 to {_MOST_FIELDS:,}; if {self.text} is a name, put "
                "it in double quotes"
            )
        return int(digits) - 1

    def spelling(self) -> str:
        """As it would be typed."""
        needs_quotes = self.text.isdigit() != self.is_number or any(c in self.text for c in ',:"()')
        return '"' + self.text.replace('"', '""') + '"' if needs_quotes else self.text


class Column(Frozen):
    """A cell, what is read from it, and how the values are ordered."""

    def __init__(
        self,
        name: Name,
        reading: Reading = Reading.ANY,
        reverse: bool = False,
        fold_case: bool = False,
        is_version: bool = False,
        is_stated_text: bool = False,
        skips_markers: bool = False,
        is_finite: bool = False,
        is_implied: bool = False,
        allows_words: bool = False,
        is_untyped: bool = False,
        bin: tuple[int, int] | None = None,
    ) -> None:
        self.name = name
        self.reading = reading
        self.reverse = reverse
        self.fold_case = fold_case
        self.is_version = is_version
        self.is_stated_text = is_stated_text  # by :s, so that no word is missing
        self.skips_markers = skips_markers  # NA and the like are missing, even among text
        self.is_finite = is_finite  # so inf is a word, or where numbers are wanted an error
        self.is_implied = is_implied  # it is read as times, though the user wrote only its name
        self.allows_words = allows_words  # among those times
        self.is_untyped = is_untyped  # in a table that has types, since some of its cells have none
        self.bin = bin  # its width in seconds, or as the digits of a number and their places

    @property
    def takes_text(self) -> bool:
        return self.reading in (Reading.ANY, Reading.TEXT)

    @property
    def is_about_time(self) -> bool:
        return self.reading in FUNCTIONS.values()

    @property
    def function(self) -> str | None:
        if self.bin:
            return "bin"
        return next((name for name, reading in FUNCTIONS.items() if reading is self.reading), None)


class Output(Frozen):
    """A column of the rows that a stage gives. Until it has a title, it goes by its own name."""

    def __init__(self, column: Column, title: str | None = None) -> None:
        self.column = column
        self.title = title


class Condition(Frozen):
    def __init__(
        self,
        column: Column,
        test: Test,
        is_negated: bool,
        constants: tuple[str, ...],
        is_quoted: bool = False,
        other: Column | None = None,
        clause: str = "where",
    ) -> None:
        self.column = column
        self.test = test
        self.is_negated = is_negated
        self.constants = constants  # of which an empty one stands for what is missing
        self.is_quoted = is_quoted  # which makes them text, if the column could hold anything
        self.other = other  # in place of constants
        self.clause = clause  # the option that gave it

    @property
    def constant(self) -> str:
        """The one that messages are about."""
        return self.constants[0] if self.constants else ""

    @property
    def is_by_size(self) -> bool:
        return self.test not in (Test.EQUAL, *ON_TEXT)


class Call(Frozen):
    """An aggregate, such as `p95(delay)`. With no column, it counts rows."""

    def __init__(
        self,
        name: str,
        aggregate: Aggregate,
        column: Column | None,
        percent: str = "50",
        title: str | None = None,
        text: str = "",
    ) -> None:
        self.text = text  # as it was typed
        self.name = name
        self.aggregate = aggregate
        self.column = column
        self.percent = percent
        self.title = title


class Notation(Frozen):
    """How a table's values are written, in every column."""

    def __init__(
        self,
        decimal_mark: DecimalMark = DecimalMark.UNSTATED,
        time_format: str = "",
        missing: tuple[str, ...] | None = None,
        has_types: bool = False,
    ) -> None:
        self.decimal_mark = decimal_mark
        self.time_format = time_format
        self.missing = missing  # the words that are, in place of the usual markers
        self.has_types = has_types  # as in JSON, where "1" is not 1

    def has_types_in(self, column: Column) -> bool:
        return self.has_types and not column.is_untyped

    def native(self, column: Column, cell: int = 0) -> _core.Column:
        words = None if column.is_stated_text else self.missing
        return _core.Column(
            cell,
            column.reading,
            column.reverse,
            column.fold_case,
            column.is_version,
            column.skips_markers,
            column.is_finite,
            column.is_implied,
            column.allows_words,
            self.has_types_in(column),
            self.decimal_mark,
            os.fsencode(self.time_format),
            None if words is None else list(map(os.fsencode, words)),
            column.bin or (0, 0),
        )


def read_alike(one: Column, other: Column, clause: str) -> tuple[Column, Column]:
    """Two columns that are to be compared. What is said of one is meant of both."""

    def manner(each: Column) -> tuple[object, ...]:
        return each.reading, each.fold_case, each.is_version, each.bin

    stated = {manner(each) for each in (one, other) if each.reading is not Reading.ANY}
    if len(stated) > 1:
        raise UsageError(
            f"in {option(clause)}, {quoted(one.name.text)} and {quoted(other.name.text)} are read "
            "in different ways, so they could never match; give a letter or a function to only one"
        )
    model = (other if one.reading is Reading.ANY and stated else one).replace(
        reverse=one.reverse or other.reverse,
        is_stated_text=one.is_stated_text or other.is_stated_text,
    )

    def like_model(each: Column) -> Column:
        is_implied = each.is_implied or (each.reading is Reading.ANY and model.is_about_time)
        return model.replace(name=each.name, is_implied=is_implied)

    return like_model(one), like_model(other)
