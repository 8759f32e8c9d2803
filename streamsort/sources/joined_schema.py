"""The columns of joined rows, and which side each comes from."""

from __future__ import annotations

from collections.abc import Sequence

from streamsort._core import Reading
from streamsort.base.frozen import Frozen
from streamsort.columns.column import Column, Name, Output
from streamsort.columns.names import matching_fields
from streamsort.columns.statistics import ColumnStatistics
from streamsort.sources.schema import Schema, titled
from streamsort.sources.side import Side


class Origin(Frozen):
    """Where a column's cells come from. With neither side's, they say how a row has changed."""

    def __init__(self, left: Column | None, right: Column | None, is_on_left: bool) -> None:
        self.left = left
        self.right = right
        self.is_on_left = is_on_left  # so the right's is shown only if there is no left row


class Field(Frozen):
    def __init__(
        self, title: str, left: Output | None, right: Output | None, is_on_left: bool
    ) -> None:
        self.title = title
        self.left = left
        self.right = right
        self.is_on_left = is_on_left

    def as_shown(self) -> Origin:
        left, right = (None if each is None else each.column for each in (self.left, self.right))
        return Origin(left, right, self.is_on_left)


CHANGE = Field("change", None, None, is_on_left=True)


class JoinedSchema(Schema):
    def __init__(self, left: Side, right: Side, fields: Sequence[Field]) -> None:
        self._left = left
        self._right = right
        self._fields = fields
        has_types = left.schema.notation.has_types or right.schema.notation.has_types
        columns = (Column(Name.of_field(index)) for index in range(len(fields)))
        titles = [
            str(index + 1) if field is not CHANGE and not self._is_named(field) else field.title
            for index, field in enumerate(fields)
        ]
        notation = left.schema.notation.replace(has_types=has_types)
        super().__init__(notation, titled(columns, titles), "the joined rows")

    def origin(self, name: Name) -> Origin:
        index, path = self._inside(name) or (self.field_of(name), "")
        field = self._fields[index]
        if name.is_optional:
            return field.as_shown()

        def column_in(side: Side, output: Output | None) -> Column | None:
            if output is None:
                return None
            if output.column.function:
                return output.column
            found = Name(side.name_for(output).text + path) if path else side.name_for(output)
            return Column(found, is_stated_text=True)  # so that it is carried as it is written

        left, right = column_in(self._left, field.left), column_in(self._right, field.right)
        has_right_path = not path or self._right.schema.outputs is None
        return Origin(left, right if has_right_path else None, field.is_on_left)

    def title_of(self, name: Name) -> str:
        return name.text if self._inside(name) else super().title_of(name)

    def has_column(self, name: Name) -> bool:
        return bool(self._inside(name)) or super().has_column(name)

    def word_for_missing(self, name: Name) -> str | None:
        found = self._in_its_side(name)
        return found[0].word_for_missing(found[1]) if found else None

    def first_values(self, name: Name) -> ColumnStatistics:
        found = self._in_its_side(name)
        return found[0].first_values(found[1]) if found else ColumnStatistics()

    def resolved(self, column: Column) -> Column:
        if (found := self._in_its_side(column.name)) is None:
            return column
        schema, name = found
        return schema.resolved(column.replace(name=name)).replace(name=column.name)

    def _in_its_side(self, name: Name) -> tuple[Schema, Name] | None:
        origin = self.origin(name)
        sides = [(self._left, origin.left), (self._right, origin.right)]
        found = (
            (side.schema, column.name) for side, column in sides if column and side.table.layout
        )
        return next(found, None)

    def _is_named(self, field: Field) -> bool:
        return (self._left if field.left else self._right).has_names

    def _inside(self, name: Name) -> tuple[int, str] | None:
        """For a path like `user.id`, the column of JSON that it leads into, and the rest of it."""
        if name.is_number or matching_fields(name, self.names):
            return None
        for index, (title, field) in enumerate(zip(self.names, self._fields, strict=True)):
            side = self._left if field.left else self._right
            if side.schema.outputs is None and name.text.startswith(f"{title}."):
                return index, name.text.removeprefix(title)
        return None


def fields_of_join(left: Side, right: Side, keeps_right: bool) -> list[Field]:
    """The left's columns, and then the right's without its keys."""
    lefts, rights = left.columns(), right.columns()
    stand_ins: dict[int, Output] = {}
    repeated = set()  # the right's columns that say no more than the left's keys
    for ours, theirs in zip(left.keys, right.keys, strict=True):
        on_left, on_right = left.field_of(ours.name, lefts), right.field_of(theirs.name, rights)
        if on_left is None:
            continue
        is_whole = on_right is not None and not _is_period(theirs)
        if is_whole:
            repeated.add(on_right)
        if keeps_right:
            key = theirs if _is_period(theirs) else Column(theirs.name)
            as_written = on_right is not None and (is_whole or _is_period(ours))
            shown = rights[on_right or 0] if as_written else Output(key, theirs.name.text)
            stand_ins.setdefault(on_left, shown)
    return [
        Field(each.title or "", each, stand_ins.get(index), is_on_left=True)
        for index, each in enumerate(lefts)
    ] + [
        Field(each.title or "", None, each, is_on_left=False)
        for index, each in enumerate(rights)
        if index not in repeated
    ]


def fields_of_diff(new: Side, old: Side) -> tuple[list[Field], list[Origin]]:
    """The columns of both, paired by name, and those of them that are not keys."""
    news, olds = new.columns(), old.columns()
    keys = {
        new.field_of(ours.name, news): old.field_of(theirs.name, olds)
        for ours, theirs in zip(new.keys, old.keys, strict=True)
        if not (_is_period(ours) or _is_period(theirs))
    }
    unpaired = {index: each for index, each in enumerate(olds) if index not in keys.values()}
    index_of = {each.title: index for index, each in unpaired.items()}
    new_titles = {each.title for each in news}
    is_exact = new.schema.outputs is None and old.schema.outputs is None
    loosely = {
        _loose(title): index
        for title, index in index_of.items()
        if title not in new_titles and not is_exact
    }
    fields, compared = [CHANGE], []
    for index, column in enumerate(news):
        if index in keys:
            partner = None if (found := keys[index]) is None else olds[found]
        else:
            found = index_of.get(column.title, loosely.get(_loose(column.title)))
            partner = None if found is None else unpaired.pop(found, None)
        fields.append(Field(column.title or "", column, partner, is_on_left=True))
        if index not in keys or partner is None:
            compared.append(fields[-1])
    gone = [Field(each.title or "", None, each, is_on_left=True) for each in unpaired.values()]
    return fields + gone, [each.as_shown() for each in compared + gone]


def _is_period(key: Column) -> bool:
    """Whether the user asked for only a part of the column's times."""
    return key.function is not None and key.reading is not Reading.TIME and not key.is_implied


def _loose(title: str | None) -> str:
    return (title or "").strip().casefold()
