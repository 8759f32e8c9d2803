"""Input with no rows and no header. It still has a count, and any column that is asked for."""

from __future__ import annotations

from streamsort.columns.column import Name, Notation
from streamsort.records.dialect import Dialect
from streamsort.sources.formats import format_named_by
from streamsort.sources.layout import Hints, Layout
from streamsort.sources.schema import Schema


class Blank(Layout):
    """It has only what the results need, to be written as they would be for some rows."""

    def __init__(self, path: str, hints: Hints) -> None:
        usual = "csv" if hints.separator not in (None, b"\t") else "tsv"
        self.format = "pattern" if hints.pattern else hints.format or format_named_by(path) or usual
        if self.format in ("csv", "tsv"):
            self.dialect = Dialect(hints.separator or (b"," if self.format == "csv" else b"\t"))
        if self.format in ("csv", "tsv", "spaced"):
            has_names = any(not name.is_number for name in hints.names)
            self.titles_results = bool(hints.has_header) or has_names
        else:
            self.titles_results = self.format != "log"


class BlankSchema(Schema):
    def __init__(self, notation: Notation) -> None:
        super().__init__(notation, None)

    def has_column(self, name: Name) -> bool:
        return False

    def title_of(self, name: Name) -> str:
        return name.text
