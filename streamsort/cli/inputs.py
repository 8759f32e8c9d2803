"""The filter's input: its files, and a mapper.

Every file is checked at the start, and opened only when its first chunk is wanted.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager

from streamsort.base.errors import StreamsortError, UsageError, quoted
from streamsort.cli.arguments import Arguments
from streamsort.cli.gnu import field_separator
from streamsort.cli.headers import Headers
from streamsort.pipeline.chunks import Chunk, read_chunks
from streamsort.pipeline.presorted import Source
from streamsort.pipeline.stats import BYTES_IN, RECORDS_IN, Stats
from streamsort.records.formats import RecordFormat
from streamsort.system import standard_streams
from streamsort.system.compression import Codec, codec_named_by
from streamsort.system.descriptors import pieces_of
from streamsort.system.reading import STDIN, InputFile, check_readable, peek_at_compression

TYPE_CHECKING = False
if TYPE_CHECKING:
    from streamsort.system.child import Child


class Inputs:
    def __init__(
        self, arguments: Arguments, paths: list[str], format: RecordFormat, stats: Stats
    ) -> None:
        self.paths = paths
        self.headers = Headers(format, field_separator(arguments))
        self._statuses = [check_readable(path) for path in self.paths]
        self._format = format
        self._stats = stats
        self._mapper = arguments.only("mapper")
        self._merging = "merge" in arguments
        self._has_headers = "header" in arguments
        self._has_nuls = b"\0" in format.terminator + (field_separator(arguments) or b"")
        # Under --order gnu bytes are bytes, and a mapper that writes a binary format may read any.
        self._goes_by_content = not (
            arguments.only("order") == "gnu"
            or (format.binary and format.binary.takes_any_bytes)
            or (self._mapper is not None and not format.is_text)
        )
        self._mapper_process: Child | None = None
        self._may_fail = set(range(len(self.paths)))
        if self.paths[0] == STDIN and os.isatty(standard_streams.stdin()) and not self._has_headers:
            self._may_fail.discard(0)

    @property
    def is_live(self) -> bool:
        """Whether any is a pipe or a terminal, which may keep a reader waiting."""
        return not all(stat.S_ISREG(status.st_mode) for status in self._statuses)

    def expected_size(self) -> int | None:
        """The bytes that will be sorted, if that is known."""
        if self.is_live or self._mapper is not None or any(map(self.codec, self._indexes())):
            return None
        return sum(status.st_size for status in self._statuses)

    def rest_matters(self) -> bool:
        """Whether what has not been read yet might hold an error or a header."""
        return bool(self._may_fail)

    def index_of(self, file: str | int) -> int | None:
        """Which input a path or a descriptor is, under whatever name. Only regular files count."""
        try:
            status = os.stat(file)
        except OSError:
            return None
        matches = (i for i in self._indexes() if os.path.samestat(status, self._statuses[i]))
        return next(matches, None) if stat.S_ISREG(status.st_mode) else None

    def codec(self, index: int) -> Codec | None:
        """An input's compression, as far as that can be told without disturbing it."""
        path = self.paths[index]
        if not self._goes_by_content:
            return codec_named_by(path)
        is_regular = stat.S_ISREG(self._statuses[index].st_mode)
        return codec_named_by(path.lower()) or (peek_at_compression(path) if is_regular else None)

    @contextmanager
    def blamed_first(self) -> Iterator[None]:
        """An error in what a mapper is given outranks one in what it writes, however late."""
        try:
            yield
        except StreamsortError:
            if self._mapper_process:
                self._mapper_process.settle(has_failed=True)
            raise

    def sources(self, chunk_size: int) -> list[Source]:
        if self._mapper is not None:
            return [Source(self._counted(self._mapped(self._mapper, chunk_size)))]
        sources = []
        for index in self._indexes():
            codec = self.codec(index) if self._merging else None
            chunks = self._counted(self._chunks(index, chunk_size))
            sources.append(Source(chunks, codec.memory if codec else 0))
        return sources

    def _indexes(self) -> range:
        return range(len(self.paths))

    def _chunks(self, index: int, size: int) -> Iterator[Chunk]:
        path, format = self.paths[index], self._format
        if path != STDIN or self.paths.index(STDIN) == index:  # a merge would read it twice at once
            with closing(InputFile(path)) as file:
                self._examine(file)
                drops_bom = format.is_text and bool(format.separator or format.is_csv)
                chunks = read_chunks(file.read_into, format, _label(path), size, drops_bom)
                if format.is_csv:
                    chunks = self.headers.with_start_examined(chunks, index)
                if self._has_headers:
                    yield from self.headers.take_from(chunks, index)
                if format.is_text and not format.is_csv and file.codec is None:
                    self._may_fail.discard(index)
                yield from chunks
        self._may_fail.discard(index)

    def _examine(self, file: InputFile) -> None:
        if self._goes_by_content:
            file.decompress_by_content()
            file.refuse_packed()
            if self._format.is_text:
                file.refuse_wide_text(self._has_nuls)

    def _mapped(self, command: str, size: int) -> Iterator[Chunk]:
        from streamsort.system.child import Feed, shell

        def pieces() -> Iterator[memoryview]:
            for index in self._indexes():
                for piece in self._for_mapper(index, size):
                    yield piece
                    if feed.was_cut_short and index not in self._may_fail:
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
                self._may_fail.discard(index)
            yield from pieces_of(file.read_into)
        self._may_fail.discard(index)

    def _counted(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        for chunk in chunks:
            self._stats.add(RECORDS_IN, chunk.records)
            self._stats.add(BYTES_IN, len(chunk.data))
            yield chunk


def input_paths(arguments: Arguments) -> list[str]:
    if "files0-from" not in arguments:
        return arguments.files or [STDIN]
    listing = arguments.last("files0-from", "")
    if arguments.files:
        raise UsageError(f"{quoted(arguments.files[0])} cannot go with --files0-from")
    with closing(InputFile(listing)) as file:
        names = b"".join(map(bytes, pieces_of(file.read_into))).removesuffix(b"\0").split(b"\0")
    for number, name in enumerate(names, start=1):
        if not name or name == b"-":
            raise UsageError(f"{_label(listing)}:{number}: {quoted(name)} is not a file name")
    return list(map(os.fsdecode, names))


def _label(path: str) -> str:
    return path if path.isprintable() else quoted(path)
