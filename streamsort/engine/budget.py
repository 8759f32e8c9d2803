"""How one memory budget is shared among buffers, threads and merges.

The promise is a peak of the budget plus 24 MiB. Most of those 24 go to the interpreter and its
libraries; what they leave is the headroom, which small budgets rely on.
"""

from __future__ import annotations

from collections.abc import Sequence

from streamsort._core import LARGEST_ORDINARY_RECORD, MAX_BUFFER
from streamsort.base.sizes import KIB, MIB
from streamsort.system import limits

DEFAULT_MEMORY = 100 * MIB
LARGEST_BLOCK = 192 * KIB  # past this, fewer turns with the GIL no longer make up for cache misses

_ALLOWANCE = 24 * MIB
_HEADROOM = 4 * MIB
_SHARED_HEADROOM = _HEADROOM // 4  # the stage between two sorts needs some too
_LEAST_MEMORY = 64 * KIB
_LEAST_FOR_VALUES = 512 * KIB
_MOST_THREADS = 16
_THREADS_IN_ANY_BUDGET = 2
_ADDRESSES_FOR_A_THREAD = 256 * MIB  # its stack, and the heap that malloc reserves for it
_DEFAULT_WIDTH = 256
_MANY_RUNS = 48
_SMALLEST_BLOCK = 16 * KIB
_SMALL_BLOCK = 64 * KIB
_SMALLEST_CHUNK = 128 * KIB
_BLOCKS_IN_BUDGET = 512
# At worst a thread holds a long record as read, encoded and compressed, and a codec's state.
_IN_TRANSIT_FOR_A_THREAD = 2 * MIB
_CHUNKS_IN_TRANSIT = 7
_BLOCKS_IN_CHECK = 3  # for each thread
# A merge holds each block as it was read, as merged, and as it is written.
COPIES_IN_MERGE = 3
_COPIES_OF_ROWS = 3  # as they are folded, encoded and handed on
_GOLDEN_RATIO = 1.618033988749895  # whose multiples have the most evenly spread fractions
_MOST_STAGGER = 1 / 8


def staggered(size: int, index: int) -> int:
    """A little under `size`, by a different amount for each of the runs of a merge.

    Runs of like keys and blocks of one size would all need their next blocks at once, and the merge
    would alternate between many tiny slices and a huge one.
    """
    return size - int(size * _MOST_STAGGER * (index * _GOLDEN_RATIO % 1))


