"""What a user asks of a table, in terms of columns. It holds nothing about any one file."""

from __future__ import annotations

import os
from collections.abc import Callable

from streamsort import _core
from streamsort._core import Aggregate, DecimalMark, Reading, Test
from streamsort.base.frozen import Frozen

FUNCTIONS = {
    "time": Reading.TIME,
    "year": Reading.YEAR,
    "month": Reading.MONTH,
    "day": Reading.DAY,
    "hour": Reading.HOUR,
}
EQUALITIES = (Test.EQUAL, Test.UNEQUAL)


class Name(Frozen):
    """What picks a cell out of a row: a name, or a field's number."""

    def __init__(self, text: str, is_number: bool = False) -> None:
        self.text = text
        self.is_number = is_number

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
    ) -> None:
        self.name = name
        self.reading = reading
        self.reverse = reverse
        self.fold_case = fold_case
        self.is_version = is_version
        self.is_stated_text = is_stated_text  # by :s, so that no word is missing
        self.skips_markers = skips_markers  # NA and the like are missing, even among text
        self.is_finite = is_finite  # as numbers must be, to be computed with
        self.is_implied = is_implied  # it is read as times, though the user wrote only its name
        self.allows_words = allows_words  # among those times

    @property
    def takes_text(self) -> bool:
        return self.reading in (Reading.ANY, Reading.TEXT)

    @property
    def function(self) -> str | None:
        return next((name for name, reading in FUNCTIONS.items() if reading is self.reading), None)


class Condition(Frozen):
    def __init__(
        self,
        column: Column,
        test: Test,
        constant: str,
        is_quoted: bool,
        names_a_column: bool = False,
    ) -> None:
        self.column = column
        self.test = test
        self.constant = constant  # if it is empty, it stands for what is missing
        self.is_quoted = is_quoted  # which makes it text, if the column could hold anything
        self.names_a_column = names_a_column


class Call(Frozen):
    """An aggregate, such as `p95(delay)`. With no column, it counts rows."""

    def __init__(
        self, name: str, aggregate: Aggregate, column: Column | None, percent: str = "50"
    ) -> None:
        self.name = name
        self.aggregate = aggregate
        self.column = column
        self.percent = percent


class Question(Frozen):
    def __init__(
        self,
        keys: tuple[Column, ...] = (),
        conditions: tuple[Condition, ...] = (),
        calls: tuple[Call, ...] = (),
        decimal_mark: DecimalMark = DecimalMark.UNSTATED,
        time_format: str = "",
        missing: tuple[str, ...] | None = None,
    ) -> None:
        self.keys = keys
        self.conditions = conditions
        self.calls = calls
        self.decimal_mark = decimal_mark
        self.time_format = time_format
        self.missing = missing  # the words that are, in place of the usual markers

    @property
    def arguments(self) -> list[Column]:
        """The aggregates' columns, with none twice."""
        return list(dict.fromkeys(call.column for call in self.calls if call.column))

    @property
    def columns(self) -> list[Column]:
        """In the order in which the core knows them."""
        return [*self.keys, *self.arguments, *(condition.column for condition in self.conditions)]

    @property
    def names(self) -> list[Name]:
        """Of the cells that a row must give, with none twice."""
        return list(dict.fromkeys(column.name for column in self.columns))

    def for_format(self, format: str) -> Question:
        if format == "jsonl":
            return self._with_columns(lambda each: each.replace(name=Name(each.name.text)))
        return self._with_columns(_as_in_log) if format == "log" else self

    def native_column(self, column: Column, cell: int, has_types: bool) -> _core.Column:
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
            has_types,
            self.decimal_mark,
            os.fsencode(self.time_format),
            None if words is None else list(map(os.fsencode, words)),
        )

    def _with_columns(self, changed: Callable[[Column], Column]) -> Question:
        return self.replace(
            keys=tuple(map(changed, self.keys)),
            conditions=tuple(each.replace(column=changed(each.column)) for each in self.conditions),
            calls=tuple(
                call.replace(column=changed(call.column)) if call.column else call
                for call in self.calls
            ),
        )


def _as_in_log(column: Column) -> Column:
    is_time = column.name.text.strip().casefold() == "time" and column.reading is Reading.ANY
    return column.replace(reading=Reading.TIME, is_implied=True) if is_time else column
