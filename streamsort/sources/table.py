"""Files as one table. Each has its own layout, and they must go together."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from streamsort._core import BadRow, Findings
from streamsort.base.errors import RecordError, option
from streamsort.columns.column import Column, Name, Notation, Output
from streamsort.engine.chunks import BOM, Chunk
from streamsort.engine.encoding import ChunkEncoder
from streamsort.engine.presorted import Source
from streamsort.engine.resources import Resources
from streamsort.sources.bad_rows import BadRows
from streamsort.sources.files import Files, label
from streamsort.sources.formats import format_named_by
from streamsort.sources.heading import Heading, Preamble
from streamsort.sources.layout import Hints, Layout, layout_class
from streamsort.sources.opening import Opening
from streamsort.sources.openings import Openings, Start
from streamsort.sources.rows import Request, Scanned
from streamsort.sources.scan import ROW_BITS, RowChunk, Scan
from streamsort.sources.schema import Schema
from streamsort.sources.skipped import Skipped
from streamsort.sources.table_schema import TableSchema
from streamsort.system.reading import InputStream
from streamsort.system.threads import ordered_map

_MOST_COLUMNS = 2000


class Table(Scan):
    def __init__(
        self,
        files: Files,
        hints: Hints,
        notation: Notation,
        skipped: Skipped | None,
        resources: Resources,
    ) -> None:
        """Reads as far as the first rows, which give the schema."""
        super().__init__(skipped)
        self.notation = notation
        self.is_part = False  # if so, other parts may have the columns that it lacks
        self._bad_rows = BadRows(notation)
        self._files = files
        self._hints = hints
        self._resources = resources
        self._openings = Openings(files, self._opening_of, self._start_of)
        self._preamble = Preamble(resources.store.folder)
        self._keeps_bytes = self._is_sorted_first = True
        self.layout: Layout | None = None  # of the first file that has rows, if any has
        if (opening := self._openings.sample()) is not None:
            self.layout = self._layout_of(opening, self._openings.first, None)
            assert self.layout is not None
            self.schema = TableSchema(self.layout, opening, notation)
        self._latest = self.layout

    def stand_for_no_rows(self) -> None:
        """Gives a table that has no layout one all the same."""
        from streamsort.sources.blank import Blank, BlankSchema

        self.layout = Blank(self._files.paths[0], self._hints)
        self.schema = BlankSchema(self.notation)

    def frames(self, request: Request, resources: Resources) -> Scanned:
        self._keeps_bytes = request.keeps_bytes
        self._is_sorted_first = request.will_be_sorted and not request.side
        request = self.watched(request)
        # Python's work is by the chunk, and aggregates leave little else to do but parse.
        chunk_size = resources.budget.chunk_size * (2 if request.aggregation else 1)
        encoder, size = self.encoder(request), resources.budget.encoded_size

        def checker(keys: tuple[Column, ...]) -> ChunkEncoder:
            first_look = Request(keys=keys, conditions=request.conditions, keeps_comments=False)
            return self.encoder(first_look, is_noted=False)

        return Scanned(self.inputs(chunk_size), encoder, size, len(request.keys), checker)

    def check(self) -> None:
        if not self.is_part:
            self._bad_rows.require_every_name(self.names)
        super().check()

    def absent_names(self) -> list[str]:
        """Those that no row had, once all have been read."""
        return self._bad_rows.absent_among(self.names)

    def heading(self) -> Heading:
        """Over rows that keep their bytes."""
        if (layout := self.layout) is None:
            for source in self.inputs(0):  # for any comments that they hold
                next(source.chunks, None)
            return Heading(preamble=self._preamble)
        mark = BOM if layout.has_byte_order_mark else b""
        return Heading(layout.header, layout.dialect, self._preamble, mark)

    def inputs(self, chunk_size: int) -> Iterator[Source]:
        """Their chunks are RowChunks, for the `names` that there are when they are read."""
        return self._files.sources(self._chunks, chunk_size, self._resources.stats)

    def place_of(self, arrival: int) -> str:
        """Of a row on one side of a join."""
        index, line = divmod(arrival, 1 << ROW_BITS)
        return f"{label(self._files.paths[index])}:{line}"

    def every_column(self) -> list[Output]:
        """Of rows that each have their own. It reads them all, and leaves them to be read again."""
        budget, titles = self._resources.budget, dict[str, None]()

        def chunks() -> Iterator[Chunk]:
            for index in range(len(self._files.paths)):
                self._openings.keep(index, self._resources.store.folder)
                yield from self._chunks(index, budget.chunk_size)

        def names_in(chunk: Chunk) -> list[str]:
            assert isinstance(chunk, _FileChunk)
            return list(chunk.layout.own_names_in(chunk))

        self._keeps_bytes = False
        for names in ordered_map(names_in, chunks(), budget.threads):
            titles |= dict.fromkeys(names)
            if len(titles) > _MOST_COLUMNS:
                raise RecordError(
                    f"the rows of {label(self._files.paths[0])} have over {_MOST_COLUMNS:,} "
                    f"different columns; choose some with {option('columns')} in an earlier step"
                )
        return [Output(Column(Name(title, is_optional=True)), title) for title in titles]

    def with_every_column(self, schema: Schema) -> Schema:
        """For writing whole rows anew. JSON's members may nest, so the user must choose those."""
        if schema.outputs is not None or schema.notation.has_types:
            return schema
        return Schema(schema.notation, self.every_column())

    def note(self, findings: Findings, chunk: RowChunk, start: int) -> None:
        assert isinstance(chunk, _FileChunk)
        self._bad_rows.note(findings, chunk, start, chunk.layout)

    def describe(self, bad: BadRow, columns: Sequence[Column], chunk: RowChunk, start: int) -> str:
        assert isinstance(chunk, _FileChunk)
        return self._bad_rows.describe(bad, columns, chunk, start, chunk.layout)

    def explain(self, bad: BadRow, columns: Sequence[Column], chunk: RowChunk, start: int) -> str:
        assert isinstance(chunk, _FileChunk)
        return self._bad_rows.explain(bad, columns, chunk, start, chunk.layout)

    def _opening_of(self, file: InputStream) -> Opening:
        if self._hints.encoding:
            file.decode(self._hints.encoding)
        else:
            file.refuse_wide_text(has_nuls=self._hints.separator == b"\0", can_decode=True)
        opening = Opening(file.read_into, label(file.path))
        file.look_for_overlong_line(opening.terminator)
        return opening

    def _start_of(self, opening: Opening, path: str) -> Start | None:
        found = layout_class(opening, path, self._hints)
        return found.start_of_sample(opening, self._hints) if found else None

    def _layout_of(self, opening: Opening, index: int, earlier: Layout | None) -> Layout | None:
        path, hints = self._files.paths[index], self._hints
        found = layout_class(opening, path, hints)
        format = hints.format or format_named_by(path)
        return found.of_file(opening, format, hints, earlier) if found else None

    def _chunks(self, index: int, size: int) -> Iterator[Chunk]:
        with self._openings.taken(index) as opened:
            if opened:
                yield from self._read(opened[1], index, size)

    def _read(self, opening: Opening, index: int, size: int) -> Iterator[Chunk]:
        # A merge reads its files at once, so there each must stand alone.
        is_merged = self._files.are_merged
        layout = self._layout_of(opening, index, self.layout if is_merged else self._latest)
        # Without a sort, rows are written before the later files are opened.
        if self._keeps_bytes and (self._is_sorted_first or index <= self._openings.first):
            self._preamble.add(opening, layout.start if layout else len(opening))
        if layout is None or self.layout is None:
            return
        layout.require_like(
            self.layout, self._hints.replace(names=tuple(self.names)), self._keeps_bytes
        )
        self._latest = layout = layout.for_one_file() if is_merged else layout
        format, reader, before = None, layout.reader(self.names), 0
        for chunk in layout.chunks(opening, size):
            if chunk.format is not format:
                format, reader = chunk.format, layout.reader(self.names)
            rows = _FileChunk(chunk, reader, (index, before))
            rows.layout = layout
            before += len(chunk.data)
            yield rows


class _FileChunk(RowChunk):
    layout: Layout
