"""CSV and TSV. The guessing is in dialects/."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from streamsort import _core
from streamsort._core import RowReader
from streamsort.base.errors import RecordError, option, quoted
from streamsort.base.sizes import KIB
from streamsort.columns.column import Name
from streamsort.columns.names import find_field, listed, shown_name
from streamsort.engine.chunks import Chunk
from streamsort.records.dialect import USUAL_SEPARATORS, Dialect
from streamsort.records.formats import RecordFormat
from streamsort.sources.dialects.chunks import read_delimited
from streamsort.sources.dialects.guess import Guess, Guesser
from streamsort.sources.layout import Hints, Layout
from streamsort.sources.opening import Opening

_MOST_REMEMBERED = 64 * KIB  # of the lines above a header


class Delimited(Layout):
    """Files that are alike share their guess, as their rows would in one file."""

    def __init__(self, opening: Opening, start: int, guess: Guess) -> None:
        super().__init__(opening, start)
        self.format = guess.format
        self.titles_results = False
        self._guess = guess
        self._header_place = opening.place(start)
        self._above_header: list[bytes] = []
        if header := guess.header:
            self.header, self.column_names = header.text, header.names
            self.rows_start = start + len(header.text)
            self._above_header = self._lines_unlike_rows(opening)
        else:
            self.has_names = False
            self.column_names = [str(number + 1) for number in range(guess.width)]

    @classmethod
    def recognises(cls, opening: Opening, start: int, hints: Hints) -> bool:
        return True

    @classmethod
    def of_file(
        cls, opening: Opening, format: str | None, hints: Hints, earlier: Layout | None
    ) -> Layout | None:
        guesser = Guesser(opening, format, hints)
        if not guesser.has_table():
            return None
        like = earlier._guess if isinstance(earlier, Delimited) else None
        return cls(opening, *guesser.start_and_guess(like))

    @classmethod
    def start_of_sample(cls, opening: Opening, hints: Hints) -> tuple[bytes, int] | None:
        guesser = Guesser(opening, None, hints)
        return guesser.start_of_sample() if guesser.has_table() else None

    @property
    def dialect(self) -> Dialect:  # type: ignore[override]
        return self._guess.quoting.dialect

    def reader(self, names: Sequence[Name]) -> RowReader:
        guess, fields = self._guess, list(map(self.field_of, names))
        required = (
            field for field, name in zip(fields, names, strict=True) if not name.is_optional
        )
        others = (each for each in USUAL_SEPARATORS if each != self.dialect.separators)
        header = guess.header if guess.width > 1 else None  # in one column, any line may be a row
        return _core.delimited_reader(
            self.dialect.tokenizer(),
            fields,
            least_fields=max(required, default=0) + 1,
            width=guess.width,
            has_header=bool(self.header),
            loses_no_field=any(name.is_optional for name in names),
            names=header.fields if header else [],
            above_header=self._above_header if header else [],
            has_spaces=bool(header and header.has_spaces),
            other_separators=b"" if guess.is_separator_stated else b"".join(others),
            doubts_quotes=guess.quoting.takes_quotes_for_data,
            undecided=guess.quoting.undecided,
        )

    def field_of(self, name: Name) -> int:
        if (header := self._guess.header) is None:
            return name.field()
        ways = f"{option('skip', 'N')}, {option('field-separator')} or {option('format')}"
        advice = (
            f"; if that is not the header, say {ways}; a log may need {option('pattern')}, and a "
            "command's output the format spaced"
        )
        return find_field(name, header.names, self._header_place, advice)

    def title_of(self, name: Name) -> str:
        if (header := self._guess.header) is None:
            return name.text
        field = self.field_of(name)
        if name.text == header.names[field]:
            return name.text
        if name.is_optional and not header.has_spaces and not header.names[field].startswith("# "):
            return header.names[field]
        return shown_name(header.names, field).strip()

    def require_like(self, first: Layout, hints: Hints, keeps_bytes: bool) -> None:
        if keeps_bytes or not isinstance(first, Delimited):
            super().require_like(first, hints, keeps_bytes)
        assert isinstance(first, Delimited)
        takes_every_field = keeps_bytes or any(name.is_optional for name in hints.names)
        if takes_every_field and self.header and self.column_names != first.column_names:
            raise RecordError(
                f"{self._header_place}: the header {listed(self.column_names or ())} differs from "
                f"{listed(first.column_names or ())} in {first.source}, so their rows cannot be "
                f"mixed until {option('columns')} has chosen from them"
            )
        self._require_same_numbered_columns(first, hints.names)
        if keeps_bytes and self.dialect.separators != first.dialect.separators:
            raise self.cannot_mix(first, "another separator")
        ours, theirs = self._guess.quoting, first._guess.quoting
        if keeps_bytes and not (ours.allows(theirs.dialect) or theirs.allows(ours.dialect)):
            raise self.cannot_mix(first, f"other {option('quotes')}")

    def for_one_file(self) -> Layout:
        self._guess = self._guess.replace(quoting=self._guess.quoting.copy())
        return self

    def rows_format(self) -> RecordFormat:
        return super().rows_format().in_dialect(self.dialect)

    def chunks(self, opening: Opening, size: int) -> Iterator[Chunk]:
        guess, format = self._guess, self.rows_format()
        return read_delimited(opening, self.rows_start, format, size, guess.quoting, guess.width)

    def advice_on_first_row(self) -> str:
        if self.header and self._guess.width > 1:
            return (
                f"if the header does not fit the rows, pass over it with {option('skip')} and "
                "number the columns"
            )
        return f"if the file has another separator, name it with {option('field-separator')}"

    def _require_same_numbered_columns(self, first: Layout, names: Sequence[Name]) -> None:
        for name in names:
            if name.is_number and self.header:
                title, expected = self.title_of(name), first.title_of(name)
                if title.strip().casefold() != expected.strip().casefold():
                    raise RecordError(
                        f"{self._header_place}: column {name.text} is {quoted(title)}, but it is "
                        f"{quoted(expected)} in {first.source}; name the column instead"
                    )

    def _lines_unlike_rows(self, opening: Opening) -> list[bytes]:
        """The comments and titles, whose later copies are dropped. Skipped lines may be rows."""
        separator, end = self.dialect.separators, min(self.start, _MOST_REMEMBERED)
        lines = opening.between(opening.start, end).split(self.terminator)[:-1]
        return [
            line
            for line in {line.rstrip(b"\r") for line in lines}
            if re.match(b"#[# ]|sep=.$", line)
            or line.rstrip(separator).count(separator) + 1 < self._guess.width
        ]


LAYOUT = Delimited
