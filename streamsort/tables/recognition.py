"""Finding a file's layout: its format from its name or its first line, and then its dialect."""

from __future__ import annotations

import re
from collections.abc import Sequence

from streamsort import _core
from streamsort._core import LOG_FIELDS
from streamsort.base.errors import RecordError, UsageError
from streamsort.sources.header import (
    Top,
    broken_header,
    declared_header,
    named_header,
    starts_with_names,
)
from streamsort.sources.opening import SAMPLE_SIZE, Opening
from streamsort.sources.sample import Row, Sample
from streamsort.sources.sniffing import Sniffer
from streamsort.system.compression import suffix_of
from streamsort.tables.layout import DelimitedLayout, Layout
from streamsort.tables.names import matching_fields
from streamsort.tables.question import Name

_FORMAT_BY_SUFFIX = {
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
}
_DELIMITED = ("csv", "tsv")
_PARQUET = b"PAR1\x15"
_NOT_SPACE = re.compile(rb"\S")
_MAY_HIDE_A_LINE_END = re.compile(rb'["\\]')


def format_named_by(path: str) -> str | None:
    return _FORMAT_BY_SUFFIX.get(suffix_of(path))


class Hints:
    """What the user says about every file."""

    def __init__(
        self,
        format: str | None,
        separator: bytes | None,
        quotes: str,
        has_header: bool | None,
        skip: int | None,
        has_decimal_commas: bool,
    ) -> None:
        self.format = format
        self.separator = separator
        self.quotes = quotes
        self.has_header = has_header
        self.skip = skip  # lines before the header
        self.has_decimal_commas = has_decimal_commas

    def options_for_delimited(self) -> list[str]:
        given = {"-t": self.separator, "--header": self.has_header, "--quotes": self.quotes}
        return [option for option, value in given.items() if value]