class Budget:
    """`threads` of 0 keeps all work on the calling thread. `width` is the most runs in a merge."""

    def __init__(
        self, memory: int = DEFAULT_MEMORY, threads: int = 0, width: int | None = None
    ) -> None:
        addresses = limits.address_space()
        available = min((limits.usable_memory() - _ALLOWANCE) * 3 // 4, addresses // 4)
        self.memory = max(_LEAST_MEMORY, min(memory, available))
        self.threads = min(
            threads,
            _MOST_THREADS,
            max(_THREADS_IN_ANY_BUDGET, self.memory // (2 * _IN_TRANSIT_FOR_A_THREAD)),
            limits.spare_descriptors() // 3 + 1,
            addresses // _ADDRESSES_FOR_A_THREAD + 1,
        )
        self.width = width or _DEFAULT_WIDTH
        self._headroom = _HEADROOM
        block_size = self.memory // _BLOCKS_IN_BUDGET // _SMALLEST_BLOCK * _SMALLEST_BLOCK
        self._size_blocks(min(LARGEST_BLOCK, max(_SMALLEST_BLOCK, block_size)))
        # With the smallest blocks, threads would spend more on taking turns than they saved.
        self._may_merge_on_threads = self.block_size > _SMALLEST_BLOCK

    def use_small_blocks(self) -> None:
        """For an input that is too small to repay the memory of large ones."""
        self._size_blocks(min(self.block_size, _SMALL_BLOCK))

    def use_blocks_like(self, other: Budget) -> None:
        """For a small share that merges few runs, and so has room for more than its own."""
        self._size_blocks(max(self.block_size, min(other.block_size, _SMALL_BLOCK)))

    def share_headroom(self) -> None:
        """For sorts that run one inside another. Their threads must fit in their own memory."""
        self._headroom = _SHARED_HEADROOM
        if self.memory < _THREADS_IN_ANY_BUDGET * _IN_TRANSIT_FOR_A_THREAD:
            self.threads = 0

    def _size_blocks(self, size: int) -> None:
        self.block_size = size
        self.chunk_size = max(_SMALLEST_CHUNK, 2 * size)
        self.slice_size = 4 * size

    @property
    def encoded_size(self) -> int:
        """Of a block that takes a whole chunk, with room for most keys."""
        return self.chunk_size * 3 // 2

    @property
    def room_for_values(self) -> int:
        """Of one group. Past that they are sorted, which a group of a few thousand cannot repay."""
        return max(self.memory, _LEAST_FOR_VALUES)

    @property
    def share_beside_folded_rows(self) -> float:
        """A thread that folds a slice also holds its rows. The headroom has room for a few."""
        held = max(0, self.threads - _THREADS_IN_ANY_BUDGET) * _COPIES_OF_ROWS * self.encoded_size
        return self.memory / (self.memory + held)

    def share(self, fraction: float) -> Budget:
        part = Budget(int(self.memory * fraction), self.threads, self.width)
        if self.block_size <= _SMALL_BLOCK:
            part.use_small_blocks()
        return part

    def buffers(self, one_each: bool) -> tuple[int, int]:
        """The number and size of map buffers. There is at least one for each thread.

        Unless a thread needs all of its share in one piece, a large budget is cut finer, so that
        a modest input still keeps all threads busy.
        """
        workers = max(1, self.threads)
        for_each = max(_IN_TRANSIT_FOR_A_THREAD, _CHUNKS_IN_TRANSIT * self.chunk_size)
        in_transit = max(0, workers * for_each - self._headroom)
        total = self.memory - min(in_transit, self.memory // 2)
        largest = MAX_BUFFER if one_each else min(MAX_BUFFER, max(64 * MIB, total // 64))
        count = max(workers, (total + largest - 1) // largest)
        return count, total // count

    def slice_size_for(self, runs: int) -> int:
        """A cut looks into every run, so many runs get larger slices, out of their footprints."""
        return self.slice_size * (2 if runs >= _MANY_RUNS else 1)

    def can_merge(self, footprints: Sequence[int], resident: int = 0) -> bool:
        """Whether one merge can take runs that need so many bytes each, beside `resident` more."""
        spare = self.spare_in_merge(footprints, resident)
        return len(footprints) <= self.width and spare + self._headroom >= 0

    def spare_in_merge(self, footprints: Sequence[int], resident: int) -> int:
        in_slices = (self.threads + 1) * COPIES_IN_MERGE * self.slice_size
        return self.memory - resident - sum(footprints) - in_slices

    def checking_threads(self, key_fields: int) -> int:
        """A key field may be twice its record's size."""
        for_each = _BLOCKS_IN_CHECK * LARGEST_ORDINARY_RECORD * (1 + 2 * max(1, key_fields))
        return min(self.threads, self.memory // for_each)

    def fetching_threads(self, line_size_bound: int) -> int:
        """How many may fetch long lines at once. Each holds a line, and on a tie its frame too."""
        fitting = self.memory // (COPIES_IN_MERGE * line_size_bound)
        return min(self.threads, max(_THREADS_IN_ANY_BUDGET, fitting))

    def largest_tie(self, key_fields: int) -> int:
        """The bytes of fetched lines that a thread may sort by itself, with their keys."""
        copies = COPIES_IN_MERGE + 2 * key_fields
        return (self.memory + self._headroom // 2) // ((self.threads + 1) * copies)

    def merge_threads(self, footprints: Sequence[int], largest_block: int) -> int:
        """A slice holds at least one block, so large blocks allow fewer slices at once."""
        if not self._may_merge_on_threads:
            return 0
        if largest_block <= self.slice_size:
            return self.threads
        spare = self.memory + self._headroom - sum(footprints)
        slices = spare // (COPIES_IN_MERGE * (self.slice_size + largest_block))
        return max(0, min(self.threads, slices - 1))
