"""Web logs in the Common or the Combined Log Format."""

from __future__ import annotations

import re
from collections.abc import Sequence

from streamsort import _core
from streamsort._core import LOG_FIELDS, Reading, RowReader
from streamsort.columns.column import Column, Name
from streamsort.columns.names import find_field
from streamsort.sources.layout import Hints, Layout


class Log(Layout):
    format = "log"
    column_names = LOG_FIELDS
    word_for_missing = "-"

    @classmethod
    def recognises(cls, line: bytes, place: str, hints: Hints) -> bool:
        # A log in some other format had better be refused as a log than as CSV.
        asks_of_log = hints.names and all(name.text in LOG_FIELDS for name in hints.names)
        if asks_of_log and re.search(rb'\[\d+/\w{3}/\d{4}[^]]{0,20}\] "', line):
            return True
        return _core.log_reader(b"\n", []).is_row(line + b"\n")

    def reader(self, names: Sequence[Name]) -> RowReader:
        return _core.log_reader(self.terminator, list(map(self.field_of, names)))

    def field_of(self, name: Name) -> int:
        return find_field(name if name.is_optional else Name(name.text), LOG_FIELDS, self.source)

    def title_of(self, name: Name) -> str:
        return LOG_FIELDS[self.field_of(name)]

    def resolved(self, column: Column) -> Column:
        is_time = column.reading is Reading.ANY and self.title_of(column.name) == "time"
        return column.replace(reading=Reading.TIME, is_implied=True) if is_time else column


LAYOUT = Log
