"""How one memory budget is shared among buffers, threads and merges."""

from __future__ import annotations

from collections.abc import Sequence

from streamsort._core import MAX_BUFFER
from streamsort.base.sizes import KIB, MIB
from streamsort.system import limits

DEFAULT_MEMORY = 100 * MIB
LEAST_MEMORY = 64 * KIB
MOST_THREADS = 16
# The promise is the budget plus 24 MiB. This is what the interpreter leaves of that.
_HEADROOM = 4 * MIB
# A merge holds each block as it was read, as merged, and as it is written.
_COPIES_IN_MERGE = 3


class Budget:
    """`threads` of 0 keeps all work on the calling thread."""

    def __init__(
        self, memory: int = DEFAULT_MEMORY, threads: int = 0, width: int | None = None
    ) -> None:
        address_space = limits.address_space()
        available = min(limits.usable_memory() * 3 // 4, address_space // 4)
        self.memory = max(LEAST_MEMORY, min(memory, available))
        self.threads = min(
            threads,
            MOST_THREADS,
            self.memory // (32 * KIB),
            limits.spare_descriptors() // 3 + 1,
            address_space // (256 * MIB) + 1,  # each reserves a stack and a heap
        )
        self.width = width or 256
        self.block_size = min(128 * KIB, max(16 * KIB, self.memory // (512 * 16 * KIB) * 16 * KIB))
        self.chunk_size = 2 * self.block_size
        self.slice_size = 4 * self.block_size

    def share(self, fraction: float) -> Budget:
        return Budget(int(self.memory * fraction), self.threads, self.width)

    def buffers(self, one_each: bool) -> tuple[int, int]:
        """The number and size of map buffers. Unless each thread needs all of its share in one
        piece, a large budget is cut finer, so that a modest input still keeps all threads busy."""
        workers = max(1, self.threads)
        in_transit = min(workers * 5 * self.chunk_size, self.memory // 2)
        total = self.memory - (in_transit if in_transit > _HEADROOM else 0)
        largest = MAX_BUFFER if one_each else min(MAX_BUFFER, max(64 * MIB, total // 64))
        count = max(workers, -(-total // largest))
        return count, total // count

    def can_merge(self, largest_blocks: Sequence[int], resident: int = 0) -> bool:
        """Whether one merge can take runs whose largest blocks have these sizes."""
        in_flight = (self.threads + 1) * self.slice_size
        needed = resident + _COPIES_IN_MERGE * (sum(largest_blocks) + in_flight)
        return len(largest_blocks) <= self.width and needed <= self.memory + _HEADROOM
