"""Finding the separator and the header of CSV or TSV, from the first rows of the file."""

from __future__ import annotations

import csv
import os
import re
from collections.abc import Iterator, Sequence
from itertools import islice, takewhile

from streamsort.base.errors import RecordError
from streamsort.base.sizes import KIB
from streamsort.records.comments import is_comment, names_the_columns, separator_hinted_by
from streamsort.records.formats import USUAL_DELIMITERS, outside_quotes
from streamsort.tables.names import matching_fields
from streamsort.tables.opening import Opening
from streamsort.tables.question import Name

_MOST_ROWS = 50
_MOST_BYTES = 256 * KIB
_BLANKS_AND_SEPARATORS = b' \r\n"' + b"".join(USUAL_DELIMITERS)


class Row:
    """One of the first rows, as a separator splits it."""

    def __init__(
        self, start: int, end: int, separator: bytes, fields: list[str], is_broken: bool = False
    ) -> None:
        self.start = start
        self.end = end
        self.separator = separator
        self.fields = fields
        self.is_broken = is_broken  # its quoting is, so it was split as if it had none
        # Its fields, not counting empty ones at the end.
        self.width = max((n for n, field in enumerate(fields, 1) if field.strip()), default=0)

    def has(self, names: Sequence[Name]) -> bool:
        return self.count_of(names) == len(names)

    def count_of(self, names: Sequence[Name]) -> int:
        return sum(1 for name in names if matching_fields(name, self.fields))


