"""One side of a join: its keys and columns, and the cells that its rows must carry."""

from __future__ import annotations

from collections.abc import Sequence

from streamsort._core import JoinSide, Reading
from streamsort.columns.column import Column, Name, Output
from streamsort.columns.names import matching_fields
from streamsort.engine.encoding import Batched
from streamsort.engine.resources import Resources
from streamsort.sources.rows import Request
from streamsort.sources.schema import Schema
from streamsort.sources.table import Table


class Side:
    def __init__(self, table: Table, keys: Sequence[Column], is_right: bool) -> None:
        self.table = table
        self.is_right = is_right
        self.carried: dict[Column, int] = {}  # each with its place among the cells
        if table.layout is None:  # an empty file has whatever keys are asked of it
            names = dict.fromkeys(key.name for key in keys)
            outputs = [Output(Column(name), name.text) for name in names]
            self.schema: Schema = _OfEmptyFile(table.notation, outputs)
        else:
            self.schema = table.schema
        self.keys = list(map(self.schema.resolved, keys))
        self.has_names = table.layout is None or table.layout.has_names

    def columns(self) -> Sequence[Output]:
        """If rows have columns of their own, this reads them all to find those."""
        return self.table.every_column() if self.schema.outputs is None else self.schema.outputs

    def field_of(self, name: Name, columns: Sequence[Output]) -> int | None:
        """None for a column that whole rows are written without, such as a path into JSON."""
        if self.schema.outputs is not None:
            field = self.schema.field_of(name)
            return field if field < len(columns) else None
        titles = [each.title for each in columns]
        return titles.index(name.text) if name.text in titles else None

    def name_for(self, column: Output) -> Name:
        """Its name if that will find it, since files may have their columns in other orders."""
        name = Name(column.title or "")
        if self.schema.outputs is None:
            return name
        layout = self.table.layout
        header = layout.column_names if layout and layout.has_names else None
        return name if header and len(matching_fields(name, header)) == 1 else column.column.name

    def carry(self, column: Column | None) -> int | None:
        return None if column is None else self.carried.setdefault(column, len(self.carried))

    def frames(self, needs_keys: bool, carries_row: bool, resources: Resources) -> Batched:
        if self.table.layout is None:
            return Batched.of(())
        takes_markers = self.schema.notation.missing is None
        doubts_markers = [
            takes_markers and key.reading in (Reading.ANY, Reading.TEXT) and not key.is_stated_text
            for key in self.keys
        ]
        side = JoinSide(self.is_right, needs_keys, carries_row, doubts_markers)
        request = Request(tuple(self.carried), keys=tuple(self.keys), side=side)
        return self.table.frames(request, resources)

    def check(self) -> None:
        if self.table.layout is not None:
            self.table.check()


class _OfEmptyFile(Schema):
    def field_of(self, name: Name) -> int:
        return self.names.index(name.text)
