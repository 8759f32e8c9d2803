"""What stands above the records of the filter's inputs, and what goes on top of its output.

That is a byte order mark, and with --header also comments and the header. All the inputs must have
one header, since it is written once over all their records.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from streamsort._core import Operation
from streamsort.base.errors import RecordError, quoted
from streamsort.pipeline.chunks import BOM, ENDS_IN_CR, Chunk
from streamsort.pipeline.plan import Plan
from streamsort.records.formats import RecordFormat

_COMMENT_STARTS = (b"##", b"# ")


class Headers:
    """Inputs are known by their index, since a merge may read them in any order."""

    def __init__(self, format: RecordFormat) -> None:
        self._format = format
        self._headers: dict[int, Chunk] = {}
        self._comments: dict[int, list[bytes]] = {}
        self.byte_order_mark = b""

    def with_start_examined(self, chunks: Iterator[Chunk], index: int) -> Iterator[Chunk]:
        """Chunks of CSV rows, whose reader has skipped any byte order mark."""
        for chunk in islice(chunks, 1):
            if index == 0 and chunk.bytes_before:
                self.byte_order_mark = BOM
            _refuse_cr_line_ends(chunk)
            yield chunk
        yield from chunks

    def take_from(self, chunks: Iterator[Chunk], index: int) -> Iterator[Chunk]:
        """The chunks up to the one with the header, less the header and the comments."""
        comments = self._comments[index] = []
        for rest in chunks:
            while rest.records:
                row, rest = rest.first_and_rest()
                text = bytes(row.data).removeprefix(BOM)
                if text.startswith(_COMMENT_STARTS):
                    comments.append(bytes(row.data))
                elif self._is_empty(text):
                    yield row
                else:
                    self._add(row, index)
                    yield rest
                    return

    def over_records(self) -> bytes:
        """The comments, with none repeated by a later input, and then the header."""
        first, *later = [self._comments[index] for index in sorted(self._comments)] or [[]]
        known = set(first)
        added = dict.fromkeys(line for lines in later for line in lines if line not in known)
        return b"".join([*first, *added, self._header()])

    def over_totals(self, plan: Plan, names_the_key: bool) -> bytes:
        """The header of combined records. Only a built-in combiner's result has a known name."""
        format, header = self._format, self._header().removeprefix(BOM)
        if not header:
            return b""
        if not isinstance(plan.combiner, Operation):
            return format.without_line_end(header) + format.terminator
        [key], [value] = format.native().split(header)
        if not names_the_key:
            key, value = _stand_in_for_key(format), b""
        return bytes(format.native().join([(key, _name_of_result(plan.combiner, value, format))]))

    def _is_empty(self, row: bytes) -> bool:
        separators = self._format.csv_delimiters or self._format.separator
        return not self._format.without_line_end(row).strip(separators)

    def _header(self) -> bytes:
        return bytes(self._headers[min(self._headers)].data) if self._headers else b""

    def _add(self, header: Chunk, index: int) -> None:
        self._headers[index] = header
        first = self._headers[min(self._headers)]
        for other in self._headers[max(self._headers)], header:
            if self._names(other) != self._names(first):
                raise RecordError(
                    f"{other.place(0)}: the header {quoted(self._names(other))} differs from "
                    f"{quoted(self._names(first))} in {first.source}"
                )

    def _names(self, header: Chunk) -> bytes:
        line = self._format.without_line_end(bytes(header.data).removeprefix(BOM))
        return self._format.without_needless_quotes(line)


def _refuse_cr_line_ends(chunk: Chunk) -> None:
    """The whole file would pass for one row."""
    first_row, _ = chunk.first_and_rest()
    outside_quotes = bytes(first_row.data).rstrip(b"\r\n").split(b'"')[::2]
    if chunk.format.terminator == b"\n" and any(b"\r" in part for part in outside_quotes):
        raise RecordError(f"{chunk.place(0)}: {ENDS_IN_CR}")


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
    return quote + name + b"_" + value.removeprefix(quote)
