"""Bringing together the frames of each of a table's groups, and folding them into one row."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from streamsort._core import Aggregation, Block, Bytes, GroupFold, PartialOptions, Repack
from streamsort.engine.budget import Budget
from streamsort.engine.combining import Shrinking
from streamsort.engine.resources import Resources
from streamsort.engine.runs import BufferedRun
from streamsort.engine.sorting import sort
from streamsort.engine.stats import COMBINE_INPUT_RECORDS, COMBINE_OUTPUT_RECORDS, RECORDS_IN

# Of the budget, for the values of one group, and as much again to sort those of a crowded one.
_SHARE_FOR_VALUES = 1 / 8
_SHARE_FOR_VALUES_IN_SLICES = 1 / 16  # for all threads together
_SHARE_BESIDE_VALUES = 1 - 2 * _SHARE_FOR_VALUES - _SHARE_FOR_VALUES_IN_SLICES
_FRAME_OF_MANY_VALUES = 512  # bytes; with none so large, there are too few repeats to look for

# Packed rows, or else partial lines, and how many they are.
Folded = tuple[Bytes, int]


class _Absorbing(Shrinking):
    """A buffer holds every value that is listed, so repeats are merged once it is full."""

    def __init__(self, aggregation: Aggregation, budget: Budget, room_for_values: int) -> None:
        self.absorber = self._aggregation = aggregation
        self.may_shrink_to_few = aggregation.lists_values
        self._block_size = budget.block_size
        # Every thread may repack at once, and holds the values twice as it writes them.
        self._room = room_for_values // max(2, budget.threads)

    def before_spill(self, blocks: Iterable[Block]) -> Iterable[Block]:
        assert isinstance(blocks, BufferedRun)
        may_gain = self.may_shrink_to_few and blocks.buffer.largest_frame > _FRAME_OF_MANY_VALUES
        return self._repacked(blocks) if may_gain else blocks

    def _repacked(self, blocks: Iterable[Block]) -> Iterator[Block]:
        repack = Repack(self._aggregation, self._room, self._block_size)
        for block in blocks:
            yield from repack.feed(block)
        yield from repack.finish()


class Folding:
    def __init__(
        self, frames: Iterable[Block], aggregation: Aggregation, resources: Resources
    ) -> None:
        """It reads all the frames at once."""
        budget, stats = resources.budget, resources.stats
        self._aggregation = aggregation
        self._for_values = resources.share(_SHARE_FOR_VALUES)
        self._for_values.budget.use_blocks_like(budget)
        self._for_a_slice = resources.share(_SHARE_FOR_VALUES_IN_SLICES / max(1, budget.threads))
        self._idle_folds: list[GroupFold] = []  # whose memory need not be mapped again

        share = _SHARE_BESIDE_VALUES if aggregation.lists_values else 1
        for_the_sort = resources.share(share * budget.share_beside_folded_rows)
        if aggregation.lists_values:
            for each in for_the_sort, self._for_values, self._for_a_slice:
                each.budget.share_headroom()
        room = self._for_values.budget.room_for_values
        shrinking = _Absorbing(aggregation, for_the_sort.budget, room)
        self._merge = sort(frames, for_the_sort, shrinking)
        self._size = for_the_sort.budget.encoded_size
        stats.add(COMBINE_INPUT_RECORDS, stats.counts[RECORDS_IN])

        # Only half, since short values and long ones are kept apart, and either may fill the room.
        spare = self._merge.spare_memory() // 2 if aggregation.lists_values else 0
        self._room_in_stream = room + spare

    def batches(self) -> Iterator[Iterable[Folded]]:
        """Threads may take them in turn, and then go through them at the same time."""
        blocks = None
        for blocks, stands_alone in self._merge.portions():
            if stands_alone:
                yield self._fold_slice(blocks)
            else:
                yield from ([rows] for rows in self._fold_stream(blocks))
        if blocks is None:  # with no keys, even no rows are a group
            yield self._fold_stream(iter(()))

    def lines(self, partial: PartialOptions) -> Iterable[Folded]:
        return self._fold_stream(iter(self._merge), partial)

    def _fold_stream(self, blocks: Iterator[Block], partial: PartialOptions | None = None) -> _Fold:
        fold = GroupFold(self._aggregation, self._room_in_stream, partial)
        return _Fold(fold, blocks, self._size, self._for_values)

    def _fold_slice(self, blocks: Iterator[Block]) -> Iterator[Folded]:
        try:
            fold = self._idle_folds.pop()
        except IndexError:
            fold = GroupFold(self._aggregation, self._for_a_slice.budget.room_for_values, None)
        yield from _Fold(fold, blocks, self._size, self._for_a_slice)
        self._idle_folds.append(fold)


class _Fold:
    """Of blocks that hold whole groups. It sorts the values of any group that is crowded."""

    def __init__(
        self, fold: GroupFold, blocks: Iterator[Block], size: int, for_values: Resources
    ) -> None:
        self._fold = fold
        self._blocks = blocks
        self._size = size
        self._for_values = for_values
        self._block: Block | None = None
        self._offset = 0

    def __iter__(self) -> Iterator[Folded]:
        while self._feed():
            yield self._take()
            if self._fold.is_crowded:
                for block in sort(self._values_of_group(), self._for_values, Shrinking()):
                    self._fold.add_sorted_values(block)
                    yield self._take()
                self._fold.finish()
        self._fold.finish()
        yield self._take()

    def _feed(self) -> bool:
        """Until the fold stops, or else the frames end, and then it is false."""
        while True:
            if self._block is not None:
                self._offset = self._fold.feed(self._block, self._offset, self._size)
                if self._offset < len(self._block):
                    return True
            self._block, self._offset = next(self._blocks, None), 0
            if self._block is None:
                return False

    def _values_of_group(self) -> Iterator[Block]:
        yield from self._held_values()
        goes_on = True
        while goes_on:
            goes_on = self._feed() and self._fold.is_crowded
            yield from self._held_values()

    def _held_values(self) -> Iterator[Block]:
        while (block := self._fold.take_values(self._size)) is not None:
            yield block

    def _take(self) -> Folded:
        rows, count = self._fold.take()
        self._for_values.stats.add(COMBINE_OUTPUT_RECORDS, count)
        return rows, count
