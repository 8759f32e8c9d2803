"""Joins its input, which is the left side, with another table. A diff is a kind of join."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from streamsort._core import Block, JoinKind, Pairing, SortKey
from streamsort.columns.column import Column, Name, read_alike
from streamsort.engine.encoding import Batched
from streamsort.engine.joining import Joining
from streamsort.engine.resources import Resources
from streamsort.sources.joined import JoinedRows
from streamsort.sources.joined_fields import fields_of_diff, fields_of_join
from streamsort.sources.joined_schema import Field, JoinedSchema, Origin
from streamsort.sources.rows import Request, Rows, Stage
from streamsort.sources.side import Side
from streamsort.sources.table import Table


class Join(Stage):
    def __init__(
        self,
        input: Rows,
        right: Table,
        on: Sequence[tuple[Column, Column]],
        kind: JoinKind,
        by_arrival: bool,
    ) -> None:
        """Rows come by key, unless they are wanted by the left's arrival and then the right's."""
        super().__init__(input)
        assert isinstance(input, Table)
        self._left = left = Side(input, [ours for ours, _ in on], is_right=False)
        self._right = other = Side(right, [theirs for _, theirs in on], is_right=True)
        for index, keys in enumerate(zip(left.keys, other.keys, strict=True)):
            left.keys[index], other.keys[index] = read_alike(*keys, "on")
        self._kind = kind
        self._by_arrival = by_arrival
        self._compared: Sequence[Origin] = ()
        self._joining: Joining | None = None
        if kind in (JoinKind.SEMI, JoinKind.ANTI):
            self._rows = JoinedRows(left.schema, _from_the_left, left, other, only_filters=True)
        else:
            schema = JoinedSchema(left, other, self._fields())
            self._rows = JoinedRows(schema, schema.origin, left, other, only_filters=False)
        self.schema = self._rows.schema

    def frames(self, request: Request, resources: Resources) -> Iterable[Block]:
        left, right, is_diff = self._left, self._right, self._kind is JoinKind.DIFF
        compared = [(left.carry(each.left), right.carry(each.right)) for each in self._compared]
        has_types = left.schema.notation.has_types and right.schema.notation.has_types
        mark = self.schema.notation.decimal_mark
        pairing = Pairing(self._kind, SortKey.NONE, mark, compared, has_types)
        joining = self._joining = Joining(pairing, self._by_arrival, resources)

        def join() -> Batched:
            return joining.run(
                left.frames(is_diff, request.keeps_bytes, resources),
                right.frames(is_diff, False, resources),
                request.share_for_its_source,
            )

        blocks = self._rows.frames_from(join, request, resources.budget.encoded_size)
        self.share_held = joining.share_held
        if not self._by_arrival:  # so both sides have been read, and nothing written
            self._check_sides()
        return blocks

    def check(self) -> None:
        if self._joining:
            self._joining.finish()
        self._check_sides()
        self._rows.check()

    def _check_sides(self) -> None:
        self._right.check()
        self._left.check()

    def _fields(self) -> list[Field]:
        if self._kind is JoinKind.DIFF:
            fields, self._compared = fields_of_diff(self._left, self._right)
            return fields
        keeps_right = self._kind in (JoinKind.RIGHT, JoinKind.FULL)
        return fields_of_join(self._left, self._right, keeps_right)


def _from_the_left(name: Name) -> Origin:
    return Origin(Column(name, is_stated_text=not name.is_optional), None, is_on_left=True)
