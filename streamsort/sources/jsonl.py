"""JSON Lines. A row is one object, and a column is a member or a path like `user.id`."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from streamsort import _core
from streamsort._core import RowReader
from streamsort.base.errors import RecordError
from streamsort.columns.column import Column, Name
from streamsort.engine.chunks import Chunk
from streamsort.sources.layout import Hints, Layout
from streamsort.sources.opening import Opening

# Past this, a name is only one member, or a path with a step at each dot.
_MOST_DOTS_IN_EVERY_WAY = 4


class JsonLines(Layout):
    format = "jsonl"
    has_types = True
    word_for_missing = "null"

    @classmethod
    def recognises(cls, opening: Opening, start: int, hints: Hints) -> bool:
        line = opening.line_at(start)
        _refuse_array(line, opening.place(start))
        return re.match(rb'\s*\{\s*("|\}|$)', line) is not None

    @classmethod
    def of_file(
        cls, opening: Opening, format: str | None, hints: Hints, earlier: Layout | None
    ) -> Layout | None:
        start = hints.start_in(opening)
        _refuse_array(opening.line_at(start), opening.place(start))
        return super().of_file(opening, format, hints, earlier)

    def reader(self, names: Sequence[Name]) -> RowReader:
        # One that no user named is a member of the row itself, which may not have it.
        paths = [
            [[os.fsencode(name.text)]] if name.is_optional else _paths(os.fsencode(name.text))
            for name in names
        ]
        return _core.json_reader(self.terminator, paths, [name.is_optional for name in names])

    def own_names_in(self, chunk: Chunk) -> Iterator[str]:
        return map(os.fsdecode, _core.json_names(self.terminator, chunk.data))

    def names_in(self, row: bytes) -> Iterator[str]:
        import json

        return _names_in(json.loads(row.decode("utf-8-sig", errors="replace"), parse_int=str))

    def resolved(self, column: Column) -> Column:
        return column.replace(name=Name(column.name.text))  # a number is a name too


def _paths(name: bytes) -> list[list[bytes]]:
    """A member's name may hold dots, so `a.b.c` has several paths. The longest names come first."""
    steps = name.split(b".")
    if len(steps) - 1 > _MOST_DOTS_IN_EVERY_WAY:
        return [[name], steps]
    return [[name]] + [
        [b".".join(steps[:count]), *rest]
        for count in reversed(range(1, len(steps)))
        for rest in _paths(b".".join(steps[count:]))
    ]


def _names_in(members: dict[str, object]) -> Iterator[str]:
    for name, value in members.items():
        if isinstance(value, dict) and value:
            yield from (f"{name}.{inner}" for inner in _names_in(value))
        else:
            yield name


def _refuse_array(line: bytes, place: str) -> None:
    if re.match(rb"\s*\[\s*(\{|$)", line):
        raise RecordError(f"{place}: this is a JSON array; make JSON Lines of it with jq -c '.[]'")


LAYOUT = JsonLines
