"""Rows that a stage has made, such as the results of aggregates, for the next stage to read."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from streamsort import _core
from streamsort._core import BadRow
from streamsort.base.errors import quoted
from streamsort.columns.column import Column
from streamsort.engine.encoding import Batched
from streamsort.engine.folding import Folded
from streamsort.engine.resources import Resources
from streamsort.sources.rows import Request
from streamsort.sources.scan import RowChunk, Scan, frames_of_batches
from streamsort.sources.schema import Schema


class PackedRows(Scan):
    def __init__(self, schema: Schema, batches: Iterator[Iterable[Folded]]) -> None:
        """The rows are as `packed_writer` wrote them."""
        super().__init__()
        self.schema = schema
        self._batches = batches

    def frames(self, request: Request, resources: Resources) -> Batched:
        encoder, schema = self.encoder(self.watched(request)), self.schema
        reader = _core.packed_reader(len(schema.names), list(map(schema.field_of, self.names)))
        return frames_of_batches(self._batches, reader, encoder, resources.budget.encoded_size)

    def place(self, chunk: RowChunk, offset: int, column: Column | None) -> str:
        return self.schema.label

    def describe(self, bad: BadRow, columns: Sequence[Column], chunk: RowChunk, start: int) -> str:
        return f"{self.schema.label}: {quoted(bad.text)} {bad.message}"
