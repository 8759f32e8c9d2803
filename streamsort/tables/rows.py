"""A table's rows in chunks, each of which knows how its file is laid out."""

from __future__ import annotations

from streamsort._core import RowReader
from streamsort.pipeline.chunks import Chunk, ChunkReader
from streamsort.tables.layout import Layout


class Rows(Chunk):
    layout: Layout
    reader: RowReader
    file_number: int
    arrival: int  # the bytes of rows that were read before these, in any file


class RowsReader(ChunkReader):
    advice_on_quoting = "if quotes are only text in this file, say --format tsv"

    def __init__(
        self, layout: Layout, reader: RowReader, file_number: int, arrival: int, size: int
    ) -> None:
        super().__init__(layout.rows_format(), layout.source, size, drop_bom=False)
        self._layout = layout
        self._reader = reader
        self._file_number = file_number
        self._arrival = arrival
        self._last_line_end = layout.line_end
        self._lines_delivered = layout.lines_before_rows

    def _chunk(self, size: int, records: int) -> Rows:
        before = self._lines_delivered, self._bytes_delivered
        rows = Rows(self._pending()[:size], self._format, self._source, records, *before)
        rows.layout = self._layout
        rows.reader = self._reader
        rows.file_number = self._file_number
        rows.arrival = self._arrival + self._bytes_delivered
        return rows
