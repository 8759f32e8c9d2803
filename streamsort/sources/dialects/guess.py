"""All that is guessed of one delimited file, unless an earlier file like it has shown it."""

from __future__ import annotations

import re

from streamsort.base.errors import RecordError, UsageError, option, quoted
from streamsort.base.frozen import Frozen
from streamsort.columns.names import matching_fields
from streamsort.sources.dialects.header import (
    Top,
    broken_header,
    declared_header,
    named_header,
    require_plain_header,
    starts_with_names,
)
from streamsort.sources.dialects.quoting import Quoting
from streamsort.sources.dialects.sample import Row, Sample
from streamsort.sources.dialects.sniffing import Sniffer
from streamsort.sources.layout import Hints
from streamsort.sources.opening import SAMPLE_SIZE, Opening

_MAY_HIDE_A_LINE_END = re.compile(rb'["\\]')


class Guess(Frozen):
    def __init__(
        self,
        format: str,
        quoting: Quoting,
        width: int,
        header: Row | None,
        is_separator_stated: bool,
    ) -> None:
        self.format = format
        self.quoting = quoting
        self.width = width
        self.header = header
        self.is_separator_stated = is_separator_stated


class Guesser:
    def __init__(self, opening: Opening, format: str | None, hints: Hints) -> None:
        self._opening = opening
        self._format = format
        self._hints = hints
        self._names = [name for name in hints.names if not name.is_optional]
        self._has_names = not all(name.is_number for name in self._names)
        if self._has_names and hints.has_header is False:
            raise UsageError(
                f"with {option('no-header', True)} the columns have no names; give their numbers"
            )
        is_declared = hints.implies_header if hints.has_header is None else hints.has_header
        self._has_header = self._has_names or is_declared
        self._top = Top(opening, hints.start_in(opening), has_comments=hints.skip is None)

    def has_table(self) -> bool:
        """With no header, what look like comments may be all of its rows."""
        return self._top.has_rows or (not self._has_header and self._top.last_comment is not None)

    def start_of_sample(self) -> tuple[bytes, int]:
        if not self._has_header:
            return b"", self._top.start
        line = self._opening.line_at(self._top.first_row)
        return line, self._top.first_row + len(line)

    def start_and_guess(self, earlier: Guess | None) -> tuple[int, Guess]:
        """The start is that of the header if there is one, and otherwise of the rows."""
        if earlier and (start := self._start_if_like(earlier)) is not None:
            return start, earlier
        guess = self._sniffed()
        return guess.header.start if guess.header else self._start_of_rows(guess), guess

    def _start_if_like(self, earlier: Guess) -> int | None:
        opening, dialect, start = self._opening, earlier.quoting.dialect, self._top.first_row
        if opening.terminator != dialect.terminator or self._format not in (None, earlier.format):
            return None
        if earlier.header is None:
            return self._start_of_rows(earlier)
        if opening.between(start, start + len(earlier.header.text)) == earlier.header.text:
            return start
        if not self._has_names:
            return None
        header = named_header(self._top, Sample(opening, start, dialect), self._has_all_names)
        return header.start if header and header.text == earlier.header.text else None

    def _sniffed(self) -> Guess:
        hints, opening, top = self._hints, self._opening, self._top
        start = top.first_row if self._has_header else self._start_without_header()
        sniffer = Sniffer(
            top, start, self._format, hints.separator, hints.quotes, hints.has_decimal_commas
        )
        header: Row | None
        if self._has_names:
            sample, header = sniffer.by_names(self._count_names, len(self._names))
        else:
            sample = sniffer.by_evenness(max((name.field() for name in self._names), default=0) + 1)
            if hints.may_be_list and not (sniffer.stated or self._format):
                self._require_plain_fields(sample)
            header = declared_header(top, sample.rows[0]) if self._has_header else None
        if header is None:
            self._require_no_header(sample)
        elif header.is_broken:
            raise broken_header(opening, header)
        elif not self._has_names and hints.has_header is None and hints.skip is None:
            require_plain_header(opening, header, sample)
        separator = sample.dialect.separators
        quoting = sniffer.quoting(separator)
        if header is None or self._has_all_names(header):  # or else that is the error to report
            start, width = (header.start, header.width) if header else (start, 0)
            quoting.decide(opening, start, width, has_header=bool(header))
        format = self._format or ("tsv" if separator == b"\t" else "csv")
        return Guess(format, quoting, (header or sample).width, header, bool(sniffer.stated))

    def _count_names(self, row: Row) -> int:
        return sum(1 for name in self._names if matching_fields(name, row.names))

    def _has_all_names(self, row: Row) -> bool:
        return self._count_names(row) == len(self._names)

    def _require_no_header(self, sample: Sample) -> None:
        is_stated = self._hints.has_header is not None or self._hints.skip is not None
        if not is_stated and starts_with_names(sample):
            raise RecordError(
                f"{self._opening.place(sample.table[0].start)}: this line looks like a header; if "
                f"it is, add {option('header', True)}, and if it is a row, "
                f"{option('no-header', True)}"
            )

    def _require_plain_fields(self, sample: Sample) -> None:
        separator = sample.dialect.separators
        rows = [row for row in sample.table if row.width > 1]
        is_prose = all(row.written_fields[1].startswith(b" ") for row in rows)
        if rows and separator != b"\t" and (is_prose or sample.misfits(sample.width)):
            raise RecordError(
                f"{self._opening.place(rows[0].start)}: {quoted(separator)} may separate fields or "
                "be part of a key; end the file's name in .csv for the first, or in .tsv"
                " for the second"
            )

    def _start_without_header(self) -> int:
        """What looks like a comment may be the first line of a row."""
        top = self._top
        comments = self._opening.between(top.start, min(top.first_row, top.start + SAMPLE_SIZE))
        may_be_rows = len(comments) < SAMPLE_SIZE and _MAY_HIDE_A_LINE_END.search(comments)
        return top.start if may_be_rows or not top.has_rows else top.first_row

    def _start_of_rows(self, guess: Guess) -> int:
        """With no header, they start after the last comment that no row comes before."""
        opening, dialect = self._opening, guess.quoting.dialect
        start = at = self._top.start
        last_comment = self._top.last_comment or 0
        while at < last_comment or opening.between(at, at + 1) == b"#":
            row = Row(opening, at, dialect, dialect.tokenizer())
            at = opening.require_within_limit(row.end)
            if row.is_comment(guess.width) and row.text.count(dialect.terminator) == 1:
                start = at
            elif row.filled:
                break
        return start
