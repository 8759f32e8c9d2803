"""What a user asks of a table, in terms of columns. It holds nothing about any one file."""

from __future__ import annotations

from collections.abc import Callable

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
        skips_markers: bool = False,
    ) -> None:
        self.name = name
        self.reading = reading
        self.reverse = reverse
        self.fold_case = fold_case
        self.is_version = is_version
        self.skips_markers = skips_markers  # NA and the like are missing, even among text

    @property
    def function(self) -> str | None:
        return next((name for name, reading in FUNCTIONS.items() if reading is self.reading), None)


class Condition(Frozen):
    def __init__(self, column: Column, test: Test, constant: str, is_quoted: bool) -> None:
        self.column = column
        self.test = test
        self.constant = constant  # if it is empty, it stands for what is missing
        self.is_quoted = is_quoted  # which makes it text, if the column could hold anything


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
    ) -> None:
        self.keys = keys
        self.conditions = conditions
        self.calls = calls
        self.decimal_mark = decimal_mark
        self.time_format = time_format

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
        question = self
        if format == "jsonl":
            question = self._with_columns(lambda each: each.replace(name=Name(each.name.text)))
        elif format == "log":
            question = self._with_columns(_as_in_log)
        conditions = (_settled(condition, format) for condition in question.conditions)
        return question.replace(conditions=tuple(conditions))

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
    return column.replace(reading=Reading.TIME) if is_time else column


def _settled(condition: Condition, format: str) -> Condition:
    column, constant = condition.column, condition.constant
    if condition.is_quoted and column.reading is Reading.ANY:
        column = column.replace(reading=Reading.TEXT)
    if format == "log" and constant == "-" and condition.test in EQUALITIES:
        constant = ""
    return condition.replace(column=column, constant=constant)
