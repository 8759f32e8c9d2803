"""Rows that a stage has made, such as the results of aggregates, for the next stage to read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from streamsort import _core
from streamsort._core import BadRow, Bytes
from streamsort.base.errors import quoted
from streamsort.columns.column import Column
from streamsort.engine.chunks import Chunk
from streamsort.engine.presorted import Source
from streamsort.records.formats import RecordFormat
from streamsort.sources.scan import RowChunk, Scan
from streamsort.sources.schema import Schema


class _Batch(RowChunk):
    def place(self, offset: int) -> str:
        return self.source


class PackedRows(Scan):
    def __init__(self, schema: Schema, batches: Iterable[tuple[Bytes, int]]) -> None:
        """Each batch is what `packed_writer` wrote for some rows, and how many they are."""
        super().__init__()
        self.schema = schema
        self._batches = batches

    def inputs(self, chunk_size: int) -> list[Source]:
        return [Source(self._chunks())]

    def describe(self, bad: BadRow, columns: Sequence[Column], chunk: RowChunk, start: int) -> str:
        return f"{self.schema.label}: {quoted(bad.text)} {bad.message}"

    def _chunks(self) -> Iterator[Chunk]:
        schema, rows_before, bytes_before = self.schema, 0, 0
        reader = _core.packed_reader(len(schema.names), list(map(schema.field_of, self.names)))
        for data, count in self._batches:
            chunk = Chunk(memoryview(data), RecordFormat(), schema.label, count, rows_before)
            yield _Batch(chunk, reader, (0, bytes_before))
            rows_before += count
            bytes_before += len(chunk.data)
