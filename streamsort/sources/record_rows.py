"""Key/value records from files that are tables: they are CSV, or have a header, or both.

The dialect and the header are found as for any table. The keys depend on the dialect, though,
so it cannot change later. All the inputs must have one header, since it is written
once over all their records.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator

from streamsort._core import Aggregate, Quotes
from streamsort.base.errors import RecordError, quoted
from streamsort.engine.chunks import BOM, ENDS_IN_CR, Chunk
from streamsort.engine.keying import Keying
from streamsort.engine.resources import Resources
from streamsort.records.dialect import USUAL_SEPARATORS
from streamsort.records.formats import RecordFormat
from streamsort.sources.dialects.chunks import read_delimited
from streamsort.sources.dialects.header import Top, broken_header, declared_header, is_empty_row
from streamsort.sources.dialects.quoting import Quoting
from streamsort.sources.dialects.sample import Row
from streamsort.sources.dialects.sniffing import Sniffer
from streamsort.sources.files import Files, label
from streamsort.sources.heading import Heading, Preamble
from streamsort.sources.opening import Opening
from streamsort.sources.openings import Openings, Start
from streamsort.sources.record_files import RecordFiles
from streamsort.system.reading import InputStream


class RecordRows(RecordFiles):
    def __init__(
        self,
        files: Files,
        keying: Keying,
        mapper: str | None,
        separator: bytes,
        resources: Resources,
        has_headers: bool,
        quotes: str,
    ) -> None:
        """Reads as far as the first rows, after which `format` has their dialect."""
        super().__init__(files, keying, mapper, separator, resources)
        format = keying.format
        self._may_fail[0] = True
        self._has_headers = has_headers
        self._openings = Openings(files, self._opening_of, self._start_of)
        self._preamble = Preamble(resources.store.folder)
        self._quoting = Quoting(b"", format.terminator, is_csv=False, stated="none")
        self._width = 1
        self._header: tuple[Row, str] | None = None  # the first, and its file
        self._byte_order_mark = b""
        if (opening := self._openings.sample()) is not None:
            self._sniff(opening, quotes)
            if format.is_csv or self._quoting.dialect.quotes is not Quotes.NONE:
                self.keying = keying.replace(format=format.replace(dialect=self._quoting.dialect))

    def heading(self, combiner: object) -> Heading:
        header = self._header[0].text if self._header else b""
        if combiner is not None:
            header = _over_totals(header, self.format, combiner, names_the_key=self._mapper is None)
            return Heading(header, self._quoting.dialect)
        return Heading(header, self._quoting.dialect, self._preamble, self._byte_order_mark)

    def as_files_of_lines(self) -> None:
        return None

    def _sniff(self, opening: Opening, stated: str) -> None:
        cut, is_csv = self._separator, self.format.is_csv
        top = Top(opening, opening.start)
        start = top.first_row if self._has_headers else opening.start
        if not is_csv and (self._mapper is not None or cut not in (b"", b"\t")):
            stated = "none"
        # In CSV, an unusual -t may be meant to cut inside the file's own fields, as in -t@.
        separator = cut[:1] if cut in USUAL_SEPARATORS or not is_csv else None
        sniffer = Sniffer(top, start, "csv" if is_csv else None, separator, stated)
        separators = b"".join(sample.dialect.separators for sample in sniffer.evenest())
        separators = separators or cut[:1] or (b"," if is_csv else b"\t")
        if not is_csv and separators != b"\t":
            stated = "none"
        self._quoting = Quoting(separators, opening.terminator, is_csv, stated)
        self._width = self._quoting.likeliest(opening, start).width
        if is_csv or self._has_headers:  # other lines are only watched, so that none is torn
            self._quoting.decide(opening, start, 0, self._has_headers)
        self._quoting.freeze()

    def _opening_of(self, file: InputStream) -> Opening:
        self._examine(file)
        opening = Opening(file.read_into, label(file.path), self.format.terminator)
        if self.format.is_csv and opening.terminator == b"\n" and opening.first_line_end() == b"\r":
            raise RecordError(f"{opening.place(0)}: {ENDS_IN_CR}")  # or all would be one row
        return opening

    def _start_of(self, opening: Opening, path: str) -> Start | None:
        if not self._has_headers:
            return (b"", opening.start) if opening.line_at(opening.start) else None
        top = Top(opening, opening.start)
        header = opening.line_at(top.first_row)
        return (header, top.first_row + len(header)) if header else None

    def _chunks(self, index: int, size: int) -> Iterator[Chunk]:
        with self._openings.taken(index) as opened:
            if opened:
                yield from self._read(*opened, index, size)
        self._may_fail[index] = False

    def _read(self, file: InputStream, opening: Opening, index: int, size: int) -> Iterator[Chunk]:
        if index == 0 and opening.start and (self.format.is_csv or not self._drops_bom):
            self._byte_order_mark = BOM
        start = opening.start
        if not (self._has_headers or self.format.is_csv or self._drops_bom):
            start, self._byte_order_mark = 0, b""
        if self._has_headers:
            start = yield from self._take_header(opening)
        if not self.format.is_csv and file.codec is None:
            self._may_fail[index] = False
        yield from read_delimited(opening, start, self.format, size, self._quoting, self._width)

    def _take_header(self, opening: Opening) -> Generator[Chunk, None, int]:
        """Yields the empty rows above it, which are records, and returns where it ends."""
        top, dialect = Top(opening, opening.start), self._quoting.dialect
        header = None
        if top.has_rows:
            header = declared_header(top, Row(opening, top.first_row, dialect, dialect.tokenizer()))
            self._require_same(header, opening)
        end = header.start if header else top.first_row
        self._preamble.add(opening, end, keeps=lambda line: not is_empty_row(line))
        lines = opening.lines(opening.start, end)
        if empty_rows := b"".join(line for line in lines if is_empty_row(line)):
            count = empty_rows.count(opening.terminator)
            yield Chunk(memoryview(empty_rows), self.format, opening.source, count)
        return header.end if header else end

    def _require_same(self, header: Row, opening: Opening) -> None:
        if header.is_broken:
            raise broken_header(opening, header)
        first, source = self._header = self._header or (header, opening.source)
        if header.fields != first.fields:
            ours, theirs = (self.format.without_line_end(row.text) for row in (header, first))
            raise RecordError(
                f"{opening.place(header.start)}: the header {quoted(ours)} differs from "
                f"{quoted(theirs)} in {source}"
            )


def _over_totals(
    header: bytes, format: RecordFormat, combiner: object, names_the_key: bool
) -> bytes:
    """Only a built-in combiner's result has a known name."""
    if not header:
        return b""
    if not isinstance(combiner, Aggregate):
        return format.without_line_end(header) + format.terminator
    [key], [value] = format.native().split(header)
    if not names_the_key:
        key, value = _stand_in_for_key(format), b""
    return bytes(format.native().join([(key, _name_of_result(combiner, value, format))]))


def _stand_in_for_key(format: RecordFormat) -> bytes:
    if format.key_fields == 1:
        return b"key"
    return format.separator.join(b"key%d" % (n + 1) for n in range(format.key_fields))


def _name_of_result(aggregate: Aggregate, value: bytes, format: RecordFormat) -> bytes:
    """Such as `count`, or `mean_delay` for the mean of `delay`."""
    name, value = aggregate.name.encode(), format.without_needless_quotes(value)
    if name == b"count" or not value:
        return name
    quote = b'"' if value.startswith(b'"') else b""
    prefix = quote + name + b"_"
    is_named_already = value.startswith(prefix)  # as the output of --partial is
    return value if is_named_already else prefix + value.removeprefix(quote)
