"""The columns that an aggregation gives: its keys, and then its aggregates."""

from __future__ import annotations

from collections.abc import Sequence

from streamsort._core import Reading
from streamsort.base.errors import option
from streamsort.columns.column import Call, Column, Name
from streamsort.columns.names import find_field, matching_fields
from streamsort.sources.schema import Schema, titled


class Results(Schema):
    def __init__(
        self,
        input: Schema,
        as_typed: Sequence[Column],
        keys: Sequence[Column],
        calls: Sequence[Call],
    ) -> None:
        """`as_typed` has the keys before the input resolved them."""
        self._as_typed = as_typed
        self._keys = keys
        self._calls = calls
        shown = (*keys, *(call.column for call in calls if call.column))
        title_of = dict(zip(shown, input.titles(shown), strict=True))
        titles = [title_of[key] for key in keys]
        for call in calls:
            usual = f"{call.name}_{title_of[call.column]}" if call.column else call.name
            titles.append(usual if call.title is None else call.title)
        # Only a field that is said to be a number needs reading again. JSON's keep their types.
        notation = input.notation
        columns = (
            each
            if each.reading is Reading.NUMBER and not notation.has_types_in(each)
            else Column(each.name)
            for each in map(self.order_of, range(len(titles)))
        )
        super().__init__(notation.replace(missing=None), titled(columns, titles), "the results")

    def order_of(self, index: int) -> Column:
        """A key, or a value that was picked, keeps its column's order. Any other is a number."""
        picks = (call.column if call.aggregate.picks else None for call in self._calls)
        column = [*self._keys, *picks][index] or Column(Name(""))
        if column.is_about_time and column.reading is not Reading.TIME:
            column = column.replace(reading=Reading.TEXT)
        return column.replace(name=Name.of_field(index), skips_markers=False, bin=None)

    def field_of(self, name: Name) -> int:
        """An aggregate also goes by how it was typed, as in `sum(x)`."""
        typed = [_bare(call.text) for call in self._calls]
        if not matching_fields(name, self.names) and _bare(name.text) in typed:
            return len(self._keys) + typed.index(_bare(name.text))
        advice = f"; to have a column among them, name it in {option('by')} or {option('combine')}"
        return find_field(name, self.names, self.label, advice)

    def as_made(self, column: Column) -> Column:
        for index, key in enumerate(self._as_typed):
            if column.function and key.replace(reverse=False) == column.replace(reverse=False):
                return Column(Name(str(index + 1), is_number=True))
        return column


def _bare(call: str) -> str:
    return "".join(call.split()).casefold().removesuffix("(*)")