class Recognition:
    """Of the files of one table, from which the columns with these names are wanted."""

    def __init__(self, hints: Hints, names: Sequence[Name]) -> None:
        self._hints = hints
        self._names = names
        self._has_names = not all(name.is_number for name in names)
        self.has_header = self._has_names or bool(hints.has_header)

    def top_of(self, opening: Opening) -> Top:
        skip = self._hints.skip
        return Top(opening, opening.after_lines(opening.start, skip or 0), skip is None)

    def has_table(self, top: Top) -> bool:
        """With no header, what look like comments may be all of its rows."""
        return top.has_rows or (not self.has_header and top.last_comment is not None)

    def layout_of(self, opening: Opening, path: str, earlier: Layout | None = None) -> Layout:
        """A file that is like an `earlier` one is read as that is, and nothing is guessed."""
        start = opening.after_lines(opening.start, self._hints.skip or 0)
        format = self._format_of(opening, path)
        if format == "":
            return Layout(opening, "", len(opening))
        if format is not None and format not in _DELIMITED:
            for option in self._hints.options_for_delimited():
                raise UsageError(
                    f"{option} is for CSV and TSV, and {opening.source} is {format}; drop it"
                )
            return Layout(opening, format, start)
        if self._has_names and self._hints.has_header is False:
            raise UsageError("with --no-header the columns have no names; give their numbers")
        top = self.top_of(opening)
        if not self.has_table(top):
            return Layout(opening, "", top.first_row)
        if isinstance(earlier, DelimitedLayout) and (layout := self._like(earlier, top, format)):
            return layout
        return self._sniffed(top, format)

    def is_delimited(self, opening: Opening, path: str) -> bool:
        return self._format_of(opening, path) in (None, *_DELIMITED)

    def _format_of(self, opening: Opening, path: str) -> str | None:
        """None if it is delimited in some way, and empty if it is blank."""
        start = opening.after_lines(opening.start, self._hints.skip or 0)
        if (start := opening.find(_NOT_SPACE, start)) == len(opening):
            return ""
        start = opening.start_of_line(start)
        if opening.between(start, start + len(_PARQUET)) == _PARQUET:
            raise RecordError(f"{opening.source} is a Parquet file; export it as CSV first")
        hints = self._hints
        format = hints.format or format_named_by(path)
        if hints.format or hints.options_for_delimited() or format in _DELIMITED:
            return format
        line = opening.line_at(start)
        if re.match(rb"\s*\[\s*(\{|$)", line):
            raise RecordError(
                f"{opening.place(start)}: this is a JSON array; make JSON Lines of it with "
                "jq -c '.[]'"
            )
        return format or _format_of_line(line, self._names)

    def _like(self, earlier: DelimitedLayout, top: Top, format: str | None) -> Layout | None:
        opening, dialect = top.opening, earlier.quoting.dialect
        if opening.terminator != earlier.terminator or format not in (None, earlier.format):
            return None
        start = top.first_row
        if not self.has_header:
            start = _start_of_rows(top, earlier)
        elif opening.between(start, start + len(earlier.header)) != earlier.header:
            header = self._header_in(top, Sample(opening, start, dialect))
            if header is None or header.text != earlier.header:
                return None
            start = header.start
        shared = earlier.quoting, earlier.width, earlier.header_row, earlier.is_separator_guessed
        return DelimitedLayout(opening, earlier.format, start, *shared)

    def _sniffed(self, top: Top, format: str | None) -> Layout:
        hints, opening = self._hints, top.opening
        start = top.first_row if self.has_header else _start_of_sample(top)
        sniffer = Sniffer(
            top, start, format, hints.separator, hints.quotes, hints.has_decimal_commas
        )
        header: Row | None
        if self._has_names:
            sample, header = sniffer.by_names(self._count_names, len(self._names))
        else:
            sample = sniffer.by_evenness()
            header = declared_header(top, sample.rows[0]) if self.has_header else None
        if header and header.is_broken:
            raise broken_header(opening, header)
        separator = sample.dialect.separators
        format = format or ("tsv" if separator == b"\t" else "csv")
        start, width = (header.start, header.width) if header else (start, sample.width)
        quoting = sniffer.quoting(separator)
        layout = DelimitedLayout(opening, format, start, quoting, width, header, not sniffer.stated)
        for name in self._names:  # a wrong one is the likelier cause of any other trouble
            layout.field_of(name)
        quoting.decide(opening, start, width if header else 0, has_header=bool(header))
        if header is None:
            layout.start = layout.rows_start = _start_of_rows(top, layout)
            self._require_no_header(sample, opening)
        return layout

    def _header_in(self, top: Top, sample: Sample) -> Row | None:
        if not self._has_names:
            return sample.rows[0] if sample.rows else None
        return named_header(top, sample, lambda row: self._count_names(row) == len(self._names))

    def _count_names(self, row: Row) -> int:
        return sum(1 for name in self._names if matching_fields(name, row.names))

    def _require_no_header(self, sample: Sample, opening: Opening) -> None:
        is_stated = self._hints.has_header is not None or self._hints.skip is not None
        if not is_stated and starts_with_names(sample):
            raise RecordError(
                f"{opening.place(sample.table[0].start)}: this line looks like a header; if it is, "
                "add --header, and if it is a row, --no-header"
            )


def _format_of_line(line: bytes, names: Sequence[Name]) -> str | None:
    if re.match(rb'\s*\{\s*("|\}|$)', line):
        return "jsonl"
    # A log in some other format had better be refused as a log than as CSV.
    asks_of_log = names and all(name.text in LOG_FIELDS for name in names)
    if asks_of_log and re.search(rb'\[\d+/\w{3}/\d{4}[^]]{0,20}\] "', line):
        return "log"
    return "log" if _core.log_reader(b"\n", []).is_row(line + b"\n") else None


def _start_of_sample(top: Top) -> int:
    """With no header, what looks like a comment may be the first line of a row."""
    may_be_rows = top.first_row - top.start < SAMPLE_SIZE and _MAY_HIDE_A_LINE_END.search(
        top.opening.between(top.start, top.first_row)
    )
    return top.start if may_be_rows or not top.has_rows else top.first_row


def _start_of_rows(top: Top, layout: DelimitedLayout) -> int:
    """With no header, they start after the last comment that no row comes before."""
    dialect = layout.quoting.dialect
    start = at = top.start
    tokenizer = dialect.tokenizer()
    while top.last_comment is not None and at <= top.last_comment:
        row = Row(top.opening, at, dialect, tokenizer)
        at = row.end
        if row.is_comment(layout.width) and row.text.count(dialect.terminator) == 1:
            start = at
        elif row.filled:
            break
    return start