class HeaderSearch:
    def __init__(
        self,
        opening: Opening,
        start: int,
        format: str | None,
        separators: Sequence[bytes],
        is_outright: bool,
    ) -> None:
        """`is_outright` says that no comment or title comes after `start`."""
        self._opening = opening
        self._start = start
        self._format = format
        self._is_outright = is_outright
        self._separators = separators
        self._last_comment: int | None = None
        self.first_row = start
        while line := opening.line_at(self.first_row):
            if self._is_comment(line):
                self._last_comment = self.first_row
                if len(separators) > 1 and (hint := separator_hinted_by(_bare(line))):
                    self._separators = [hint]
            elif line.strip(_BLANKS_AND_SEPARATORS):
                break
            self.first_row += len(line)

    def format_for(self, separator: bytes) -> str:
        return self._format or ("tsv" if separator == b"\t" else "csv")

    def has_rows(self) -> bool:
        return bool(self._opening.line_at(self.first_row))

    def is_one_quoted_column(self) -> bool:
        """With no separator to tell them apart, CSV is known from TSV only by its quotes."""
        if len(self._first_row().fields) > 1:
            return False
        quoted = False
        at = self.first_row
        for _ in range(_MOST_ROWS):
            if not (line := self._opening.line_at(at)) or at > self.first_row + _MOST_BYTES:
                break
            row = self._csv_row_at(at, b",")
            if row is None or len(row.fields) > 1 or b"\t" in line:
                return False
            quoted, at = quoted or line.startswith(b'"'), row.end
        return quoted

    def by_names(self, names: Sequence[Name]) -> Row:
        """The header that has these names, or else the best guess, for an error to show."""
        candidates = [row for separator in self._separators for row in self._candidates(separator)]
        matches = [row for row in candidates if row.has(names)]
        # Any line is one field to some separator, so that is the last thing to believe.
        wide = (row for row in matches if len(row.fields) > 1)
        header = next(wide, None) or next(iter(matches), None)
        closest = max(candidates, key=lambda row: (row.count_of(names), row.width))
        return self._require_sound(header or closest)

    def by_numbers(self) -> Row:
        """The header of a file that is said to have one."""
        row = self._unambiguous_first_row()
        if self._last_comment is not None:
            comment = _bare(self._opening.line_at(self._last_comment))
            first = _bare(self._opening.line_at(row.start))
            place = self._opening.place(self._last_comment)
            if names_the_columns(comment, first, [row.separator], place):
                row = self._row_at(self._last_comment, row.separator)
        return self._require_sound(row)

    def without_header(self) -> tuple[Row, int]:
        """The first row, and where rows start. A comment is one that is too narrow for a row."""
        row = self._unambiguous_first_row()
        start = at = self._start
        while at < row.start:
            line = self._opening.line_at(at)
            at += len(line)
            if self._is_comment(line):
                is_hint = separator_hinted_by(_bare(line))
                if line.count(row.separator) + 1 >= len(row.fields) and not is_hint:
                    break
                start = at
        return row, start

    def _is_comment(self, line: bytes) -> bool:
        return not self._is_outright and is_comment(_bare(line))

    def _first_row(self) -> Row:
        """As the first separator that splits it does."""
        rows = [self._row_at(self.first_row, separator) for separator in self._separators]
        split = [row for row in rows if len(row.fields) > 1]
        sound = [row for row in split if self._csv_row_at(row.start, row.separator)]
        return (sound or split or rows)[0]

    def _unambiguous_first_row(self) -> Row:
        row = self._first_row()
        line = outside_quotes(self._opening.line_at(row.start))
        could_be_either = row.separator == b"," and b";" in self._separators and b";" in line
        if could_be_either and not re.search(rb"(?<![0-9]),|,(?![0-9])", line):
            raise RecordError(
                f"{self._opening.place(row.start)}: the commas may be separators or decimal "
                "marks; say -t , or --decimal-mark ,"
            )
        return row

    def _candidates(self, separator: bytes) -> list[Row]:
        """The rows that could be the header, likeliest first."""
        rows = self._sample(separator)
        candidates = rows[:1]
        for index, row in enumerate(rows):
            widest = candidates[0].width
            if self._is_outright or row.width <= widest or self._is_under_header(row):
                continue
            # It is wider than all before it, so those are titles, unless it is only a bad row.
            if widest == 1 or any(len(later.fields) >= row.width for later in rows[index + 1 :]):
                candidates = [row, *(each for each in candidates if each.width > 1)]
        if self._last_comment is not None:
            comment = self._row_at(self._last_comment, separator)
            line = self._opening.line_at(self.first_row)
            is_split = any(each in line for each in self._separators)
            if comment.fields[0].startswith("# ") and (comment.width > 1 or not is_split):
                candidates.append(comment)
        return candidates

    def _is_under_header(self, row: Row) -> bool:
        """Whether another separator makes one table of the file's first row and this one."""
        for separator in self._separators:
            first = self._row_at(self.first_row, separator)
            fields = len(self._row_at(row.start, separator).fields)
            if separator != row.separator and first.width > 1 and len(first.fields) == fields:
                return True
        return False

    def _sample(self, separator: bytes) -> list[Row]:
        end = self.first_row + _MOST_BYTES
        rows = takewhile(lambda row: row.start < end, self._rows(separator))
        return list(islice(rows, _MOST_ROWS))

    def _rows(self, separator: bytes) -> Iterator[Row]:
        at = self.first_row
        while line := self._opening.line_at(at):
            if self._is_comment(line) or not line.strip(_BLANKS_AND_SEPARATORS):
                at += len(line)
            else:
                yield (row := self._row_at(at, separator))
                at = row.end

    def _row_at(self, start: int, separator: bytes) -> Row:
        has_quotes = self.format_for(separator) == "csv"
        if has_quotes and (row := self._csv_row_at(start, separator)):
            return row
        line = self._opening.line_at(start)
        written = _bare(line).split(separator)
        is_broken = has_quotes and any(field.startswith(b'"') for field in written)
        fields = [os.fsdecode(_unquoted(field)) for field in written]
        return Row(start, start + len(line), separator, fields, is_broken)

    def _csv_row_at(self, start: int, separator: bytes) -> Row | None:
        end = start

        def lines() -> Iterator[str]:
            nonlocal end
            while line := self._opening.line_at(end):
                end += len(line)
                yield line.decode("latin-1")

        try:
            fields = next(csv.reader(lines(), delimiter=separator.decode("latin-1"), strict=True))
        except csv.Error:
            return None
        return Row(start, end, separator, [os.fsdecode(each.encode("latin-1")) for each in fields])

    def _require_sound(self, header: Row) -> Row:
        if header.is_broken:
            raise RecordError(
                f"{self._opening.place(header.start)}: in the header, a quote is not closed, or "
                "text follows its closing quote; if the separator is another, name it with -t"
            )
        return header


def _bare(line: bytes) -> bytes:
    return line.rstrip(b"\r\n")


def _unquoted(field: bytes) -> bytes:
    is_quoted = len(field) > 1 and field.startswith(b'"') and field.endswith(b'"')
    return field[1:-1].replace(b'""', b'"') if is_quoted else field
