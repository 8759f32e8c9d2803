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
from streamsort.records.comments import is_comment, names_the_columns
from streamsort.records.formats import USUAL_DELIMITERS, RecordFormat, outside_quotes


class Headers:
    """Inputs are known by their index, since a merge may read them in any order."""

    def __init__(self, format: RecordFormat, separator: bytes | None) -> None:
        """`separator` is the user's, if they gave one."""
        self._format = format
        self._separators = (separator,) if separator else USUAL_DELIMITERS
        self._headers: dict[int, Chunk] = {}
        self._comments: dict[int, list[Chunk]] = {}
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
                if is_comment(self._line(row)):
                    comments.append(_one_line(row))
                elif self._is_empty(row):
                    yield row
                elif comments and self._is_header_of(comments[-1], row):
                    self._add(comments.pop(), index)
                    yield from (row, rest)
                    return
                else:
                    self._add(row, index)
                    yield rest
                    return

    def over_records(self) -> bytes:
        """The comments, with none repeated by a later input, and then the header."""
        lines: list[bytes] = []
        for index in sorted(self._comments):
            known = set(lines)
            comments = (bytes(comment.data) for comment in self._comments[index])
            lines += [comment for comment in comments if comment not in known]
        return b"".join([*lines, self._header()])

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

    def _is_empty(self, row: Chunk) -> bool:
        separators = self._format.csv_delimiters or self._format.separator
        return not self._line(row).strip(separators)

    def _is_header_of(self, comment: Chunk, row: Chunk) -> bool:
        place = comment.place(0)
        return names_the_columns(self._line(comment), self._line(row), self._separators, place)

    def _header(self) -> bytes:
        return bytes(self._headers[min(self._headers)].data) if self._headers else b""

    def _add(self, header: Chunk, index: int) -> None:
        self._headers[index] = header
        first, last = self._headers[min(self._headers)], self._headers[max(self._headers)]
        other = last if header is first else header
        if self._line(other) != self._line(first):
            raise RecordError(
                f"{other.place(0)}: the header {quoted(self._line(other))} differs from "
                f"{quoted(self._line(first))} in {first.source}"
            )

    def _line(self, row: Chunk) -> bytes:
        """Without what may differ between two copies of it."""
        line = self._format.without_line_end(bytes(row.data).removeprefix(BOM))
        return self._format.without_needless_quotes(line)


def _one_line(comment: Chunk) -> Chunk:
    """In CSV, a stray quote could make a comment take in the rows after it."""
    if bytes(comment.data).count(comment.format.terminator) > 1:
        raise RecordError(f"{comment.place(0)}: a quote in this comment is not closed")
    return comment


def _refuse_cr_line_ends(chunk: Chunk) -> None:
    """The whole file would pass for one row."""
    first_row, _ = chunk.first_and_rest()
    line = bytes(first_row.data).rstrip(b"\r\n")
    if chunk.format.terminator == b"\n" and b"\r" in outside_quotes(line):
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
    prefix = quote + name + b"_"
    is_named_already = value.startswith(prefix)  # as the output of --partial is
    return value if is_named_already else prefix + value.removeprefix(quote)
