"""A run is a sorted sequence of blocks, wherever it is kept. A merge takes any kind."""

from __future__ import annotations

from collections.abc import Iterator

from streamsort._core import Block, MapBuffer
from streamsort.engine.budget import COPIES_IN_MERGE


class Run:
    largest_block: int
    may_read_ahead = True

    @property
    def footprint(self) -> int:
        """The memory that merging it takes."""
        return COPIES_IN_MERGE * self.largest_block

    def resident(self) -> int:
        """The memory that it takes to keep, once it has given back what it can."""
        return 0

    def blocks(self, consume: bool = False) -> Iterator[Block]:
        """With `consume`, it will not be read again, so its storage may be freed on the way."""
        raise NotImplementedError

    def after_failure(self) -> None:
        """Called when a merge has come to an error in this run. It may raise an earlier one."""


class BufferedRun(Run):
    """A map buffer that has been sorted."""

    def __init__(self, buffer: MapBuffer, block_size: int) -> None:
        self.buffer = buffer
        self.largest_block = max(block_size, buffer.largest_frame)
        self.block_size = block_size

    def resident(self) -> int:
        return self.buffer.shrink()

    def __iter__(self) -> Iterator[Block]:
        return self.blocks()

    def blocks(self, consume: bool = False) -> Iterator[Block]:
        entry = 0
        while entry < len(self.buffer):
            block, entry = self.buffer.gather(entry, self.block_size)
            yield block
