"""logfmt, whose rows are name=value pairs."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence

from streamsort import _core
from streamsort._core import RowReader
from streamsort.columns.column import Column, Name
from streamsort.engine.chunks import Chunk
from streamsort.sources.layout import Hints, Layout
from streamsort.sources.opening import Opening

_TWO_PAIRS = re.compile(rb'\s*[\w.@/-]+=(?:"(?:[^"\\]|\\.)*"|[^\s"]*) +[\w.@/#-]+=')


class Logfmt(Layout):
    format = "logfmt"

    @classmethod
    def recognises(cls, opening: Opening, start: int, hints: Hints) -> bool:
        line = opening.line_at(start)
        return _TWO_PAIRS.match(line) is not None and b"\t" not in line

    def reader(self, names: Sequence[Name]) -> RowReader:
        return _core.logfmt_reader(self.terminator, [os.fsencode(name.text) for name in names])

    def names_in(self, row: bytes) -> Iterator[str]:
        return map(os.fsdecode, _core.logfmt_names(self.terminator, row))

    def own_names_in(self, chunk: Chunk) -> Iterator[str]:
        return map(os.fsdecode, _core.logfmt_names(self.terminator, chunk.data))

    def resolved(self, column: Column) -> Column:
        return column.replace(name=Name(column.name.text))  # a number is a name too


LAYOUT = Logfmt
