"""The columns of joined rows, and which side each comes from."""

from __future__ import annotations

from collections.abc import Sequence

from streamsort.base.frozen import Frozen
from streamsort.columns.column import Column, Name, Output
from streamsort.columns.names import matching_fields
from streamsort.columns.statistics import ColumnStatistics
from streamsort.sources.schema import Schema, titled
from streamsort.sources.side import Side


class Origin(Frozen):
    """Where a column's cells come from. With neither side's, they are missing."""

    def __init__(
        self, left: Column | None, right: Column | None, is_on_left: bool, is_change: bool = False
    ) -> None:
        self.left = left
        self.right = right
        self.is_on_left = is_on_left  # so the right's is shown only if there is no left row
        self.is_change = is_change  # or else they say what became of the row


class Field(Frozen):
    """One of the columns that are written, and each side's own that fills it."""

    def __init__(
        self, title: str, left: Output | None, right: Output | None, is_on_left: bool
    ) -> None:
        self.title = title
        self.left = left
        self.right = right
        self.is_on_left = is_on_left

    def as_shown(self) -> Origin:
        left, right = (None if each is None else each.column for each in (self.left, self.right))
        return Origin(left, right, self.is_on_left, is_change=left is None and right is None)


class JoinedSchema(Schema):
    def __init__(self, left: Side, right: Side, fields: Sequence[Field]) -> None:
        self._left = left
        self._right = right
        self._fields = fields
        has_types = left.schema.notation.has_types or right.schema.notation.has_types
        columns = (Column(Name.of_field(index)) for index in range(len(fields)))
        titles = [
            field.title if self._has_name(field) else str(index + 1)
            for index, field in enumerate(fields)
        ]
        notation = left.schema.notation.replace(has_types=has_types)
        super().__init__(notation, titled(columns, titles), "the joined rows")

    def origin(self, name: Name) -> Origin:
        if origin := self._unlisted(name):
            return origin
        field = self._fields[self.field_of(name)]
        shown = field.as_shown()
        if name.is_optional:
            return shown
        return shown.replace(
            left=_as_written(self._left, field.left), right=_as_written(self._right, field.right)
        )

    def title_of(self, name: Name) -> str:
        return name.text if self._unlisted(name) else super().title_of(name)

    def formats_of(self, name: Name) -> list[str]:
        return [side.table.layout.format for side, _ in self._sources(name) if side.table.layout]

    def word_for_missing(self, name: Name) -> str | None:
        for side, own in self._sources(name):
            return side.schema.word_for_missing(own)
        return None

    def first_values(self, name: Name) -> ColumnStatistics:
        for side, own in self._sources(name):
            return side.schema.first_values(own)
        return ColumnStatistics()

    def resolved(self, column: Column) -> Column:
        sources = self._sources(column.name)
        is_untyped = not all(side.schema.notation.has_types for side, _ in sources)
        for side, own in sources[:1]:
            column = side.schema.resolved(column.replace(name=own)).replace(name=column.name)
        return column.replace(is_untyped=is_untyped and self.notation.has_types)

    def _sources(self, name: Name) -> list[tuple[Side, Name]]:
        """The sides that have rows to fill a column, and its name in each."""
        origin = self.origin(name)
        sides = [(self._left, origin.left), (self._right, origin.right)]
        return [(side, column.name) for side, column in sides if column and side.table.layout]

    def _has_name(self, field: Field) -> bool:
        side = self._left if field.left else self._right
        return side.has_names or field.as_shown().is_change

    def _unlisted(self, name: Name) -> Origin | None:
        """For a name that is no column's that is written, but means something all the same."""
        if name.is_number or matching_fields(name, self.names):
            return None
        keys = list(zip(self._left.keys, self._right.keys, strict=True))
        if origin := self._inside_json(name) or self._of_log(name):
            stand_ins = (_raw(theirs.name) for ours, theirs in keys if ours.name == name)
            return origin.replace(right=origin.right or next(stand_ins, None))
        if any(theirs.name == name for _, theirs in keys):
            return Origin(None, _raw(name), is_on_left=False)
        is_either_empty = None in (self._left.table.layout, self._right.table.layout)
        return Origin(None, None, is_on_left=True) if is_either_empty else None

    def _of_log(self, name: Name) -> Origin | None:
        """For a column like `page`."""
        left, right = (
            _raw(name) if side.table.layout and name.text in side.table.layout.other_names else None
            for side in (self._left, self._right)
        )
        return Origin(left, right, is_on_left=left is not None) if left or right else None

    def _inside_json(self, name: Name) -> Origin | None:
        """For a path like `user.id`."""
        for title, field in zip(self.names, self._fields, strict=True):
            if name.text.startswith(f"{title}."):
                left, right = (
                    _raw(Name(f"{output.title}{name.text.removeprefix(title)}"))
                    if output and side.schema.notation.has_types
                    else None
                    for side, output in ((self._left, field.left), (self._right, field.right))
                )
                if left or right:
                    return Origin(left, right, field.is_on_left)
        return None


def _raw(name: Name) -> Column:
    """A cell is carried as it is written, since a later stage may read it in any way."""
    return Column(name, is_stated_text=True)


def _as_written(side: Side, output: Output | None) -> Column | None:
    if output is None:
        return None
    return output.column if output.column.function else _raw(side.name_for(output))
