"""Chooses, orders and renames columns. A sink asks for the schema's, so only that changes."""

from __future__ import annotations

from collections.abc import Sequence

from streamsort._core import Reading
from streamsort.columns.column import Column, Name, Output
from streamsort.sources.rows import Rows, Stage
from streamsort.sources.schema import Schema, titled


class _Chosen(Schema):
    """Its columns go by the names that they have in the input."""

    def __init__(self, input: Schema, outputs: Sequence[Output]) -> None:
        super().__init__(input.notation, outputs)
        self._input = input

    def field_before(self, output: Output) -> int:
        return self._input.field_of(output.column.name)

    def formats_of(self, name: Name) -> list[str]:
        return self._input.formats_of(name)


class Project(Stage):
    def __init__(self, input: Rows, outputs: Sequence[Output]) -> None:
        super().__init__(input)
        columns = [self._shown(output.column) for output in outputs]
        usual_titles = input.schema.titles(columns)
        titles = [
            usual if output.title is None else output.title
            for output, usual in zip(outputs, usual_titles, strict=True)
        ]
        self.schema = _Chosen(input.schema, titled(columns, titles))

    def _shown(self, column: Column) -> Column:
        """A bare column is shown as it is written, so it need not be read as anything."""
        column = self.input.schema.as_made(column)
        resolved = self.input.schema.resolved(column)
        return Column(resolved.name) if column.reading is Reading.ANY else resolved
