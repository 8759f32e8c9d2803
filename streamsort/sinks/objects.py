"""Python's dicts. Each is what json.loads gives for the row in JSON Lines."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from streamsort import _core
from streamsort._core import RowWriter
from streamsort.sinks.sink import AsTheyCame, CellSink
from streamsort.sources.heading import Heading
from streamsort.sources.rows import Request

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

Dicts = list[dict[str, Any]]

_ROWS_AT_A_TIME = 256  # with many more alive, the garbage collector would keep looking at them


class CellsAsDicts(CellSink):
    def writer(self) -> RowWriter:
        return _core.object_writer(self.decimal_mark)

    def dicts_in(self, written: ReadableBuffer) -> Iterator[Dicts]:
        rest, names = memoryview(written), dict.fromkeys(self.titles)
        while rest:
            rows, size = _core.dicts_of(rest, names, _ROWS_AT_A_TIME, json.loads)
            rest = rest[size:]
            yield rows


class JsonAsDicts(AsTheyCame):
    def __init__(self, terminator: bytes) -> None:
        super().__init__(Heading)
        self._terminator = terminator.decode()

    def request(self) -> Request:
        return Request(is_all_utf8=True)

    def dicts_in(self, written: ReadableBuffer) -> Iterator[Dicts]:
        text = str(written, "utf-8")
        lines = (line.lstrip("\ufeff \t\r\n") for line in text.split(self._terminator))
        rows = list(filter(None, lines))
        for start in range(0, len(rows), _ROWS_AT_A_TIME):
            yield json.loads(f"[{','.join(rows[start : start + _ROWS_AT_A_TIME])}]")
