"""Bringing together the rows of two sides that have one key.

The plain way is to sort both sides together, and to join each block of the merge. The shortcut is
to hold the right side in a hash table. The first gives rows by key and the second by arrival, and
if the other order is wanted, the joined rows are sorted. So both give the same rows in every case.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain

from streamsort._core import (
    Block,
    JoinKind,
    MergeJoin,
    OpenKey,
    Pairing,
    Probe,
    RightTable,
    SortKey,
)
from streamsort.base.errors import StreamsortError
from streamsort.engine.combining import Shrinking
from streamsort.engine.encoding import Batched
from streamsort.engine.intake import encoded_ahead
from streamsort.engine.resources import Resources
from streamsort.engine.sorting import sort
from streamsort.engine.stats import OF_JOIN, RIGHT_UNMATCHED

# Of the budget, for the hash table. What it leaves is for a sort of the joined rows: a small one if
# they are wanted by arrival or only filtered, and otherwise one as large as the plain way's.
_TABLE_BY_ARRIVAL = 7 / 8
_TABLE_TO_FILTER = 3 / 4
_TABLE_BY_KEY = 1 / 4

Batches = Iterator[Iterator[Block]]


class Joining:
    def __init__(self, pairing: Pairing, by_arrival: bool, resources: Resources) -> None:
        self.share_held = 0.0  # of the budget, while the joined rows are drawn
        self._pairing = pairing
        self._by_arrival = by_arrival
        self._resources = resources
        self._threads = resources.budget.threads
        self._size = resources.budget.encoded_size
        self._table: RightTable | None = None

    def run(self, left: Batched, right: Batched, most_held: float) -> Batched:
        """It reads the right side at once. `most_held` is the share that its last sort may have."""
        if self._pairing.kind is not JoinKind.DIFF:
            right = self._fill_table(right)
        if self._table is None:
            return self._by_sorting(left, right, most_held)
        return self._by_hashing(left, self._table, most_held)

    def finish(self) -> None:
        """Once every joined row has been drawn."""
        if table := self._table:
            self._table = None
            self._resources.stats.add(RIGHT_UNMATCHED, table.count_unmatched())

    def _fill_table(self, right: Batched) -> Batched:
        """If it turns out not to serve, this gives the right side as it was."""
        only_filters = self._pairing.only_filters
        by_key = _TABLE_TO_FILTER if only_filters else _TABLE_BY_KEY
        share = _TABLE_BY_ARRIVAL if self._by_arrival else by_key
        table = RightTable(self._pairing, int(self._resources.budget.memory * share))
        blocks = encoded_ahead(right, self._threads)
        refused = next((block for block in blocks if not table.add(block)), None)
        # With repeated keys, there may be far more joined rows to sort than there are rows.
        is_indexed = refused is None and table.index()
        if is_indexed and (self._by_arrival or only_filters or not table.has_repeats):
            self._table = table
            return Batched.of(())
        held: Iterable[Block] = self._from_table(table, table.frames_from)
        if table.memory > self._resources.budget.memory * _TABLE_BY_KEY:  # too much beside a sort
            held = self._resources.store.write(held).blocks(consume=True)
        return Batched.of(chain(held, [] if refused is None else [refused], blocks))

    def _by_hashing(self, left: Batched, table: RightTable, most_held: float) -> Batched:
        def probed(blocks: Iterator[Block]) -> Iterator[Block]:
            for block in blocks:
                yield from self._rows_of(Probe(table, block))

        self.share_held = table.memory / self._resources.budget.memory
        self._pairing.sort_key = SortKey.NONE if self._by_arrival else SortKey.KEY
        joined = Batched(map(probed, left.batches()))
        if self._pairing.keeps_right:  # which are known only once every probe is done
            unmatched = self._from_table(table, table.unmatched_from)
            joined = Batched.of(chain(encoded_ahead(joined, self._threads), unmatched))
        if self._by_arrival:
            return joined
        merged = self._sorted(joined, min(most_held, 1 - self.share_held))
        self.finish()
        return Batched.of(merged)

    def _by_sorting(self, left: Batched, right: Batched, most_held: float) -> Batched:
        if not self._by_arrival:
            merged = self._sorted(Batched(chain(right.batches(), left.batches())), most_held)
            return Batched(self._merge_joins(iter(merged)))
        # The shortcut gives the rows that come before an error on the left, and so must this.
        failures: list[StreamsortError] = []
        good_left = Batched.of(_until_failure(encoded_ahead(left, self._threads), failures))
        merged = self._sorted(Batched(chain(right.batches(), good_left.batches())), 1 / 2)
        self._pairing.sort_key, self._pairing.is_left_whole = SortKey.ARRIVAL, not failures
        joined = Batched(self._merge_joins(iter(merged)))
        return Batched.of(_then_failing(self._sorted(joined, 1 / 2), failures))

    def _sorted(self, frames: Batched, share: float) -> Iterable[Block]:
        self.share_held = share
        return sort(frames, self._resources.share(share), Shrinking())

    def _merge_joins(self, blocks: Iterator[Block]) -> Batches:
        pairing, open_key = self._pairing, OpenKey()
        unread = _Unread(blocks)
        while (block := unread.take()) is not None:
            yield self._rows_of(MergeJoin(pairing, open_key, block))
            open_key = OpenKey.after(open_key, block, pairing)
            may_grow = pairing.pairs_all and not open_key.has_left
            if may_grow and len(open_key.rows) > self._resources.budget.slice_size:
                yield from self._large_key(open_key, unread)
                open_key = OpenKey()
        yield self._rows_of(MergeJoin(pairing, open_key, None))

    def _large_key(self, key: OpenKey, unread: _Unread) -> Batches:
        """Its right rows go to disk, and are read again for each left row."""
        rights = self._resources.store.write(chain([key.rows], unread.with_key(key, is_right=True)))
        lefts = (row for block in unread.with_key(key, is_right=False) for row in _each_row(block))
        first_left = next(lefts, None)
        for left in chain([first_left], lefts):
            for block in rights.blocks():
                yield self._rows_of(MergeJoin(self._pairing, OpenKey(block), left))

    def _rows_of(self, join: MergeJoin | Probe) -> Iterator[Block]:
        yield from iter(partial(join.next, self._size), None)
        for counter, count in zip(OF_JOIN, join.unmatched, strict=True):
            self._resources.stats.add(counter, count)

    def _from_table(
        self, table: RightTable, take: Callable[[int, int], tuple[Block, int]]
    ) -> Iterator[Block]:
        offset = 0
        while offset < table.frame_bytes:
            block, offset = take(offset, self._resources.budget.block_size)
            yield block


class _Unread:
    """The blocks of a merge, of which the first may be partly taken."""

    def __init__(self, blocks: Iterator[Block]) -> None:
        self._blocks = blocks
        self._rest: Block | None = None

    def take(self) -> Block | None:
        rest, self._rest = self._rest, None
        return rest or next(self._blocks, None)

    def with_key(self, key: OpenKey, is_right: bool) -> Iterator[Block]:
        while (block := self.take()) is not None:
            taken, self._rest = key.take_from(block, is_right)
            yield taken
            if self._rest:
                return


def _each_row(block: Block) -> Iterator[Block]:
    offset = 0
    while offset < len(block):
        yield (row := block.frame_at(offset))
        offset += len(row)


def _until_failure(blocks: Iterator[Block], failures: list[StreamsortError]) -> Iterator[Block]:
    try:
        yield from blocks
    except StreamsortError as error:
        failures.append(error)


def _then_failing(blocks: Iterable[Block], failures: list[StreamsortError]) -> Iterator[Block]:
    yield from blocks
    for error in failures:
        raise error
