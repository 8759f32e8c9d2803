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

from streamsort._core import Block, Bytes, SpillReader, checksum_of_spilled, spill
from streamsort.base.errors import StorageError, quoted, reporting
from streamsort.base.sizes import KIB, MIB
from streamsort.pipeline.runs import BufferedRun, Run
from streamsort.pipeline.stats import SPILLED_BYTES, SPILLED_RECORDS, Stats
from streamsort.system import compression, descriptors, linux, threads

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

# One library does both jobs: at its fast levels, zstd trades size for speed as LZ4 does.
_ZSTD_LEVELS = {"lz4": -1, "zstd": 1}
CODECS = ("none", *_ZSTD_LEVELS)

_HEADER = struct.Struct("<QII")
_FREE_EVERY = MIB
_LEAST_WORTH_A_WRITE = 96 * KIB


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


class _Closer:
    """Closes a file once nothing holds on to it."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file

    def __del__(self) -> None:
        self.file.close()


class SpillFile:
    """A file of runs, which it owns. `place` is what to call it in a message.

    After a failure it may be closed while other threads are still at work. So each holds on to the
    file while it uses its descriptor, which could otherwise become another file's.
    """

    def __init__(self, file: IO[bytes], place: str) -> None:
        self._open: _Closer | None = _Closer(file)
        self._place = place

    def append(self, blocks: Iterable[Block], codec: str) -> Extent:
        held, writing = self._held(), reporting(f"write a spill in {self._place}")
        descriptor, extent = held.file.fileno(), Extent(held.file.tell(), codec)
        if isinstance(blocks, BufferedRun) and codec == "none":
            with writing:
                written = spill(blocks.buffer, blocks.block_size, descriptor, extent.start)
            size, extent.largest_block, extent.records = written
            extent.end += size
            return extent
        unwritten: list[bytes | memoryview] = []
        written_to = extent.start
        for block in filter(len, blocks):
            unwritten += _as_stored(block, extent)
            if extent.end - written_to >= _LEAST_WORTH_A_WRITE:
                with writing:
                    descriptors.write_all(descriptor, *unwritten)
                unwritten, written_to = [], extent.end
        with writing:
            descriptors.write_all(descriptor, *unwritten)
        return extent

    def read(self, extent: Extent, consume: bool = False) -> Iterator[Block]:
        """Check each block before yielding it. With `consume`, give back the disk space as well."""
        reader, freed = SpillReader(extent.start, extent.end, extent.largest_block), extent.start
        while reader.offset < extent.end:
            block = self._read_block(reader, extent.codec)
            if consume and (reader.offset - freed >= _FREE_EVERY or reader.offset == extent.end):
                self._free(freed, reader.offset)
                freed = reader.offset
            yield block

    def close(self) -> None:
        self._open = None

    def _held(self) -> _Closer:
        if (held := self._open) is None:
            raise ValueError("the spill has been closed")
        return held

    def _read_block(self, reader: SpillReader, codec: str) -> Block:
        held = self._held()
        try:
            if codec == "none":
                return reader.read(held.file.fileno())
            return Block(_decompressed(*reader.read_stored(held.file.fileno())))
        except OSError as error:
            raise StorageError(f"cannot read a spill in {self._place}: {error.strerror}") from error
        except ValueError:
            raise StorageError(f"a spill in {self._place} is damaged") from None

    def _free(self, start: int, end: int) -> None:
        held = self._held()
        linux.free_space(held.file.fileno(), start, end - start)


def _as_stored(block: Block, extent: Extent) -> tuple[bytes, memoryview]:
    """The header and the body of a block that is to end the extent, which grows to include it."""
    if extent.codec == "none":
        stored = memoryview(block.front_coded() or block)
    else:
        stored = memoryview(compression.zstd().compress(block, _ZSTD_LEVELS[extent.codec]))
    checksum = checksum_of_spilled(stored, len(block), extent.end)
    extent.end += _HEADER.size + len(stored)
    extent.largest_block = max(extent.largest_block, block.weight)
    extent.records += block.records
    return _HEADER.pack(checksum, len(stored), len(block)), stored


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
        files, self._files = self._files, []
        for idle in self._idle.values():
            idle.clear()
        closers = [threads.start(file.close) for file in files[1:]]
        for file in files[:1]:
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
