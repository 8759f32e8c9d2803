"""Files as key/value records, through any mapper."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager

from streamsort.base.errors import StreamsortError
from streamsort.engine.chunks import Chunk, read_chunks
from streamsort.engine.keying import Keying
from streamsort.engine.presorted import Source
from streamsort.engine.resources import Resources
from streamsort.records.formats import RecordFormat
from streamsort.sources.files import Files, counted, label
from streamsort.sources.heading import Heading
from streamsort.sources.records import Records
from streamsort.system import standard_streams
from streamsort.system.descriptors import pieces_of
from streamsort.system.reading import STDIN, InputFile, InputStream

TYPE_CHECKING = False
if TYPE_CHECKING:
    from streamsort.system.child import Child
    from streamsort.system.files_of_lines import FilesOfLines


class RecordFiles(Records):
    may_be_read_again = True  # while the output is written

    def __init__(
        self,
        files: Files,
        keying: Keying,
        mapper: str | None,
        separator: bytes,
        resources: Resources,
    ) -> None:
        """`separator` is the user's, if they gave one."""
        super().__init__(keying, self._sources)
        self.label = label(files.paths[0])
        self._files = files
        self._mapper = mapper
        self._separator = separator
        self._stats = resources.stats
        self._drops_bom = self.format.is_text and bool(self.format.separator)
        self._mapper_process: Child | None = None
        # For each file, whether what has not been read of it might hold an error or a header.
        self._may_fail = bytearray(b"\1" * len(files.paths))
        self._may_fail[0] = not (files.paths[0] == STDIN and os.isatty(standard_streams.stdin()))

    @property
    def format(self) -> RecordFormat:
        return self.keying.format

    def heading(self, combiner: object) -> Heading:
        return Heading()

    def rest_matters(self) -> bool:
        return any(self._may_fail)

    def note_all_read(self) -> None:
        self._may_fail = bytearray(len(self._files.paths))

    @contextmanager
    def blamed_first(self) -> Iterator[None]:
        """An error in what a mapper is given outranks one in what it writes, however late."""
        try:
            yield
        except StreamsortError:
            if self._mapper_process:
                self._mapper_process.settle(has_failed=True)
            raise

    def as_files_of_lines(self) -> FilesOfLines | None:
        """None unless they are large regular files, whose lines are the records as they stand."""
        format = self.format
        if (
            self._files.is_live
            or self._files.is_small
            or self._mapper is not None
            or not format.has_plain_lines
        ):
            return None
        from streamsort.system.files_of_lines import open_files_of_lines

        return open_files_of_lines(self._files.paths, format.terminator, self._drops_bom)

    def _sources(self, chunk_size: int) -> Iterator[Source]:
        if self._mapper is None:
            return self._files.sources(self._chunks, chunk_size, self._stats)
        return iter([Source(counted(self._mapped(self._mapper, chunk_size), self._stats))])

    def _chunks(self, index: int, size: int) -> Iterator[Chunk]:
        if file := self._files.open(index):
            with closing(file):
                self._examine(file)
                if self.format.is_text and file.codec is None:
                    self._may_fail[index] = False
                source, format = label(file.path), self.format
                yield from read_chunks(file.read_into, format, source, size, self._drops_bom)
        self._may_fail[index] = False

    def _examine(self, file: InputStream) -> None:
        if self._files.goes_by_content and self.format.is_text:
            file.refuse_wide_text(b"\0" in self.format.terminator + self._separator)
        if self.format.is_text:
            file.look_for_overlong_line(self.format.terminator)

    def _mapped(self, command: str, size: int) -> Iterator[Chunk]:
        from streamsort.system.child import Feed, shell

        def pieces() -> Iterator[memoryview]:
            for index in range(len(self._files.paths)):
                for piece in self._for_mapper(index, size):
                    yield piece
                    if feed.was_cut_short and not self._may_fail[index]:
                        break  # it may be endless, and later inputs are still to be looked at

        feed: Feed = Feed(pieces(), self.rest_matters, self._files.is_live)
        with shell("mapper", command, feed) as child:
            self._mapper_process = child
            yield from read_chunks(child.read_into, self.format, "the mapper's output", size)

    def _for_mapper(self, index: int, size: int) -> Iterator[memoryview]:
        if self.format.is_text:
            yield from (chunk.data for chunk in self._chunks(index, size))
            return
        with closing(
            InputFile(self._files.paths[index])
        ) as file:  # which need not be in the format
            if file.codec is None:
                self._may_fail[index] = False
            yield from pieces_of(file.read_into)
        self._may_fail[index] = False
