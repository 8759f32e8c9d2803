"""CSV and TSV."""

from __future__ import annotations

import os
from collections.abc import Sequence

from streamsort import _core
from streamsort._core import Formulas, RowWriter
from streamsort.records.dialect import Dialect
from streamsort.sinks.sink import CellSink
from streamsort.sources.heading import Heading
from streamsort.sources.schema import Schema

DIALECTS = {"csv": Dialect(b","), "tsv": Dialect(b"\t")}


class DelimitedSink(CellSink):
    def __init__(
        self, schema: Schema, dialect: Dialect, has_header: bool, formulas: Sequence[Formulas]
    ) -> None:
        """`formulas` has one for each column."""
        super().__init__(schema)
        self.format = "tsv" if dialect.separators == b"\t" else "csv"
        self._dialect = dialect
        self._has_header = has_header
        self._formulas = formulas

    def writer(self) -> RowWriter:
        separator, quotes = self._dialect.separators, self._dialect.quotes
        return _core.delimited_writer(separator, quotes, self.decimal_mark, self._formulas)

    def heading(self) -> Heading:
        if not self._has_header:
            return Heading()
        header = self.writer().written(list(map(os.fsencode, self.titles)))
        return Heading(bytes(header), self._dialect)
