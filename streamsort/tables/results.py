"""How a table's aggregates are written: in which format, and under which names."""

from __future__ import annotations

import os
from itertools import count

from streamsort._core import Quotes, RowWriter, Style
from streamsort.records.dialect import Dialect
from streamsort.tables.layout import DelimitedLayout, Layout
from streamsort.tables.question import Column, Question
from streamsort.tables.recognition import format_named_by

_STYLES = {"csv": Style.CSV, "tsv": Style.TSV, "jsonl": Style.JSONL}
_SEPARATORS = {"csv": b",", "tsv": b"\t", "jsonl": b","}


class Results:
    def __init__(self, question: Question, layout: Layout, to: str | None, path: str) -> None:
        """`to` is the format that the user asked for, and `path` that of the output."""
        named = format_named_by(path)
        if to is None and named != layout.format:
            to = named
        self._question = question
        self._layout = layout
        self._format = to or ("tsv" if layout.format == "log" else layout.format)
        self._has_header = bool(to or layout.header)
        self._names = list(map(os.fsencode, _names(question, layout)))
        self._is_as_read = to is None

    def dialect(self) -> Dialect:
        """It is the input's, unless a format was asked for, and so is known only at its end."""
        layout, separator = self._layout, _SEPARATORS[self._format]
        if not (self._is_as_read and isinstance(layout, DelimitedLayout)):
            return Dialect(
                separator, quotes=Quotes.DOUBLED if self._format == "csv" else Quotes.NONE
            )
        separator = layout.separator if layout.width > 1 else separator
        quotes = layout.quoting.dialect.quotes
        is_csv = self._format == "csv" or layout.quoting.dialect.has_quotes
        return Dialect(separator, quotes=Quotes.DOUBLED if is_csv else quotes)

    def writer(self) -> RowWriter:
        dialect, is_converted = self.dialect(), self._format != self._layout.format
        style, mark = _STYLES[self._format], self._question.decimal_mark
        return RowWriter(style, dialect.separators, self._names, mark, is_converted, dialect.quotes)

    def header(self) -> bytes:
        return bytes(self.writer().header()) if self._has_header else b""


def _names(question: Question, layout: Layout) -> list[str]:
    def name_of(column: Column) -> str:
        title = layout.title_of(column.name)
        if column.function is None:
            return title
        shown = *question.keys, *question.arguments
        rivals = {each.name for each in shown if each.reading is column.reading}
        return column.function if len(rivals) == 1 else f"{column.function}_{title}"

    names = list(map(name_of, question.keys))
    for call in question.calls:
        names.append(f"{call.name}_{name_of(call.column)}" if call.column else call.name)
    return _all_different(names)


def _all_different(names: list[str]) -> list[str]:
    """A reader of JSON would keep only one of two members with the same name."""
    different: list[str] = []
    for name in names:
        if name in different:
            numbered = (f"{name}_{number}" for number in count(2))
            name = next(each for each in numbered if each not in names and each not in different)
        different.append(name)
    return different
