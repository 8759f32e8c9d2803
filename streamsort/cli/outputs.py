"""The filter's output: one stream or a folder of parts, each with its header and its reducer.

The destination is opened before any input is read, so that a bad one is reported at once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, suppress
from itertools import chain

from streamsort._core import BadRecord, Block
from streamsort.base.errors import quoted, reporting
from streamsort.cli.arguments import Arguments
from streamsort.cli.inputs import Inputs, temporary_folder
from streamsort.pipeline.delivery import Rendered, by_partition, counted, render
from streamsort.pipeline.stats import Stats
from streamsort.records.dialect import Dialect
from streamsort.system import standard_streams
from streamsort.system.compression import codec_named_by
from streamsort.system.writing import leads_to_a_program, open_output, open_standard_output, writer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from streamsort.system.descriptors import Write


class Heading:
    """What goes on top of an output: a byte order mark, the lines above the header, and that."""

    def __init__(
        self,
        header: bytes = b"",
        dialect: Dialect | None = None,
        preamble: Iterable[bytes] = (),
        byte_order_mark: bytes = b"",
    ) -> None:
        self.header = header
        self.dialect = dialect
        self.preamble = preamble
        self.byte_order_mark = byte_order_mark

    def write(self, write: Write) -> None:
        for piece in chain(self.preamble, [self.header]):
            write(piece)

    def write_over(self, output: Iterator[memoryview], write: Write) -> None:
        """Write a program's output, with this on top unless its first row has other columns."""
        start, fits = b"", True
        if self.header and self.dialect:
            tokenizer, row = self.dialect.tokenizer(), None
            with suppress(BadRecord):
                for piece in output:
                    start += piece
                    if row := tokenizer.shape_of_first(start):
                        break
                row = row or tokenizer.shape_of_first(start + self.dialect.terminator)
            fits = not start or (
                row is not None and row.fields == len(tokenizer.fields(self.header))
            )
        if fits:
            self.write(write)
        for piece in chain([memoryview(start)], output):
            write(piece)


class Output:
    def __init__(
        self,
        arguments: Arguments,
        inputs: Inputs,
        stats: Stats,
        heading: Callable[[], Heading],
        parts: int = 1,
    ) -> None:
        self._arguments = arguments
        self._inputs = inputs
        self._stats = stats
        self._heading = heading
        self._parts = parts
        self._reducer = arguments.only("reducer")

    def goes_to_a_program(self) -> bool:
        return self._reducer is not None or leads_to_a_program(self._arguments.only("output"))

    def write(
        self,
        make_blocks: Callable[[], Iterable[Block]],
        shortcut: Callable[[], Iterator[Rendered] | None] | None = None,
    ) -> None:
        """For one stream, `shortcut` is tried first. It gives the same records, or None."""
        if (folder := self._arguments.only("output-dir")) is not None:
            self._write_parts(make_blocks, folder)
            return
        with self._open(self._arguments.only("output")) as write:
            records = shortcut() if shortcut else None
            self._write_stream(records or render(make_blocks()), write)

    def _open(self, path: str | None) -> AbstractContextManager[Write]:
        folder = temporary_folder(self._arguments)
        if path is None:
            is_input = self._inputs.index_of(standard_streams.stdout()) is not None
            return open_standard_output(is_input, folder)
        exact_names = self._arguments.only("order") == "gnu"
        codec = codec_named_by(path if exact_names else path.lower())
        index = self._inputs.index_of(standard_streams.follow(path))
        if index is not None:
            codec = codec or self._inputs.codec(index)  # a file sorted in place stays compressed
        return open_output(path, codec, index is not None, folder)

    def _write_parts(self, make_blocks: Callable[[], Iterable[Block]], folder: str) -> None:
        from streamsort.system.folders import output_folder, part_name

        with output_folder(folder) as staged:
            for number, part in enumerate(by_partition(make_blocks(), self._parts)):
                name = quoted(f"{folder}/{part_name(number)}")
                with reporting(f"write {name}"), open(staged / part_name(number), "xb", 0) as file:
                    self._write_stream(render(part), writer(file.fileno(), name))

    def _write_stream(self, records: Iterable[Rendered], write: Write) -> None:
        later_batches = counted(records, self._stats)
        # Stages are lazy, so only once they have given a piece has the header been read.
        first_batch = next(later_batches, [])
        heading = self._heading()
        batches = chain([first_batch], later_batches)
        if self._reducer is None:
            write(heading.byte_order_mark)
            heading.write(write)
            for pieces in batches:
                write(*pieces)
            return
        from streamsort.system.child import Feed, shell

        is_live = self._inputs.is_live and self._parts == 1
        feed = Feed(chain.from_iterable(batches), self._rest_matters, is_live)
        with shell("reducer", self._reducer, feed) as child:
            heading.write_over(child.output(), write)

    def _rest_matters(self) -> bool:
        """Whether what a reducer leaves unread might yet fail, or comes before other parts."""
        combines = bool(self._arguments.among(("combine", "combiner")))
        return combines or self._parts > 1 or self._inputs.rest_matters()
