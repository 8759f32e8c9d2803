"""The combine stage: what becomes of the records that share a key.

It runs for certain at the end. Wherever that cannot change the result, it also runs before spills
and in merge passes, so that less goes to disk.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from streamsort._core import Absorber, Aggregate, BadRecord, Block, Encoder, FirstOfEach, Fold
from streamsort.base.errors import PluginError, RecordError, StreamsortError
from streamsort.engine.chunks import as_chunks
from streamsort.engine.encoding import Encoded, shown_in
from streamsort.engine.plan import Method, Plan, UserCombiner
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


class Combining(Shrinking):
    """`encoder` makes the blocks that its methods take."""

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def finish(self, blocks: Iterable[Block]) -> Iterable[Block]:
        """The final records. A combiner's come with the keys that any ranking needs."""
        return self.in_merge(blocks)


def combining_for(plan: Plan, resources: Resources) -> Combining:
    if isinstance(plan.combiner, UserCombiner):
        return _ByUser(plan.combiner, plan, resources)
    if plan.combiner is not None:
        return _BuiltIn(plan.combiner, plan, resources)
    return (_Unique if plan.unique else Combining)(plan.encoder())


def _counted(blocks: Iterable[Block], counter: Name, stats: Stats) -> Iterator[Block]:
    for block in blocks:
        stats.add(counter, block.records)
        yield block


def _counted_totals(blocks: Iterable[Block], stats: Stats) -> Iterator[Block]:
    """The results of a combiner that sees each record once."""
    yield from _counted(blocks, COMBINE_OUTPUT_RECORDS, stats)
    stats.add(COMBINE_INPUT_RECORDS, stats.counts[RECORDS_IN])


class _Unique(FirstOfKey, Combining):
    pass


class _BuiltIn(Combining):
    """Records travel as tallies, which become records again only at the end."""

    may_shrink_to_few = True

    def __init__(self, aggregate: Aggregate, plan: Plan, resources: Resources) -> None:
        super().__init__(plan.encoder(plan.order.by_key_alone(), aggregate=aggregate))
        self.absorber = aggregate.absorber()
        self._aggregate = aggregate
        self._plan = plan
        self._resources = resources

    def in_merge(self, blocks: Iterable[Block]) -> Iterable[Block]:
        return self._fold(blocks, None)

    def finish(self, blocks: Iterable[Block]) -> Iterator[Block]:
        results = self._plan.encoder_for(self._plan.ranking)
        return _counted_totals(self._fold(blocks, results), self._resources.stats)

    def _fold(self, blocks: Iterable[Block], results: Encoder | None) -> Iterator[Block]:
        fold = Fold(self._aggregate, results, self._plan.partial, self._resources.budget.block_size)
        try:
            for block in blocks:
                yield from fold.feed(block)
            yield from fold.finish()
        except BadRecord as error:
            yield from fold.salvage()
            message, _, key, _ = error.args
            name, shown_key = self._aggregate.name, shown_in(self._plan.format, key)
            raise RecordError(f"the {name} for the key {shown_key} {message}") from None
        except StreamsortError:
            yield from fold.salvage()
            raise


class _ByUser(Combining):
    """Which records a run holds depends on the buffer's size. So a failure before a spill only ends
    early combining, and the last pass, which sees every key in order, decides whether all is well.
    """

    def __init__(self, combiner: UserCombiner, plan: Plan, resources: Resources) -> None:
        super().__init__(plan.encoder(grouping=combiner.grouping))
        self._combiner = combiner
        self._plan = plan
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

    def finish(self, blocks: Iterable[Block]) -> Iterable[Block]:
        totals = self._apply(blocks, is_last=True)
        if self._plan.ranking is None:
            # A key's results stay in the order that the combiner gave them.
            return totals if self._plan.method is Method.NEIGHBOURS else glued(totals)
        chunks = as_chunks(totals, self._plan.format, "the combiner's output")
        return Encoded(
            chunks, self._plan.encoder_for(self._plan.ranking), self._resources.budget.block_size
        )

    def _apply(self, blocks: Iterable[Block], is_last: bool) -> Iterator[Block]:
        stats = self._resources.stats
        given = _counted(blocks, COMBINE_INPUT_RECORDS, stats)
        results = self._combiner.apply(given, self.encoder, self._resources, is_last)
        return _counted(results, COMBINE_OUTPUT_RECORDS, stats)
