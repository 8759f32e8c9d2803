"""Key/value records from files that are tables: they are CSV, or have a header, or both.

The dialect and the header are found as for any table. The plan has the dialect before a record is
read, though, so it cannot change later. All the inputs must have one header, since it is written
once over all their records.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator

from streamsort._core import Operation, Quotes
from streamsort.base.errors import RecordError, quoted
from streamsort.cli.arguments import Arguments
from streamsort.cli.inputs import Paths, label, temporary_folder
from streamsort.cli.openings import Openings, Start
from streamsort.cli.outputs import Heading
from streamsort.cli.record_inputs import RecordInputs
from streamsort.pipeline.chunks import BOM, ENDS_IN_CR, Chunk
from streamsort.pipeline.plan import Plan
from streamsort.pipeline.stats import Stats
from streamsort.records.dialect import USUAL_SEPARATORS, Dialect
from streamsort.records.formats import RecordFormat
from streamsort.sources.delimited import read_delimited
from streamsort.sources.header import Top, broken_header, declared_header, is_empty_row
from streamsort.sources.opening import Opening
from streamsort.sources.preamble import Preamble
from streamsort.sources.quoting import Quoting
from streamsort.sources.sample import Row
from streamsort.sources.sniffing import Sniffer
from streamsort.system.reading import InputFile


class RowInputs(RecordInputs):
    def __init__(
        self, arguments: Arguments, paths: Paths, format: RecordFormat, stats: Stats, cut: bytes
    ) -> None:
        """`cut` is the separator that the user gave for the keys, if any."""
        super().__init__(arguments, paths, format, stats)
        self._openings = Openings(self, self._opening_of, self._start_of)
        self._preamble = Preamble(temporary_folder(arguments))
        self._arguments = arguments
        self._cut = cut
        self._has_headers = "header" in arguments
        self._quoting = Quoting(b"", format.terminator, is_csv=False, stated="none")
        self._width = 1
        self._header: tuple[Row, str] | None = None  # the first, and its file
        self._byte_order_mark = b""

    def sniffed_dialect(self) -> Dialect | None:
        """None if the records are plain lines."""
        if (opening := self._openings.sample()) is not None:
            self._sniff(opening)
            dialect = self._quoting.dialect
            if self._format.is_csv or dialect.quotes is not Quotes.NONE:
                self._format = self._format.replace(dialect=dialect)
        return self._format.dialect

    def heading(self, plan: Plan) -> Heading:
        header = self._header[0].text if self._header else b""
        if plan.combiner is not None:
            header = _over_totals(header, plan, names_the_key="mapper" not in self._arguments)
            return Heading(header, self._quoting.dialect)
        return Heading(header, self._quoting.dialect, self._preamble, self._byte_order_mark)

    def as_files_of_lines(self) -> None:
        return None

    def _sniff(self, opening: Opening) -> None:
        arguments, cut, is_csv = self._arguments, self._cut, self._format.is_csv
        top = Top(opening, opening.start)
        start = top.first_row if self._has_headers else opening.start
        stated = arguments.only("quotes") or ""
        is_plain = "format" in arguments or "mapper" in arguments or cut not in (b"", b"\t")
        if not is_csv and (is_plain or arguments.only("order") == "gnu"):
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
        self._quoting.decide(opening, start, 0, self._has_headers)
        self._quoting.freeze()

    def _opening_of(self, file: InputFile) -> Opening:
        self._examine(file)
        opening = Opening(file.read_into, label(file.path), self._format.terminator)
        if (
            self._format.is_csv
            and opening.terminator == b"\n"
            and opening.first_line_end() == b"\r"
        ):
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

    def _read(self, file: InputFile, opening: Opening, index: int, size: int) -> Iterator[Chunk]:
        if index == 0 and opening.start and self._format.is_csv:
            self._byte_order_mark = BOM
        start = opening.start
        if self._has_headers:
            start = yield from self._take_header(opening)
        if not self._format.is_csv and file.codec is None:
            self._may_fail[index] = False
        yield from read_delimited(opening, start, self._format, size, self._quoting, self._width)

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
            yield Chunk(memoryview(empty_rows), self._format, opening.source, count)
        return header.end if header else end

    def _require_same(self, header: Row, opening: Opening) -> None:
        if header.is_broken:
            raise broken_header(opening, header)
        first, source = self._header = self._header or (header, opening.source)
        if header.fields != first.fields:
            ours, theirs = (self._format.without_line_end(row.text) for row in (header, first))
            raise RecordError(
                f"{opening.place(header.start)}: the header {quoted(ours)} differs from "
                f"{quoted(theirs)} in {source}"
            )


def _over_totals(header: bytes, plan: Plan, names_the_key: bool) -> bytes:
    """Only a built-in combiner's result has a known name."""
    format = plan.format
    if not header:
        return b""
    if not isinstance(plan.combiner, Operation):
        return format.without_line_end(header) + format.terminator
    [key], [value] = format.native().split(header)
    if not names_the_key:
        key, value = _stand_in_for_key(format), b""
    return bytes(format.native().join([(key, _name_of_result(plan.combiner, value, format))]))


def _stand_in_for_key(format: RecordFormat) -> bytes:
    if format.key_fields == 1:
        return b"key"
    return format.separator.join(b"key%d" % (n + 1) for n in range(format.key_fields))


def _name_of_result(operation: Operation, value: bytes, format: RecordFormat) -> bytes:
    """Such as `count`, or `mean_delay` for the mean of `delay`."""
    name, value = operation.name.encode(), format.without_needless_quotes(value)
    if name == b"count" or not value:
        return name
    quote = b'"' if value.startswith(b'"') else b""
    prefix = quote + name + b"_"
    is_named_already = value.startswith(prefix)  # as the output of --partial is
    return value if is_named_already else prefix + value.removeprefix(quote)
