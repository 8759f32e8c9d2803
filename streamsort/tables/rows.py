"""A table's rows in chunks, each of which knows how its file is laid out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from streamsort._core import RowReader
from streamsort.pipeline.chunks import Chunk
from streamsort.sources.delimited import read_delimited, read_lines
from streamsort.sources.opening import Opening
from streamsort.tables.layout import DelimitedLayout, Layout
from streamsort.tables.question import Name


class Rows(Chunk):
    def __init__(
        self, chunk: Chunk, layout: Layout, reader: RowReader, position: tuple[int, int]
    ) -> None:
        vars(self).update(vars(chunk))
        self.layout = layout
        self.reader = reader
        # The number of its file, and the bytes of that file's rows that come before it.
        self.position = position
        self.arrival = 0  # the bytes of rows that were read before these, in any file


def read_rows(
    opening: Opening, layout: Layout, names: Sequence[Name], file_number: int, size: int
) -> Iterator[Rows]:
    """Their readers give a cell for each name."""
    start, format = layout.rows_start, layout.rows_format()
    if isinstance(layout, DelimitedLayout):
        chunks = read_delimited(opening, start, format, size, layout.quoting, layout.width)
    else:
        chunks = read_lines(opening, start, format, size)
    reader, before = layout.reader(names), 0
    for chunk in chunks:
        if chunk.format is not format:  # the quoting has been decided anew
            format, reader = chunk.format, layout.reader(names)
        yield Rows(chunk, layout, reader, (file_number, before))
        before += len(chunk.data)
