"""Web logs in the Common or the Combined Log Format."""

from __future__ import annotations

import re

from streamsort import _core
from streamsort._core import LOG_FIELDS, StepKind
from streamsort.base.errors import option
from streamsort.sources.layout import Hints
from streamsort.sources.opening import Opening
from streamsort.sources.pattern import Patterned


class Log(Patterned):
    titles_results = False

    @classmethod
    def recognises(cls, opening: Opening, start: int, hints: Hints) -> bool:
        # A log in some other format had better be refused as a log than as CSV.
        line = opening.line_at(start)
        asks_of_log = hints.names and all(name.text in LOG_FIELDS for name in hints.names)
        if asks_of_log and re.search(rb'\[\d+/\w{3}/\d{4}[^]]{0,20}\] "', line):
            return True
        reader = _core.pattern_reader(b"\n", [(StepKind.ENTRY, b"", False, "")], [], [])
        return reader.cells_of(line + b"\n") is not None

    def advice_on_first_row(self) -> str:
        return f"describe its lines with {option('pattern')}, or name its {option('format')}"


LAYOUT = Log
