"""JSON Lines, which is always valid."""

from __future__ import annotations

import os

from streamsort import _core
from streamsort._core import RowWriter
from streamsort.sinks.sink import CellSink


class JsonSink(CellSink):
    format = "jsonl"

    def writer(self) -> RowWriter:
        return _core.json_writer(list(map(os.fsencode, self.titles)), self.decimal_mark)
