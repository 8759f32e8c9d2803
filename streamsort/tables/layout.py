"""How one file lays out its table: its format, its dialect, and what stands above its rows."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from streamsort import _core
from streamsort._core import LOG_FIELDS, LineEnds, RowReader
from streamsort.base.sizes import KIB
from streamsort.records.dialect import USUAL_SEPARATORS
from streamsort.records.formats import RecordFormat
from streamsort.sources.opening import Opening
from streamsort.sources.quoting import Quoting
from streamsort.sources.sample import Row
from streamsort.tables.names import find_field, matching_fields, shown_name
from streamsort.tables.question import Name
from streamsort.tables.syntax import field_number

_MOST_REMEMBERED = 64 * KIB  # of the lines above a header


class Layout:
    """Of JSON Lines or a log, or with an empty `format` of a file that has no table in it."""

    def __init__(self, opening: Opening, format: str, start: int) -> None:
        """`start` is that of the header if there is one, and otherwise of the rows."""
        self.source = opening.source
        self.format = format
        self.line_end = opening.line_end
        self.terminator = opening.terminator
        self.has_byte_order_mark = opening.start > 0
        self.start = self.rows_start = start
        self.header = b""
        self.names: list[str] | None = None

    def rows_format(self) -> RecordFormat:
        """The format that tells where rows end."""
        return RecordFormat("text", b"", 1, self.terminator, LineEnds.EXACT)

    def reader(self, names: Sequence[Name]) -> RowReader:
        """It gives a cell for each name."""
        if self.format == "jsonl":
            return _core.json_reader(self.terminator, [os.fsencode(name.text) for name in names])
        return _core.log_reader(self.terminator, list(map(self.field_of, names)))

    def title_of(self, name: Name) -> str:
        """The column's name as the file has it."""
        return LOG_FIELDS[self.field_of(name)] if self.format == "log" else name.text

    def has_column(self, name: Name) -> bool:
        """As far as can be told without a row."""
        names = LOG_FIELDS if self.format == "log" else self.names
        return bool(names and matching_fields(name, names))

    def field_of(self, name: Name) -> int:
        return find_field(Name(name.text), LOG_FIELDS, self.source)


class DelimitedLayout(Layout):
    """Files that are alike share their `quoting`, as their rows would in one file."""

    def __init__(
        self,
        opening: Opening,
        format: str,
        start: int,
        quoting: Quoting,
        width: int,
        header: Row | None,
        is_separator_guessed: bool,
    ) -> None:
        super().__init__(opening, format, start)
        self.quoting = quoting
        self.separator = quoting.dialect.separators
        self.width = width
        self.is_separator_guessed = is_separator_guessed
        self.header_place = opening.place(start)
        self.header_row = header
        self._above_header: list[bytes] = []
        if header:
            self.header, self.names = header.text, header.names
            self.rows_start = start + len(header.text)
            self._above_header = self._lines_unlike_rows(opening)

    def rows_format(self) -> RecordFormat:
        return super().rows_format().in_dialect(self.quoting.dialect)

    def reader(self, names: Sequence[Name]) -> RowReader:
        later_names = self.names[1:] if self.names else []
        others = (each for each in USUAL_SEPARATORS if each != self.separator)
        # In a single column, any line may be a row.
        header = self.header_row if self.width > 1 else None
        return _core.delimited_reader(
            self.quoting.dialect.tokenizer(),
            list(map(self.field_of, names)),
            self.width,
            has_header=bool(self.header),
            names=header.fields if header else [],
            above_header=self._above_header if header else [],
            has_spaces=bool(later_names) and self._has_spaces(),
            other_separators=b"".join(others) if self.is_separator_guessed else b"",
            doubts_quotes=self.quoting.takes_quotes_for_data,
            undecided=self.quoting.undecided,
        )

    def title_of(self, name: Name) -> str:
        if self.names is None:
            return name.text
        field = self.field_of(name)
        is_exact = name.text == self.names[field]
        return name.text if is_exact else shown_name(self.names, field).strip()

    def field_of(self, name: Name) -> int:
        if self.names is None:
            return field_number(name) - 1
        advice = "; if that is not the header, say --skip N, -t or --format"
        return find_field(name, self.names, self.header_place, advice)

    def _has_spaces(self) -> bool:
        written = self.header_row.written_fields if self.header_row else []
        return all(field.startswith(b" ") for field in written[1:])

    def _lines_unlike_rows(self, opening: Opening) -> list[bytes]:
        """The comments and titles, whose later copies are dropped. --skip may pass over rows."""
        end = min(self.start, _MOST_REMEMBERED)
        lines = opening.between(opening.start, end).split(self.terminator)[:-1]
        bare_lines = {line.rstrip(b"\r") for line in lines}
        return [
            line
            for line in bare_lines
            if re.match(b"#[# ]|sep=.$", line)
            or line.rstrip(self.separator).count(self.separator) + 1 < self.width
        ]
