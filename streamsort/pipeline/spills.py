"""Sorted runs on disk.

A run is an extent of a file, so many runs share a few descriptors. It is a sequence of

    u64 checksum, u32 stored size, u32 size, then the block

The block is compressed if there is a codec, and otherwise front-coded if it is stored smaller.
The checksum covers the block and is seeded by its size and offset, so that one in the wrong place
fails too. The format is private to a run of the program.
"""

from __future__ import annotations

import os
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from streamsort._core import Block, Bytes
from streamsort.base.errors import StorageError, quoted, reporting
from streamsort.base.hints import IO, Any, NamedTuple
from streamsort.pipeline.stats import Stats
from streamsort.system import linux, threads
from streamsort.system.descriptors import read_at, write_all

CODECS = ("none", "lz4", "zstd")
_HEADER = struct.Struct("<QII")
_DISCARD_EVERY = 1 << 20


def _checksum(stored: Any, size: int, offset: int) -> int:
    from xxhash import xxh3_64_intdigest

    return xxh3_64_intdigest(stored, seed=(size << 32 ^ offset))


def _codec(name: str) -> Any:
    import cramjam

    return getattr(cramjam, name)


class Extent(NamedTuple):
    start: int
    end: int
    largest_block: int
    records: int


def write_run(
    descriptor: int, start: int, blocks: Iterable[Block], codec: str, place: str
) -> Extent:
    """Append blocks to a file that ends at `start`."""
    end, largest, records = start, 0, 0
    for block in filter(len, blocks):
        if codec == "none":
            stored = memoryview(block.front_coded() or block)
        else:
            stored = memoryview(_codec(codec).compress(memoryview(block), level=1))
        header = _HEADER.pack(_checksum(stored, len(block), end), len(stored), len(block))
        with reporting(f"write a spill in {place}"):
            write_all(descriptor, header, stored)
        end += len(header) + len(stored)
        largest, records = max(largest, block.weight), records + block.records
    return Extent(start, end, largest, records)


def read_run(
    descriptor: int, extent: Extent, codec: str, place: str, consume: bool = False
) -> Iterator[Block]:
    """Check each block before yielding it. With `consume`, give back the disk space as well."""
    damaged = StorageError(f"a spill in {place} is damaged")
    offset = kept = extent.start
    header = bytearray(_HEADER.size)

    def read(at: int, *buffers: Any) -> None:
        with reporting(f"read a spill in {place}"):
            if not read_at(descriptor, at, *buffers):
                raise damaged

    if offset < extent.end:
        read(offset, header)
    while offset < extent.end:
        checksum, stored_size, size = _HEADER.unpack(header)
        end = offset + len(header) + stored_size
        if end > extent.end or size > extent.largest_block:
            raise damaged
        stored = Bytes(stored_size)
        read(offset + len(header), stored, header if end < extent.end else bytearray())
        if _checksum(stored, size, offset) != checksum:
            raise damaged
        if codec != "none":
            packed, stored = stored, Bytes(size)
            _codec(codec).decompress_into(memoryview(packed), memoryview(stored))
        offset = end
        if consume and (offset - kept >= _DISCARD_EVERY or offset == extent.end):
            linux.free_space(descriptor, kept, offset - kept)
            kept = offset
        yield Block(stored) if len(stored) == size else Block.from_front_coded(stored, size)


class SpilledRun(NamedTuple):
    file: IO[bytes]
    extent: Extent
    codec: str
    place: str

    @property
    def largest_block(self) -> int:
        return self.extent.largest_block

    def blocks(self, consume: bool) -> Iterator[Block]:
        return read_run(self.file.fileno(), self.extent, self.codec, self.place, consume)


class SpillStore:
    """Files with no name, which only this user can read and which no exit can leave behind."""

    def __init__(self, stats: Stats, folders: Iterable[str] = (), codec: str = "none") -> None:
        self._stats = stats
        self._folders = list(folders) or [os.environ.get("TMPDIR") or "/tmp"]
        self._codec = codec
        self._files: list[IO[bytes]] = []
        self._idle: dict[str, list[IO[bytes]]] = {folder: [] for folder in self._folders}

    def write(self, blocks: Iterable[Block]) -> SpilledRun:
        with self._file() as (file, place):
            extent = write_run(file.fileno(), file.tell(), blocks, self._codec, place)
        self._stats.add("spilled records", extent.records)
        self._stats.add("spilled bytes", extent.end - extent.start)
        return SpilledRun(file, extent, self._codec, place)

    @contextmanager
    def _file(self) -> Iterator[tuple[IO[bytes], str]]:
        """A file to itself for each writer, since writes to one file take turns."""
        from tempfile import TemporaryFile

        folder, *others = self._folders
        self._folders = [*others, folder]
        try:
            file = self._idle[folder].pop()
        except IndexError:
            with reporting(f"create a spill in {quoted(folder)}"):
                file = TemporaryFile(dir=folder, buffering=0)  # noqa: SIM115
            self._files.append(file)
        yield file, quoted(folder)
        self._idle[folder].append(file)

    def close(self) -> None:
        """Freeing a large file's pages takes long enough to be worth a thread for each."""
        closers = [threads.start(file.close) for file in self._files[1:]]
        for file in self._files[:1]:
            file.close()
        for closer in closers:
            closer.join()
