"""The first rows of a file, as one dialect reads them, and how well they then make a table."""

from __future__ import annotations

import os
from collections import Counter
from functools import cached_property

from streamsort._core import DecimalMark, Likeness, Quotes, Tokenizer, likeness_of
from streamsort.records.dialect import Dialect
from streamsort.sources.opening import Opening

_NO_WORDS = (Likeness.NUMBER, Likeness.TIME, Likeness.SEPARATED, Likeness.AMOUNT, Likeness.DATE)


def is_figure(field: bytes) -> bool:
    """Whether it is a number or a date, as a column's name seldom is."""
    return likeness_of(field, DecimalMark.UNSTATED) in _NO_WORDS


class Row:
    def __init__(
        self, opening: Opening, start: int, dialect: Dialect, tokenizer: Tokenizer
    ) -> None:
        shape = opening.shape_at(start, tokenizer)
        self.is_broken = shape is None  # its quoting is, so it is split as if it had none
        self.dialect = dialect
        self.start = start
        self.end = start + shape.size if shape else opening.end_of_line(start)
        self.text = opening.between(start, self.end)
        if shape is None:
            tokenizer = dialect.replace(quotes=Quotes.NONE).tokenizer()
            shape = tokenizer.shape_of_first(self.text + dialect.terminator)
            assert shape is not None
        self._tokenizer = tokenizer
        # Zeek starts its header with a word that names no column.
        self._directives = int(
            self.text[:7].lower() == b"#fields" and self._starts_with_directive()
        )
        self.width = shape.fields - self._directives
        self.filled = shape.filled - self._directives
        self.oddities = shape.oddities

    @cached_property
    def fields(self) -> list[bytes]:
        return self._tokenizer.fields(self.text)

    @cached_property
    def written_fields(self) -> list[bytes]:
        return self._tokenizer.fields(self.text, as_written=True)

    @cached_property
    def names(self) -> list[str]:
        """As a header. Even where quotes are data, they are no part of a name that they enclose."""
        names = (
            _without_quotes(field) if field == written else field
            for field, written in zip(self.fields, self.written_fields, strict=True)
        )
        return list(map(os.fsdecode, names))[self._directives :]

    @property
    def has_spaces(self) -> bool:
        """After every separator, so that in a header they say that such a space is no data."""
        later = self.written_fields[1:]
        return bool(later) and all(field.startswith(b" ") for field in later)

    @property
    def holds_figure(self) -> bool:
        return any(map(is_figure, self.fields))

    @property
    def may_end_a_field(self) -> bool:
        """One that was opened by a quote on an earlier line."""
        return any(field.count(b'"') == 1 and field.endswith(b'"') for field in self.written_fields)

    def is_comment(self, width: int) -> bool:
        """In a table of this width."""
        if self.width == width or not self.text.startswith(b"#"):
            return False
        return self.width == 1 or self.text.startswith((b"# ", b"##"))

    def _starts_with_directive(self) -> bool:
        return len(self.fields) > 1 and self.fields[0].lower() in (b"#fields", b"#fields:")


class Sample:
    """Empty rows are left out. Unless a width is given, the table has that of most rows."""

    def __init__(self, opening: Opening, start: int, dialect: Dialect, width: int = 0) -> None:
        self.dialect = dialect
        self._opening = opening
        tokenizer, end = dialect.tokenizer(), opening.end_of_sample(start)
        self.start = self.end = start
        rows = []
        while self.end < end:
            rows.append(Row(opening, self.end, dialect, tokenizer))
            self.end = rows[-1].end
        self.rows = [row for row in rows if row.filled] or rows
        plain_rows = [row for row in self.rows if not row.text.startswith(b"#")]
        widths = Counter(row.width for row in plain_rows or self.rows)
        self.width = width or max(widths, key=widths.__getitem__, default=1)

    def alike(self, dialect: Dialect) -> Sample:
        """For a dialect that is known to read the same rows."""
        sample = object.__new__(Sample)
        vars(sample).update(vars(self), dialect=dialect)
        return sample

    def first_doubt(self, rival: Dialect, minds_text: bool = True) -> int | None:
        """The start of the first row that a rival dialect reads otherwise."""
        text = self._opening.view(self.start, self.end)
        doubt = self.dialect.tokenizer().first_doubt(text, [(rival.quotes, minds_text)])
        return None if doubt is None else self.start + doubt

    @property
    def broken(self) -> int:
        return sum(row.is_broken for row in self.rows)

    @property
    def oddities(self) -> int:
        return sum(row.oddities for row in self.rows)

    @property
    def table(self) -> list[Row]:
        """The rows that are no comments."""
        return [row for row in self.rows if not row.is_comment(self.width)]

    def misfits(self, width: int, start: int = 0) -> int:
        """The rows from `start` on that have not this width."""
        odd = (row for row in self.rows if row.width != width or row.is_broken)
        no_comments = (row for row in odd if not row.is_comment(width) or row.may_end_a_field)
        return sum(row.start >= start for row in no_comments)


def _without_quotes(field: bytes) -> bytes:
    is_enclosed = len(field) > 1 and field[0] == field[-1] == ord('"')
    return field[1:-1] if is_enclosed else field
