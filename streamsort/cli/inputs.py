"""The filter's input: files, their headers, and a mapper."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain

from streamsort._core import Bytes
from streamsort.base.errors import UsageError, quoted
from streamsort.cli.options import Arguments
from streamsort.pipeline.chunks import Chunk, read_chunks
from streamsort.pipeline.stats import Stats
from streamsort.records.formats import Data, RecordFormat
from streamsort.system.reading import STDIN, check_readable, open_input


class Inputs:
    def __init__(
        self, arguments: Arguments, format: RecordFormat, chunk_size: int, stats: Stats
    ) -> None:
        self._format, self._chunk_size, self._stats = format, chunk_size, stats
        self._has_headers = "header" in arguments
        self._mapper = arguments.only("mapper")
        self.paths = self._paths(arguments)
        sizes = [check_readable(path) for path in self.paths]
        known = None not in sizes and self._mapper is None
        self.size = sum(filter(None, sizes)) if known else None
        self._headers: dict[int, bytes] = {}

    @property
    def header(self) -> bytes:
        """The first one read so far."""
        return self._headers[min(self._headers)] if self._headers else b""

    def includes(self, path: str | None) -> bool:
        if path is None or not os.path.exists(path):
            return False
        status = os.stat(path)
        return any(os.path.samestat(status, os.stat(0 if p == STDIN else p)) for p in self.paths)

    def together(self) -> Iterator[Chunk]:
        if self._mapper is None:
            return chain.from_iterable(self.each())
        return self._counted(self._mapped(self._mapper))

    def each(self) -> list[Iterator[Chunk]]:
        """No file is opened until its first chunk is wanted."""
        return [self._counted(self._read(index)) for index in range(len(self.paths))]

    def _paths(self, arguments: Arguments) -> list[str]:
        if "files0-from" not in arguments:
            return arguments.files or [STDIN]
        listing = arguments.last("files0-from", "")
        if arguments.files:
            raise UsageError(f"{quoted(arguments.files[0])} cannot go with --files0-from")
        names = b"".join(map(bytes, self._raw(listing))).removesuffix(b"\0").split(b"\0")
        for number, name in enumerate(names, start=1):
            if not name or name == b"-":
                raise UsageError(f"{_label(listing)}:{number}: {quoted(name)} is not a file name")
        return list(map(os.fsdecode, names))

    def _raw(self, path: str) -> Iterator[memoryview]:
        with open_input(path) as read_into:
            while count := read_into(buffer := memoryview(Bytes(self._chunk_size))):
                yield buffer[:count]

    def _read(self, index: int) -> Iterator[Chunk]:
        path, format = self.paths[index], self._format
        if path == STDIN and STDIN in self.paths[:index]:
            return  # a merge would read it twice at once
        drop_bom = format.is_text and bool(format.separator)
        with open_input(path) as read_into:
            chunks = read_chunks(read_into, format, _label(path), self._chunk_size, drop_bom)
            yield from self._without_header(chunks, index) if self._has_headers else chunks

    def _without_header(self, chunks: Iterator[Chunk], index: int) -> Iterator[Chunk]:
        import re

        end = re.escape(self._format.terminator)
        empty = b"\r?" + end if self._format.terminator == b"\n" else end
        pattern = re.compile(b"(?:%b)*+([^%b]+%b)" % (empty, end, end))
        for chunk in chunks:
            if found := pattern.match(chunk.data):
                self._headers[index] = found[1]
                before = chunk.data[: found.start(1)]
                records = chunk.number(len(before)) - 1 - chunk.records_before
                yield chunk._replace(data=before, records=records)
                yield chunk.after(found.end())
                yield from chunks
            else:
                yield chunk

    def _mapped(self, command: str) -> Iterator[Chunk]:
        from streamsort.system.child import shell

        feed: Iterable[Data]
        if self._format.is_text:
            feed = (chunk.data for index in range(len(self.paths)) for chunk in self._read(index))
        else:  # only what the mapper writes need be in the format
            feed = chain.from_iterable(map(self._raw, self.paths))
        with closing(shell("mapper", command, feed)) as child:
            source = "the mapper's output"
            yield from read_chunks(child.read_into, self._format, source, self._chunk_size)

    def _counted(self, chunks: Iterable[Chunk]) -> Iterator[Chunk]:
        for chunk in chunks:
            self._stats.add("records in", chunk.records)
            self._stats.add("bytes in", len(chunk.data))
            yield chunk


def _label(path: str) -> str:
    return path if path.isprintable() else quoted(path)
