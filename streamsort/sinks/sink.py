"""A way of writing rows: what it asks of them, and what goes on top."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator

from streamsort._core import RowWriter
from streamsort.base.errors import RecordError, UsageError, option, quoted
from streamsort.engine.delivery import Rendered
from streamsort.sources.heading import Heading
from streamsort.sources.rows import Request
from streamsort.sources.schema import Schema


class Sink:
    format = ""  # of its files, if it writes any

    def request(self) -> Request:
        raise NotImplementedError

    def finished(self, batches: Iterator[Rendered]) -> Iterator[Rendered]:
        """For one that must see all the rows before it writes any."""
        return batches

    def heading(self) -> Heading:
        """It is asked for once the first rows are ready."""
        return Heading()


class AsTheyCame(Sink):
    def __init__(self, heading: Callable[[], Heading], format: str = "") -> None:
        self.format = format
        self._heading = heading

    def request(self) -> Request:
        return Request()

    def heading(self) -> Heading:
        return self._heading()


class CellSink(Sink):
    """Writes every column of a schema anew."""

    def __init__(self, schema: Schema) -> None:
        if not schema.outputs:
            raise UsageError(
                f"the rows have no fixed columns, so name those to write with {option('columns')}"
            )
        self.decimal_mark = schema.notation.decimal_mark
        self.titles = [output.title or "" for output in schema.outputs]
        self._columns = tuple(output.column for output in schema.outputs)

    def writer(self) -> RowWriter:
        raise NotImplementedError

    def request(self) -> Request:
        writer = self.writer()
        if writer.needs_utf8:
            self._require_utf8_titles()
        return Request(self._columns, writer, in_utf8=self._columns if writer.needs_utf8 else ())

    def _require_utf8_titles(self) -> None:
        for title in self.titles:
            try:
                title.encode()
            except UnicodeEncodeError:
                raise RecordError(
                    f"the name {quoted(os.fsencode(title))} is not UTF-8; name the file's own "
                    f"encoding, as in {option('encoding', 'cp1252')}"
                ) from None
