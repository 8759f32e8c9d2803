"""The combine stage: what becomes of the records that share a key.

It runs for certain at the end. Wherever that cannot change the result, it also runs before spills
and in merge passes, so that less goes to disk.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from streamsort._core import BadRecord, Block, Encoder, FirstOfEach, Fold, LastResort, Operation
from streamsort.base.errors import PluginError, RecordError, StreamsortError
from streamsort.pipeline.chunks import as_chunks
from streamsort.pipeline.encoding import Encoded, shown_in
from streamsort.pipeline.plan import Method, Plan, UserCombiner
from streamsort.pipeline.presorted import glued
from streamsort.pipeline.resources import Resources
from streamsort.pipeline.stats import (
    COMBINE_INPUT_RECORDS,
    COMBINE_OUTPUT_RECORDS,
    RECORDS_IN,
    Name,
)
from streamsort.records.order import Order


class SpillAsItIs(Exception):
    """This run cannot be combined now, so its records must wait for the end."""


class Combining:
    """Keeps every record. `encoder` makes the blocks that its methods take."""

    # If there is one, the map buffers combine repeated keys as they arrive.
    operation: Operation | None = None

    def __init__(self, encoder: Encoder) -> None:
        self.encoder = encoder

    def in_merge(self, blocks: Iterable[Block]) -> Iterable[Block]:
        return blocks

    def before_spill(self, blocks: Iterable[Block]) -> Iterable[Block]:
        return self.in_merge(blocks)

    def finish(self, blocks: Iterable[Block], results: Encoder | None = None) -> Iterable[Block]:
        """The final records. If they are to be ranked, `results` encodes them for that."""
        return self.in_merge(blocks)


def combining_for(plan: Plan, resources: Resources) -> Combining:
    if isinstance(plan.combiner, UserCombiner):
        return _ByUser(plan.combiner, plan, resources)
    if plan.combiner is not None:
        return _BuiltIn(plan.combiner, plan, resources)
    return _FirstOfKey(plan.encoder()) if plan.unique else Combining(plan.encoder())


class _FirstOfKey(Combining):
    def in_merge(self, blocks: Iterable[Block]) -> Iterable[Block]:
        return map(FirstOfEach(1, by_group=False).filter, blocks)


class _BuiltIn(Combining):
    """Records travel as tallies, which become records again only at the end."""

    operation: Operation

    def __init__(self, operation: Operation, plan: Plan, resources: Resources) -> None:
        super().__init__(plan.encoder(plan.order.by_key_alone(), operation=operation))
        self.operation = operation
        self._plan = plan
        self._resources = resources

    def in_merge(self, blocks: Iterable[Block]) -> Iterable[Block]:
        return self._fold(blocks, None)

    def finish(self, blocks: Iterable[Block], results: Encoder | None = None) -> Iterator[Block]:
        stats = self._resources.stats
        keyless = self._plan.encoder(Order(last_resort=LastResort.NONE))
        for block in self._fold(blocks, results or keyless):
            stats.add(COMBINE_OUTPUT_RECORDS, block.records)
            yield block
        stats.add(COMBINE_INPUT_RECORDS, stats.counts[RECORDS_IN])

    def _fold(self, blocks: Iterable[Block], results: Encoder | None) -> Iterator[Block]:
        fold = Fold(self.operation, results, self._plan.partial, self._resources.budget.block_size)
        try:
            for block in blocks:
                yield from fold.feed(block)
            yield from fold.finish()
        except BadRecord as error:
            yield from fold.salvage()
            message, _, key, _ = error.args
            name, shown_key = self.operation.name, shown_in(self._plan.format, key)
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

    def finish(self, blocks: Iterable[Block], results: Encoder | None = None) -> Iterable[Block]:
        totals = self._apply(blocks, is_last=True)
        if results is None:
            # A key's results stay in the order that the combiner gave them.
            return totals if self._plan.method is Method.NEIGHBOURS else glued(totals)
        chunks = as_chunks(totals, self._plan.format, "the combiner's output")
        return Encoded(chunks, results, self._resources.budget.block_size)

    def _apply(self, blocks: Iterable[Block], is_last: bool) -> Iterator[Block]:
        given = self._counted(blocks, COMBINE_INPUT_RECORDS)
        results = self._combiner.apply(given, self.encoder, self._resources, is_last)
        return self._counted(results, COMBINE_OUTPUT_RECORDS)

    def _counted(self, blocks: Iterable[Block], counter: Name) -> Iterator[Block]:
        for block in blocks:
            self._resources.stats.add(counter, block.records)
            yield block
