"""Sorted runs on disk.

A run is an extent of a file, so many runs share a few descriptors. It is a sequence of

    u64 checksum, u32 stored size, u32 size, then the block

The block is compressed if there is a codec, and otherwise front-coded if it is stored smaller.
The checksum covers the block and is seeded by its size and offset, so that one in the wrong place
fails too. The format is private to a run of the program.
"""

from __future__ import annotations

import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import cycle
from threading import RLock

from streamsort._core import Block, Bytes, checksum_of_spilled, spill
from streamsort.base.errors import StorageError, quoted, reporting
from streamsort.base.sizes import MIB
from streamsort.pipeline.runs import BufferedRun, Run
from streamsort.pipeline.stats import SPILLED_BYTES, SPILLED_RECORDS, Stats
from streamsort.system import compression, descriptors, linux, threads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

    from _typeshed import ReadableBuffer

# One library does both jobs: at its fast levels, zstd trades size for speed as LZ4 does.
_ZSTD_LEVELS = {"lz4": -1, "zstd": 1}
CODECS = ("none", *_ZSTD_LEVELS)

_HEADER = struct.Struct("<QII")
_FREE_EVERY = MIB


class Extent:
    """Where in its file a run lies, and what a reader needs to know of it."""

    __slots__ = ("codec", "end", "largest_block", "records", "start")

    def __init__(self, start: int, codec: str) -> None:
        self.start = self.end = start
        self.codec = codec
        self.largest_block = 0
        self.records = 0

    @property
    def size(self) -> int:
        return self.end - self.start


class SpillFile:
    """An open file of runs. `place` is what to call it in a message.

    After a failure it may be closed while other threads are still at work. The lock keeps them from
    then using its descriptor, which may have become another file's.
    """

    def __init__(self, file: IO[bytes], place: str) -> None:
        self._file = file
        self._place = place
        self._lock = RLock()

    def append(self, blocks: Iterable[Block], codec: str) -> Extent:
        with self._lock:
            extent = Extent(self._file.tell(), codec)
        if isinstance(blocks, BufferedRun) and codec == "none":
            with self._lock, reporting(f"write a spill in {self._place}"):
                written = spill(blocks.buffer, blocks.block_size, self._file.fileno(), extent.start)
            size, extent.largest_block, extent.records = written
            extent.end += size
            return extent
        for block in filter(len, blocks):
            if codec == "none":
                stored = memoryview(block.front_coded() or block)
            else:
                stored = memoryview(compression.zstd().compress(block, _ZSTD_LEVELS[codec]))
            checksum = checksum_of_spilled(stored, len(block), extent.end)
            header = _HEADER.pack(checksum, len(stored), len(block))
            with self._lock, reporting(f"write a spill in {self._place}"):
                descriptors.write_all(self._file.fileno(), header, stored)
            extent.end += len(header) + len(stored)
            extent.largest_block = max(extent.largest_block, block.weight)
            extent.records += block.records
        return extent

    def read(self, extent: Extent, consume: bool = False) -> Iterator[Block]:
        """Check each block before yielding it. With `consume`, give back the disk space as well."""
        offset = freed = extent.start
        header = bytearray(_HEADER.size)
        if extent.size:
            self._read_at(offset, header)
        while offset < extent.end:
            checksum, stored_size, size = _HEADER.unpack(header)
            end = offset + len(header) + stored_size
            if end > extent.end or size > extent.largest_block:
                raise self._damaged()
            stored = Bytes(stored_size)
            next_header = [header] if end < extent.end else []
            self._read_at(offset + len(header), stored, *next_header)
            if checksum_of_spilled(stored, size, offset) != checksum:
                raise self._damaged()
            offset = end
            if consume and (offset - freed >= _FREE_EVERY or offset == extent.end):
                with self._lock:
                    linux.free_space(self._file.fileno(), freed, offset - freed)
                freed = offset
            if extent.codec != "none":
                stored = _decompressed(stored, size)
            yield Block(stored) if len(stored) == size else Block.from_front_coded(stored, size)

    def close(self) -> None:
        with self._lock:
            self._file.close()

    def _read_at(self, offset: int, *buffers: ReadableBuffer) -> None:
        with self._lock, reporting(f"read a spill in {self._place}"):
            if not descriptors.read_at(self._file.fileno(), offset, *buffers):
                raise self._damaged()

    def _damaged(self) -> StorageError:
        return StorageError(f"a spill in {self._place} is damaged")


def _decompressed(stored: Bytes, size: int) -> Bytes:
    frames = Bytes(size)
    memoryview(frames)[:] = compression.zstd().decompress(stored)
    return frames


class SpilledRun(Run):
    def __init__(self, file: SpillFile, extent: Extent) -> None:
        self._file = file
        self._extent = extent
        self.largest_block = extent.largest_block

    def blocks(self, consume: bool = False) -> Iterator[Block]:
        return self._file.read(self._extent, consume)


class SpillStore:
    """The files that hold a shuffle's runs. Having no names, they cannot be left behind."""

    def __init__(self, stats: Stats, folders: Iterable[str] = (), codec: str = "none") -> None:
        self._stats = stats
        self._codec = codec
        folders = list(folders) or [descriptors.default_temporary_folder()]
        self._next_folders = cycle(folders)
        self._files: list[SpillFile] = []
        self._idle: dict[str, list[SpillFile]] = {folder: [] for folder in folders}

    def write(self, blocks: Iterable[Block]) -> SpilledRun:
        with self._file_in(next(self._next_folders)) as file:
            extent = file.append(blocks, self._codec)
        self._stats.add(SPILLED_RECORDS, extent.records)
        self._stats.add(SPILLED_BYTES, extent.size)
        return SpilledRun(file, extent)

    def close(self) -> None:
        """Freeing a large file's pages takes long enough to be worth a thread for each."""
        closers = [threads.start(file.close) for file in self._files[1:]]
        for file in self._files[:1]:
            file.close()
        for closer in closers:
            closer.join()

    @contextmanager
    def _file_in(self, folder: str) -> Iterator[SpillFile]:
        """Each writer has a file to itself, since writes to one file take turns."""
        try:
            file = self._idle[folder].pop()
        except IndexError:
            with reporting(f"create a spill in {quoted(folder)}"):
                file = SpillFile(descriptors.private_file(folder), quoted(folder))
            self._files.append(file)
        try:
            yield file
        finally:
            self._idle[folder].append(file)
