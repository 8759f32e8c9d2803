"""The filter's input as key/value records, through any mapper."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from streamsort.base.errors import StreamsortError
from streamsort.cli.arguments import Arguments
from streamsort.cli.gnu import field_separator
from streamsort.cli.inputs import Inputs, Paths, label
from streamsort.cli.outputs import Heading
from streamsort.pipeline.chunks import Chunk, read_chunks
from streamsort.pipeline.plan import Plan
from streamsort.pipeline.presorted import Source
from streamsort.pipeline.stats import Stats
from streamsort.records.formats import RecordFormat
from streamsort.system import standard_streams
from streamsort.system.descriptors import pieces_of
from streamsort.system.reading import STDIN, InputFile

TYPE_CHECKING = False
if TYPE_CHECKING:
    from streamsort.system.child import Child
    from streamsort.system.files_of_lines import FilesOfLines


class RecordInputs(Inputs):
    def __init__(
        self, arguments: Arguments, paths: Paths, format: RecordFormat, stats: Stats
    ) -> None:
        self._mapper = arguments.only("mapper")
        # Under --order gnu bytes are bytes, and a mapper that writes a binary format may read any.
        goes_by_content = not (
            arguments.only("order") == "gnu"
            or (format.binary and format.binary.takes_any_bytes)
            or (self._mapper is not None and not format.is_text)
        )
        super().__init__(arguments, paths, stats, goes_by_content)
        self._format = format
        self._has_nuls = b"\0" in format.terminator + (field_separator(arguments) or b"")
        self._drops_bom = format.is_text and bool(format.separator)
        self._mapper_process: Child | None = None
        # For each file, whether what has not been read of it might hold an error or a header.
        self._may_fail = bytearray(b"\1" * len(paths))
        if paths[0] == STDIN and os.isatty(standard_streams.stdin()) and "header" not in arguments:
            self._may_fail[0] = False

    def heading(self, plan: Plan) -> Heading:
        return Heading()

    def expected_size(self) -> int | None:
        return super().expected_size() if self._mapper is None else None

    def rest_matters(self) -> bool:
        return any(self._may_fail)

    def note_all_read(self) -> None:
        self._may_fail = bytearray(len(self.paths))

    @contextmanager
    def blamed_first(self) -> Iterator[None]:
        """An error in what a mapper is given outranks one in what it writes, however late."""
        try:
            yield
        except StreamsortError:
            if self._mapper_process:
                self._mapper_process.settle(has_failed=True)
            raise

    def sources(self, chunk_size: int) -> Iterator[Source]:
        if self._mapper is None:
            return super().sources(chunk_size)
        return iter([Source(self._counted(self._mapped(self._mapper, chunk_size)))])

    def as_files_of_lines(self) -> FilesOfLines | None:
        """None unless they are large regular files, whose lines are the records as they stand."""
        format = self._format
        if self.is_live or self.is_small or self._mapper is not None or not format.has_plain_lines:
            return None
        from streamsort.system.files_of_lines import open_files_of_lines

        return open_files_of_lines(self.paths, format.terminator, self._drops_bom)

    def _chunks(self, index: int, size: int) -> Iterator[Chunk]:
        if file := self.open(index):
            with closing(file):
                self._examine(file)
                if self._format.is_text and file.codec is None:
                    self._may_fail[index] = False
                source, format = label(file.path), self._format
                yield from read_chunks(file.read_into, format, source, size, self._drops_bom)
        self._may_fail[index] = False

    def _examine(self, file: InputFile) -> None:
        if self._goes_by_content and self._format.is_text:
            file.refuse_wide_text(self._has_nuls)
        if self._format.is_text:
            file.look_for_overlong_line(self._format.terminator)

    def _mapped(self, command: str, size: int) -> Iterator[Chunk]:
        from streamsort.system.child import Feed, shell

        def pieces() -> Iterator[memoryview]:
            for index in self._indexes():
                for piece in self._for_mapper(index, size):
                    yield piece
                    if feed.was_cut_short and not self._may_fail[index]:
                        break  # it may be endless, and later inputs are still to be looked at

        feed: Feed = Feed(pieces(), self.rest_matters, self.is_live)
        with shell("mapper", command, feed) as child:
            self._mapper_process = child
            yield from read_chunks(child.read_into, self._format, "the mapper's output", size)

    def _for_mapper(self, index: int, size: int) -> Iterator[memoryview]:
        if self._format.is_text:
            yield from (chunk.data for chunk in self._chunks(index, size))
            return
        with closing(InputFile(self.paths[index])) as file:  # which need not be in the format
            if file.codec is None:
                self._may_fail[index] = False
            yield from pieces_of(file.read_into)
        self._may_fail[index] = False
