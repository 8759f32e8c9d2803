"""The combine stage: what becomes of the records that share a key.

It runs for certain at the end. Wherever that cannot change the result, it also runs before spills
and in merge passes, so that less goes to disk.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from streamsort._core import (
    Absorber,
    Aggregate,
    BadRecord,
    Block,
    Encoder,
    FirstOfEach,
    Fold,
    GroupBy,
    Grouping,
)
from streamsort.base.errors import PluginError, RecordError, StreamsortError
from streamsort.engine.chunks import as_chunks
from streamsort.engine.encoding import Encoded, shown_in
from streamsort.engine.keying import Keying, Ranking
from streamsort.engine.presorted import glued
from streamsort.engine.resources import Resources
from streamsort.engine.stats import (
    COMBINE_INPUT_RECORDS,
    COMBINE_OUTPUT_RECORDS,
    RECORDS_IN,
    Name,
    Stats,
)


class SpillAsItIs(Exception):
    """This run cannot be combined now, so its records must wait for the end."""


class Shrinking:
    """What a sort may do to its records on the way. This one keeps them all."""

    # If there is one, the map buffers combine repeated keys as they arrive.
    absorber: Absorber | None = None
    # Whether a full buffer may shrink so far before a spill that it need not spill.
    may_shrink_to_few = False

    def in_merge(self, blocks: Iterable[Block]) -> Iterable[Block]:
        return blocks

    def before_spill(self, blocks: Iterable[Block]) -> Iterable[Block]:
        return self.in_merge(blocks)


class FirstOfKey(Shrinking):
    def in_merge(self, blocks: Iterable[Block]) -> Iterable[Block]:
        return map(FirstOfEach(1, by_group=False).filter, blocks)


def shrinking_for(is_unique: bool) -> Shrinking:
    return FirstOfKey() if is_unique else Shrinking()


class UserCombiner:
    """A combiner that runs outside the core: a function, a command, or a job's program."""

    # Whether it may be given only some of a key's values, its own results among them.
    repeatable = True
    # Whether a failure on only some of the records is left for the last pass to repeat.
    may_fail_early = True
    # The part of the budget that it needs for itself.
    memory_share = 0.0
    # How the keys of the blocks that it gets are marked, so that it can tell where each ends.
    grouping: Grouping | None = Grouping(GroupBy.WHOLE_KEY)

    def apply(
        self, blocks: Iterable[Block], encoder: Encoder, resources: Resources, is_last: bool
    ) -> Iterator[Block]:
        """Combine blocks that `encoder` made into more of the kind."""
        raise NotImplementedError


class Combining(Shrinking):
    """Gives one result for each key. `encoder` makes the blocks that its methods take."""

    aggregate: Aggregate | None = None

    def __init__(self, encoder: Encoder, for_the_sort: Resources) -> None:
        self.encoder = encoder
        self.for_the_sort = for_the_sort  # what it leaves of the resources

    def finish(self, blocks: Iterable[Block], ranking: Ranking | None = None) -> Iterable[Block]:
        """The results, with the keys that any ranking needs."""
        raise NotImplementedError


def combining_for(
    combiner: Aggregate | UserCombiner,
    keying: Keying,
    resources: Resources,
    is_partial: bool = False,
    is_sorted: bool = True,
) -> Combining:
    """If it is partial, the results can be combined again. Unsorted keys may come in any order."""
    if isinstance(combiner, UserCombiner):
        return _ByUser(combiner, keying, resources, is_sorted)
    return _BuiltIn(combiner, keying, resources, is_partial)


def _counted(blocks: Iterable[Block], counter: Name, stats: Stats) -> Iterator[Block]:
    for block in blocks:
        stats.add(counter, block.records)
        yield block


def _counted_totals(blocks: Iterable[Block], stats: Stats) -> Iterator[Block]:
    """The results of a combiner that sees each record once."""
    yield from _counted(blocks, COMBINE_OUTPUT_RECORDS, stats)
    stats.add(COMBINE_INPUT_RECORDS, stats.counts[RECORDS_IN])


class _BuiltIn(Combining):
    """Records travel as tallies, which become records again only at the end."""

    may_shrink_to_few = True
    aggregate: Aggregate

    def __init__(
        self, aggregate: Aggregate, keying: Keying, resources: Resources, is_partial: bool
    ) -> None:
        super().__init__(
            keying.encoder(keying.order.by_key_alone(), aggregate=aggregate), resources
        )
        self.absorber = aggregate.absorber()
        self.aggregate = aggregate
        self._keying = keying
        self._resources = resources
        self._is_partial = is_partial

    def in_merge(self, blocks: Iterable[Block]) -> Iterable[Block]:
        return self._fold(blocks, None)

    def finish(self, blocks: Iterable[Block], ranking: Ranking | None = None) -> Iterator[Block]:
        results = self._keying.encoder_for(ranking)
        return _counted_totals(self._fold(blocks, results), self._resources.stats)

    def _fold(self, blocks: Iterable[Block], results: Encoder | None) -> Iterator[Block]:
        fold = Fold(self.aggregate, results, self._is_partial, self._resources.budget.block_size)
        try:
            for block in blocks:
                yield from fold.feed(block)
            yield from fold.finish()
        except BadRecord as error:
            yield from fold.salvage()
            message, _, key, _ = error.args
            name, shown_key = self.aggregate.name, shown_in(self._keying.format, key)
            raise RecordError(f"the {name} for the key {shown_key} {message}") from None
        except StreamsortError:
            yield from fold.salvage()
            raise


class _ByUser(Combining):
    """Which records a run holds depends on the buffer's size. So a failure before a spill only ends
    early combining, and the last pass, which sees every key in order, decides whether all is well.
    """

    def __init__(
        self, combiner: UserCombiner, keying: Keying, resources: Resources, is_sorted: bool
    ) -> None:
        left = resources.share(1 - combiner.memory_share)
        super().__init__(keying.encoder(grouping=combiner.grouping), left)
        self._combiner = combiner
        self._keying = keying
        self._is_sorted = is_sorted
        self._resources = resources
        self._runs_early = combiner.repeatable

    def before_spill(self, blocks: Iterable[Block]) -> Iterator[Block]:
        if not self._runs_early:
            raise SpillAsItIs
        try:
            yield from glued(self._apply(blocks, is_last=False))
        except PluginError as error:
            if not self._combiner.may_fail_early:
                raise
            self._runs_early = False
            raise SpillAsItIs from error

    def finish(self, blocks: Iterable[Block], ranking: Ranking | None = None) -> Iterable[Block]:
        totals = self._apply(blocks, is_last=True)
        if ranking is None:
            # A key's results stay in the order that the combiner gave them.
            return glued(totals) if self._is_sorted else totals
        chunks = as_chunks(totals, self._keying.format, "the combiner's output")
        return Encoded(chunks, self._keying.encoder_for(ranking), self._resources.budget.block_size)

    def _apply(self, blocks: Iterable[Block], is_last: bool) -> Iterator[Block]:
        stats = self._resources.stats
        given = _counted(blocks, COMBINE_INPUT_RECORDS, stats)
        results = self._combiner.apply(given, self.encoder, self._resources, is_last)
        return _counted(results, COMBINE_OUTPUT_RECORDS, stats)
