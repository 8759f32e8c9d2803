"""How a table's aggregates are written: in which format, and under which names."""

from __future__ import annotations

import os
from itertools import count

from streamsort._core import RowWriter, Style
from streamsort.tables.layout import Layout, format_named_by
from streamsort.tables.question import Column, Question

_STYLES = {"csv": Style.CSV, "tsv": Style.TSV, "jsonl": Style.JSONL}
_SEPARATORS = {"csv": b",", "tsv": b"\t", "jsonl": b","}


class Results:
    def __init__(self, question: Question, layout: Layout, to: str | None, path: str) -> None:
        """`to` is the format that the user asked for, and `path` that of the output."""
        named = format_named_by(path)
        if to is None and named != layout.format:
            to = named
        format = to or ("tsv" if layout.format == "log" else layout.format)
        separator = layout.separator if to is None and layout.is_split else _SEPARATORS[format]
        names = list(map(os.fsencode, _names(question, layout)))
        is_converted = format != layout.format
        self.writer = RowWriter(
            _STYLES[format], separator, names, question.decimal_mark, is_converted
        )
        self.header = bytes(self.writer.header()) if to or layout.header else b""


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
