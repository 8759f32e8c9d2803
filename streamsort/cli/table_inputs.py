"""The filter's input as a table. Each file has its own layout, and they must go together."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain, islice

from streamsort.base.errors import RecordError, quoted
from streamsort.cli.arguments import Arguments
from streamsort.cli.inputs import Inputs, label
from streamsort.pipeline.chunks import BOM, Chunk
from streamsort.pipeline.intake import emptying
from streamsort.pipeline.presorted import Source
from streamsort.pipeline.stats import Stats
from streamsort.system.reading import InputFile
from streamsort.tables.layout import Hints, Layout, find_layout
from streamsort.tables.names import listed
from streamsort.tables.opening import Opening
from streamsort.tables.question import Question
from streamsort.tables.rows import RowsReader


class TableInputs(Inputs):
    def __init__(
        self, arguments: Arguments, paths: list[str], question: Question, hints: Hints, stats: Stats
    ) -> None:
        super().__init__(arguments, paths, stats)
        self._question = question
        self._hints = hints
        self._preambles: dict[int, Layout] = {}
        self._bytes_of_rows = 0
        self.first: Layout | None = None  # of the first file that holds a table

    def sources(self, chunk_size: int) -> list[Source]:
        """Reads as far as the first table, since the plan depends on its format."""
        sources = super().sources(chunk_size)
        for source in sources:
            if self.first is None:
                source.chunks = chain(emptying(list(islice(source.chunks, 1))), source.chunks)
        return sources

    def over_rows(self, of_all_files: bool) -> bytes:
        """What came before each header, with no line repeated by a later file, and one header."""
        layouts = [self._preambles[index] for index in sorted(self._preambles)]
        if self.first and not of_all_files:
            layouts = [self.first]
        lines: list[bytes] = []
        for layout in layouts:
            known = set(lines)
            end = layout.terminator
            preamble = (line + end for line in layout.preamble.split(end)[:-1])
            lines += [line for line in preamble if line not in known]
        return b"".join([*lines, self.first.header if self.first else b""])

    def byte_order_mark(self) -> bytes:
        return BOM if self.first and self.first.has_byte_order_mark else b""

    def _read(self, file: InputFile, index: int, size: int) -> Iterator[Chunk]:
        file.refuse_wide_text(has_nuls=self._hints.separator == b"\0")
        opening = Opening(file.read_into, label(file.path))
        layout = find_layout(opening, file.path, self._hints, self._question.names)
        if layout.preamble and not self._question.calls:
            self._preambles[index] = layout
        if not layout.format:
            return
        self.first = self.first or layout
        self._require_agreement(self.first, layout)
        reader = layout.reader(self._question.for_format(layout.format).names)
        rows = RowsReader(layout, reader, index, self._bytes_of_rows, size)
        for chunk in rows.chunks(opening.reader_from(layout.rows_start)):
            self._bytes_of_rows += len(chunk.data)
            yield chunk

    def _require_agreement(self, first: Layout, layout: Layout) -> None:
        keeps_rows = not self._question.calls
        both_delimited = first.is_delimited and layout.is_delimited
        if layout.format != first.format and (keeps_rows or not both_delimited):
            raise RecordError(
                f"{layout.source} is {layout.format}, and {first.source} is {first.format}; if "
                "they are alike, say which they are with --format"
            )
        if not keeps_rows:
            self._require_same_numbered_columns(first, layout)
            return
        if layout.names != first.names:
            raise RecordError(
                f"{layout.header_place}: the header {listed(layout.names or ())} differs from "
                f"{listed(first.names or ())} in {first.source}, so their rows cannot be mixed"
            )
        if layout.separator != first.separator or layout.terminator != first.terminator:
            what = "separator" if layout.separator != first.separator else "line end"
            raise RecordError(
                f"{layout.source} has another {what} than {first.source}, so their rows cannot "
                "be mixed"
            )

    def _require_same_numbered_columns(self, first: Layout, layout: Layout) -> None:
        for name in self._question.names:
            if name.is_number and layout.header:
                title, expected = layout.title_of(name), first.title_of(name)
                if title.strip().casefold() != expected.strip().casefold():
                    raise RecordError(
                        f"{layout.header_place}: column {name.text} is {quoted(title)}, but it is "
                        f"{quoted(expected)} in {first.source}; name the column instead"
                    )
