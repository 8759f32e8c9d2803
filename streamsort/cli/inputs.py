"""The filter's input files, whatever they hold.

Every file is checked at the start, and opened only when its first chunk is wanted.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import closing

from streamsort.base.errors import UsageError, quoted
from streamsort.base.sizes import MIB
from streamsort.cli.arguments import Arguments
from streamsort.pipeline.budget import staggered
from streamsort.pipeline.chunks import Chunk
from streamsort.pipeline.presorted import Source
from streamsort.pipeline.stats import BYTES_IN, RECORDS_IN, Stats
from streamsort.system.compression import Codec, codec_named_by
from streamsort.system.descriptors import pieces_of
from streamsort.system.reading import STDIN, InputFile, check_readable, peek_at_compression

_SMALL_INPUT = 8 * MIB


class Inputs:
    """A subclass says how an open file becomes chunks. Files are known by their index."""

    def __init__(
        self, arguments: Arguments, paths: list[str], stats: Stats, goes_by_content: bool = True
    ) -> None:
        self.paths = paths
        self._statuses = [check_readable(path) for path in self.paths]
        self._stats = stats
        self._merging = "merge" in arguments
        self._goes_by_content = goes_by_content  # in telling what is compressed

    @property
    def is_live(self) -> bool:
        """Whether any is a pipe or a terminal, which may keep a reader waiting."""
        return not all(stat.S_ISREG(status.st_mode) for status in self._statuses)

    @property
    def stored_size(self) -> int:
        return sum(status.st_size for status in self._statuses)

    @property
    def is_small(self) -> bool:
        """Whether it is known to be too little to repay large blocks, or a shortcut's set-up."""
        return not self.is_live and self.stored_size < _SMALL_INPUT

    def expected_size(self) -> int | None:
        """The bytes that will be sorted, if that is known."""
        if self.is_live or any(map(self.codec, self._indexes())):
            return None
        return self.stored_size

    def rest_matters(self) -> bool:
        """Whether what has not been read yet might hold an error or a header."""
        return True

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

    def sources(self, chunk_size: int) -> list[Source]:
        sources = []
        for index in self._indexes():
            codec = self.codec(index) if self._merging else None
            size = staggered(chunk_size, index) if self._merging else chunk_size
            chunks = self._counted(self._chunks(index, size))
            is_live = not stat.S_ISREG(self._statuses[index].st_mode)
            sources.append(Source(chunks, codec.memory if codec else 0, is_live))
        return sources

    def _indexes(self) -> range:
        return range(len(self.paths))

    def _chunks(self, index: int, size: int) -> Iterator[Chunk]:
        path = self.paths[index]
        if path != STDIN or self.paths.index(STDIN) == index:  # a merge would read it twice at once
            with closing(InputFile(path)) as file:
                if self._goes_by_content:
                    file.decompress_by_content()
                    file.refuse_packed()
                yield from self._read(file, index, size)

    def _read(self, file: InputFile, index: int, size: int) -> Iterator[Chunk]:
        raise NotImplementedError

    def _counted(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        for chunk in chunks:
            self._stats.add(RECORDS_IN, chunk.records)
            self._stats.add(BYTES_IN, len(chunk.data))
            yield chunk


def input_paths(arguments: Arguments) -> list[str]:
    named = _listed_paths(arguments) if "files0-from" in arguments else arguments.files or [STDIN]
    if arguments.only("order") == "gnu":  # and GNU sort refuses a folder
        return named
    return [path for name in named for path in _files_for(name)] or [os.devnull]


def label(path: str) -> str:
    """How a message names the place of a record."""
    return path if path.isprintable() else quoted(path)


def _listed_paths(arguments: Arguments) -> list[str]:
    listing = arguments.last("files0-from", "")
    if arguments.files:
        raise UsageError(f"{quoted(arguments.files[0])} cannot go with --files0-from")
    with closing(InputFile(listing)) as file:
        names = b"".join(map(bytes, pieces_of(file.read_into))).removesuffix(b"\0").split(b"\0")
    for number, name in enumerate(names, start=1):
        if not name or name == b"-":
            raise UsageError(f"{label(listing)}:{number}: {quoted(name)} is not a file name")
    return list(map(os.fsdecode, names))


def _files_for(name: str) -> list[str]:
    """A folder stands for the files that a job would read in it."""
    if name == STDIN or not os.path.isdir(name):
        return [name]
    from streamsort.runner.discovery import visible_entries

    paths = visible_entries(name)
    if folder := next(filter(os.path.isdir, paths), None):
        raise UsageError(
            f"the input {quoted(folder)} is a folder inside a folder; name each one, as the "
            f"shell does for {quoted(os.path.join(name, '*'))[1:-1]}"
        )
    return paths
