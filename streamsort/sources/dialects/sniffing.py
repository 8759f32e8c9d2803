"""The guess at a delimited file's separator, quotes and header, from a sample of its first rows.

Each separator that the sample holds reads it with its likeliest quotes. The names of the columns,
or else the evenness of the rows, then choose one. A tie is an error that names the option.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from streamsort.base.errors import RecordError, option, quoted
from streamsort.records.dialect import USUAL_SEPARATORS
from streamsort.sources.dialects.header import Top, could_be_headers, named_header
from streamsort.sources.dialects.quoting import Quoting
from streamsort.sources.dialects.sample import Row, Sample

_TAB, _COMMA, _BAR = b"\t", b",", b"|"


class Sniffer:
    def __init__(
        self,
        top: Top,
        start: int,
        format: str | None,
        separator: bytes | None,
        quotes: str,
        has_decimal_commas: bool = False,
    ) -> None:
        """The sample is from `start` on. The rest is what the user, or the file's name, says."""
        self._top = top
        self._opening = top.opening
        self._start = start
        self._format = format
        self._quotes = quotes
        self._has_decimal_commas = has_decimal_commas
        self.stated = separator or (_TAB if format == "tsv" else top.hinted_separator)
        text = self._opening.between(start, self._opening.end_of_sample(start))
        separators = [self.stated] if self.stated else [s for s in USUAL_SEPARATORS if s in text]
        self._samples = list(map(self._sample, separators))

    def quoting(self, separators: bytes) -> Quoting:
        is_csv = self._format == "csv" if self._format else separators != _TAB
        return Quoting(separators, self._opening.terminator, is_csv, self._quotes)

    def by_names(self, count_names: Callable[[Row], int], wanted: int) -> tuple[Sample, Row]:
        """The header that has all the names, or else the closest row, for an error to show."""

        def header_in(sample: Sample) -> Row | None:
            return named_header(self._top, sample, lambda row: count_names(row) == wanted)

        headers = {
            each: row for each in self._samples if (row := header_in(each)) and row.width > 1
        }
        if even := [
            each for each in self._samples if each.width > 1 and not each.misfits(each.width)
        ]:
            # The first row is part of a table, so it is no title to another separator.
            headers = {
                each: row
                for each, row in headers.items()
                if each in even or row.start <= self._start
            }
        if headers:
            sample = self._only(self._best(headers))
            return sample, headers[sample]
        column = self._one_column()
        if header := header_in(column):
            return column, header
        rows = [(each, row) for each in (column, *self._samples) for row in could_be_headers(each)]
        lacking = [(each, row) for each, row in rows if count_names(row) < wanted]
        return max(lacking, key=lambda found: (count_names(found[1]), found[1].filled))

    def by_evenness(self, least_width: int) -> Sample:
        best = self.evenest()
        best = [sample for sample in best if sample.width >= least_width] or best
        sample = self._only(best) if best else self._one_column()
        if not self.stated:
            self._require_most_rows_to_agree(sample)
        return sample

    def evenest(self) -> list[Sample]:
        """Those that split the first row, and tie for the best."""
        first_rows = {each: each.table[0] for each in self._samples if each.table}
        return self._best(
            {
                sample: row
                for sample, row in first_rows.items()
                if row.width > 1 and not self._splits_only_numbers(sample)
            }
        )

    def _sample(self, separators: bytes) -> Sample:
        return self.quoting(separators).likeliest(self._opening, self._start)

    def _best(self, first_rows: dict[Sample, Row]) -> list[Sample]:
        faults = {
            sample: (row.is_broken, sample.misfits(row.width, row.start))
            for sample, row in first_rows.items()
        }
        tied = [sample for sample in faults if faults[sample] == min(faults.values())]
        tied = [each for each in tied if not any(_hides(other, each) for other in tied)] or tied
        by_separator = {sample.dialect.separators: sample for sample in tied}
        if self._has_decimal_commas and len(by_separator) > 1:
            by_separator.pop(_COMMA, None)
        if self._format == "csv" and _COMMA in by_separator:
            return [each for key, each in by_separator.items() if key not in (_TAB, _BAR)]
        return [by_separator[_TAB]] if _TAB in by_separator else list(by_separator.values())

    def _only(self, tied: Sequence[Sample]) -> Sample:
        if len(tied) == 1:
            return tied[0]
        one, other = (quoted(sample.dialect.separators) for sample in tied[:2])
        first, second = (option("field-separator", each.dialect.separators) for each in tied[:2])
        advice = f"say {first} or {second}"
        if tied[0].dialect.separators == _COMMA and _has_commas_only_in_numbers(tied[0]):
            advice = (
                f"the commas may be decimal marks, so say {first} or {option('decimal-mark', ',')}"
            )
        place = self._opening.place(self._start)
        raise RecordError(f"{place}: both {one} and {other} split the rows alike; {advice}")

    def _splits_only_numbers(self, sample: Sample) -> bool:
        is_comma = sample.dialect.separators == _COMMA and not self.stated
        may_be_marks = is_comma and self._has_decimal_commas and sample.width <= 2
        return may_be_marks and _has_commas_only_in_numbers(sample)

    def _one_column(self) -> Sample:
        """With no separator to tell them apart, CSV is known from TSV only by its quotes."""
        if self.stated:
            return self._samples[0]
        as_csv = self._sample(b"")
        has_quotes = any(row.text.startswith(b'"') for row in as_csv.rows)
        is_sound = as_csv.dialect.has_quotes and not (as_csv.broken or as_csv.oddities)
        return as_csv if self._format == "csv" or (has_quotes and is_sound) else self._sample(_TAB)

    def _require_most_rows_to_agree(self, chosen: Sample) -> None:
        """The first row may be a title, or a name with a comma at the top of a list."""
        is_split = bool(chosen.table) and chosen.table[0].width > 1
        for sample in [chosen] if is_split else self._samples:
            separator, rows = sample.dialect.separators, sample.table
            disagreeing = sum((row.width > 1) != is_split for row in rows)
            if (
                separator == _TAB
                or 2 * disagreeing <= len(rows)
                or self._splits_only_numbers(sample)
            ):
                continue
            which = (
                "most rows but not the first" if not is_split else "the first row but few others"
            )
            raise RecordError(
                f"{self._opening.place(self._start)}: {quoted(separator)} splits {which}; name the "
                f"separator with {option('field-separator')}, which for one column is a tab, or "
                f"pass over a title with {option('skip')}"
            )


def _hides(sample: Sample, other: Sample) -> bool:
    """Whether it finds the other's separator only in quotes."""
    separator = other.dialect.separators
    fields = (field for row in sample.table for field in row.written_fields if separator in field)
    is_quoted = (field.lstrip(b" ").startswith(b'"') for field in fields)
    return sample is not other and sample.dialect.has_quotes and all(is_quoted)


def _has_commas_only_in_numbers(sample: Sample) -> bool:
    return not any(re.search(rb"(?<![0-9]),|,(?![0-9])", row.text) for row in sample.table)
