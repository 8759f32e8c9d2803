"""A file's rows in chunks, with its quoting decided where a row first needs that."""

from __future__ import annotations

from collections.abc import Iterator

from streamsort.engine.chunks import Chunk, ChunkReader
from streamsort.records.formats import RecordFormat
from streamsort.sources.dialects.quoting import Quoting
from streamsort.sources.opening import Opening


def read_delimited(
    opening: Opening,
    start: int,
    format: RecordFormat,
    size: int,
    quoting: Quoting,
    width: int,
) -> Iterator[Chunk]:
    """Each chunk's format has the dialect of its rows."""
    while True:
        reader = ChunkReader(format.in_dialect(quoting.dialect), opening.source, size, False)
        reader.resume(opening.lines_before(start), opening.line_end, quoting.first_doubt)
        yield from reader.chunks(opening.reader_from(start))
        if reader.rest is None:
            return
        opening, start = Opening(reader.rest, opening.source, opening.line_end, reader.lines), 0
        quoting.decide(opening, start, width, has_header=False)
