"""How one file lays out its table: its format, its separator, and what stands above its rows."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from streamsort import _core
from streamsort._core import LOG_FIELDS, LineEnds, RowReader
from streamsort.base.errors import RecordError, UsageError
from streamsort.records.comments import is_comment
from streamsort.records.formats import USUAL_DELIMITERS, RecordFormat
from streamsort.system.compression import suffix_of
from streamsort.tables.header_search import HeaderSearch, Row
from streamsort.tables.names import find_field, shown_name
from streamsort.tables.opening import Opening
from streamsort.tables.question import Name
from streamsort.tables.syntax import field_number

_FORMAT_BY_SUFFIX = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}
_DELIMITED = ("csv", "tsv")
_PARQUET = b"PAR1\x15"


def format_named_by(path: str) -> str | None:
    return _FORMAT_BY_SUFFIX.get(suffix_of(path))


class Hints:
    """What the user says about every file."""

    def __init__(
        self,
        format: str | None,
        separator: bytes | None,
        has_header: bool,
        skip: int | None,
        has_decimal_commas: bool,
    ) -> None:
        self.format = format
        self.separator = separator
        self.has_header = has_header
        self.skip = skip  # lines before the header
        self.separators = [separator] if separator else list(USUAL_DELIMITERS)
        if has_decimal_commas:
            self.separators.sort(key=lambda each: each == b",")  # the comma is tried last


class Layout:
    def __init__(
        self,
        opening: Opening,
        format: str,
        start: int,
        first_row: Row | None = None,
        has_header: bool = False,
    ) -> None:
        """`start` is that of the header if there is one, and otherwise of the rows."""
        header = first_row if has_header else None
        self.source = opening.source
        self.format = format  # empty for a file with no table in it
        self.separator = first_row.separator if first_row else b""
        # A tab is tried first, so it is also the separator of a file that has only one column.
        self.is_split = first_row is not None and len(first_row.fields) > 1
        self.line_end = opening.line_end
        self.terminator = opening.terminator
        self.has_byte_order_mark = opening.start > 0
        self.preamble = opening.lines_between(opening.start, start)
        self.header = opening.lines_between(start, header.end) if header else b""
        self.names = header.fields if header else None
        self.header_place = opening.place(start)
        self.rows_start = header.end if header else start
        self.lines_before_rows = opening.lines_before(self.rows_start)

    @property
    def is_delimited(self) -> bool:
        return self.format in _DELIMITED

    def rows_format(self) -> RecordFormat:
        """The format that tells where rows end."""
        delimiters = self.separator if self.format == "csv" else b""
        return RecordFormat("text", b"", 1, self.terminator, LineEnds.EXACT, delimiters)

    def reader(self, names: Sequence[Name]) -> RowReader:
        """It gives a cell for each name."""
        if self.format == "jsonl":
            return _core.json_reader(self.terminator, [os.fsencode(name.text) for name in names])
        fields = list(map(self._field_of, names))
        if self.format == "log":
            return _core.log_reader(self.terminator, fields)
        later_names = self.names[1:] if self.names else []
        return _core.delimited_reader(
            self.separator,
            self.terminator,
            self.format == "csv",
            fields,
            self.header.rstrip(b"\r\n"),
            len(self.names) if self.names else None,
            self._lines_unlike_rows(),
            has_spaces=bool(later_names) and all(name.startswith(" ") for name in later_names),
        )

    def title_of(self, name: Name) -> str:
        """The column's name as the file has it."""
        if self.format == "log":
            return LOG_FIELDS[self._field_of(name)]
        if self.names is None:
            return name.text
        field = self._field_of(name)
        is_exact = name.text == self.names[field]
        return name.text if is_exact else shown_name(self.names, field).strip()

    def _lines_unlike_rows(self) -> bytes:
        """The comments and titles, whose later copies can be dropped. --skip may pass over rows."""
        if self.names is None:
            return b""
        separator, width = self.separator, len(self.names)
        return b"\n".join(
            line
            for line in self.preamble.splitlines()
            if is_comment(line) or line.rstrip(separator).count(separator) + 1 < width
        )

    def _field_of(self, name: Name) -> int:
        if self.format == "log":
            return find_field(Name(name.text), LOG_FIELDS, self.source)
        if self.names is None:
            return field_number(name) - 1
        advice = "; if that is not the header, say --skip N, -t or --format"
        return find_field(name, self.names, self.header_place, advice)


def find_layout(opening: Opening, path: str, hints: Hints, names: Sequence[Name]) -> Layout:
    start = opening.start
    for _ in range(hints.skip or 0):
        if not (line := opening.line_at(start)):
            break
        start += len(line)
    first_filled = start
    while (line := opening.line_at(first_filled)).isspace():
        first_filled += len(line)
    if not line:
        return Layout(opening, "", first_filled)
    if line.startswith(_PARQUET):
        raise RecordError(f"{opening.source} is a Parquet file; export it as CSV first")

    format = hints.format or format_named_by(path)
    if not (hints.format or hints.separator or hints.has_header or format in _DELIMITED):
        _refuse_json_array(line, opening.place(first_filled))
        format = format or _format_of_line(line, names)
    if format is None or format in _DELIMITED:
        return _delimited_layout(opening, start, format, hints, names)
    if hints.separator or hints.has_header:
        option = "-t" if hints.separator else "--header"
        raise UsageError(f"{option} is for CSV and TSV, and {opening.source} is {format}; drop it")
    return Layout(opening, format, start)


def _format_of_line(line: bytes, names: Sequence[Name]) -> str | None:
    if re.match(rb'\s*\{\s*("|\}|$)', line):
        return "jsonl"
    # A log in some other format had better be refused as a log than as CSV.
    asks_of_log = names and all(name.text in LOG_FIELDS for name in names)
    if asks_of_log and re.search(rb'\[\d+/\w{3}/\d{4}[^]]{0,20}\] "', line):
        return "log"
    return "log" if _core.log_reader(b"\n", []).is_row(line + b"\n") else None


def _refuse_json_array(line: bytes, place: str) -> None:
    if re.match(rb"\s*\[\s*(\{|$)", line):
        raise RecordError(f"{place}: this is a JSON array; make JSON Lines of it with jq -c '.[]'")


def _delimited_layout(
    opening: Opening, start: int, format: str | None, hints: Hints, names: Sequence[Name]
) -> Layout:
    is_outright = hints.skip is not None
    search = HeaderSearch(opening, start, format, hints.separators, is_outright)
    if not search.has_rows():
        return Layout(opening, "", search.first_row)
    if format is None and hints.separator is None and search.is_one_quoted_column():
        search = HeaderSearch(opening, start, "csv", hints.separators, is_outright)
    if not all(name.is_number for name in names):
        header = search.by_names(names)
    elif hints.has_header:
        header = search.by_numbers()
    else:
        row, start = search.without_header()
        return Layout(opening, search.format_for(row.separator), start, row)
    format = search.format_for(header.separator)
    return Layout(opening, format, header.start, header, has_header=True)
