"""The stages of a shuffle, stacked as a plan asks.

chunks -> encode -> [cutoff] -> sort -> [stage] -> spill -> merge -> [combine] -> [rank]
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain

from streamsort._core import (
    BadRecord,
    Block,
    Cutoff,
    Encoder,
    FirstOfEach,
    Fold,
    GroupBy,
    Grouping,
    LastResort,
    Operation,
    Partitioner,
    Rank,
)
from streamsort.base.errors import RecordError, quoted
from streamsort.base.hints import TYPE_CHECKING, NamedTuple
from streamsort.pipeline.budget import Budget
from streamsort.pipeline.chunks import Chunk, as_chunks, encode, encode_all
from streamsort.pipeline.collect import Collector
from streamsort.pipeline.disorder import glued, require_sorted
from streamsort.pipeline.merge import Stage, merge_runs, unchanged
from streamsort.pipeline.spills import SpillStore
from streamsort.pipeline.stats import Stats
from streamsort.records.formats import RecordFormat
from streamsort.records.order import Order
from streamsort.records.sorters import SorterBase

if TYPE_CHECKING:
    from streamsort.pipeline.combiners import UserCombiner

OPERATIONS = {operation.name.lower(): operation for operation in Operation}


class Ranking(NamedTuple):
    limit: int
    rank: Rank = Rank.NONE
    grouping: Grouping = Grouping(GroupBy.NOTHING)


class Plan(NamedTuple):
    """Everything that bears on the output's bytes."""

    format: RecordFormat
    order: Order
    partitioner: Partitioner | None = None
    unique: bool = False
    combiner: Operation | UserCombiner | None = None
    partial: bool = False
    ranking: Ranking | None = None

    def encoder(
        self,
        order: Order | None = None,
        grouping: Grouping | None = None,
        rank: Rank = Rank.NONE,
        operation: Operation | None = None,
    ) -> Encoder:
        compiled = (order or self.order).native(self.format)
        return Encoder(self.format.native(), compiled, self.partitioner, grouping, rank, operation)


class _PresortedInput(NamedTuple):
    open_blocks: Callable[[], Iterator[Block]]
    largest_block: int

    def blocks(self, consume: bool) -> Iterator[Block]:
        return self.open_blocks()


class Shuffle:
    def __init__(
        self, plan: Plan, budget: Budget, sorter: type[SorterBase], store: SpillStore, stats: Stats
    ) -> None:
        self._plan, self._sorter, self._store, self._stats = plan, sorter, store, stats
        # Totals are ranked while their merge still runs, so the two share the budget.
        both = plan.combiner is not None and plan.ranking
        self._budget = budget.share(7 / 8) if both else budget
        self._ranking_budget = budget.share(1 / 8) if both else budget

        self._operation = plan.combiner if isinstance(plan.combiner, Operation) else None
        self._stage: Stage = unchanged
        if isinstance(plan.combiner, Operation):
            self._encoder = plan.encoder(plan.order.by_key_alone(), operation=plan.combiner)
            self._stage = self._fold
        elif plan.combiner:
            self._encoder = plan.encoder(grouping=Grouping(GroupBy.WHOLE_KEY))
            if plan.combiner.repeatable:
                self._stage = self._run_user_combiner
        else:
            self._encoder = plan.encoder()
            if plan.unique:
                self._stage = _first_of_each(1, by_group=False)

    def sort(self, chunks: Iterable[Chunk]) -> Iterable[Block]:
        if self._plan.ranking and self._plan.combiner is None:
            return self._rank(self._for_ranking(chunks))
        size = self._budget.chunk_size * 3 // 2
        batches = (encode(chunk, self._encoder, size) for chunk in chunks)
        return self._finish(
            self._collector(self._budget, self._stage, self._operation).sort(batches)
        )

    def merge(self, inputs: Sequence[Iterable[Chunk]]) -> Iterable[Block]:
        """As GNU's -m, this never re-sorts; but totals and ranks need order, so they check it."""
        plan, size = self._plan, self._budget.block_size
        if plan.combiner is not None or plan.ranking:
            # Where values are numbers, blank lines are skipped, so the check must skip them too.
            by_value = plan.combiner is None and plan.ranking and plan.ranking.rank is not Rank.NONE
            operation = Operation.SUM if by_value else self._operation
            by_key = plan.encoder(plan.order.by_key_alone(), operation=operation)
            inputs = [require_sorted(chunks, by_key, size) for chunks in inputs]
            if plan.combiner is None:
                return self.sort(chain.from_iterable(inputs))

        def presorted(chunks: Iterable[Chunk]) -> _PresortedInput:
            def blocks() -> Iterator[Block]:
                return glued(encode_all(chunks, self._encoder, size))

            return _PresortedInput(blocks, size + self._budget.chunk_size)

        stage = unchanged if plan.unique else self._stage
        runs = [presorted(chunks) for chunks in inputs]
        merged = merge_runs(runs, self._budget, self._store, self._stats, stage)
        if plan.unique:  # glued records must come apart, to be compared with their neighbours
            apart = as_chunks(merged, plan.format, "the merge")
            return self._stage(encode_all(apart, self._encoder, size))
        return self._finish(merged)

    def combine_neighbours(self, chunks: Iterable[Chunk]) -> Iterable[Block]:
        """Combine without sorting, so that the input's order is kept."""
        blocks = encode_all(chunks, self._encoder, self._budget.block_size)
        if self._operation is not None:
            return self._finish(blocks)
        return self._run_user_combiner(blocks, in_order=False)

    def _collector(
        self, budget: Budget, stage: Stage, operation: Operation | None = None
    ) -> Collector:
        return Collector(budget, self._sorter, self._store, self._stats, stage, operation)

    def _finish(self, blocks: Iterable[Block]) -> Iterable[Block]:
        plan = self._plan
        if plan.combiner is None:
            return self._stage(blocks)
        if self._operation is not None:
            keyless = plan.encoder(Order(last_resort=LastResort.NONE))
            totals = self._fold(blocks, self._ranking_encoder() if plan.ranking else keyless)
        else:
            totals = self._run_user_combiner(blocks)
            if plan.ranking:
                totals = self._for_ranking(as_chunks(totals, plan.format, "the combiner's output"))
        return self._rank(totals) if plan.ranking else totals

    def _fold(self, blocks: Iterable[Block], results: Encoder | None = None) -> Iterator[Block]:
        assert self._operation is not None
        fold = Fold(self._operation, results, self._plan.partial, self._budget.block_size)

        def folded() -> Iterator[Block]:
            for block in blocks:
                yield from fold.feed(block)
            yield from fold.finish()

        try:
            for block in folded():
                self._stats.add("combine output records", block.records if results else 0)
                yield block
        except BadRecord as error:
            message, _, key, _ = error.args
            name = self._operation.name.lower()
            raise RecordError(f"the {name} for the key {quoted(key)} {message}") from None
        if results:
            self._stats.add("combine input records", self._stats.counts["records in"])

    def _run_user_combiner(self, blocks: Iterable[Block], in_order: bool = True) -> Iterator[Block]:
        combiner, size = self._plan.combiner, self._budget.block_size
        assert combiner is not None
        assert not isinstance(combiner, Operation)
        results = combiner.apply(
            self._counted(blocks, "combine input records"), self._encoder, size, self._store
        )
        results = self._counted(results, "combine output records")
        # A key's results stay in the order that the combiner gave them.
        return glued(results) if in_order else results

    def _counted(self, blocks: Iterable[Block], counter: str) -> Iterator[Block]:
        for block in blocks:
            self._stats.add(counter, block.records)
            yield block

    def _ranking_encoder(self) -> Encoder:
        assert self._plan.ranking
        return self._plan.encoder(None, self._plan.ranking.grouping, self._plan.ranking.rank)

    def _for_ranking(self, chunks: Iterable[Chunk]) -> Iterator[Block]:
        return encode_all(chunks, self._ranking_encoder(), self._ranking_budget.chunk_size)

    def _rank(self, blocks: Iterable[Block]) -> Iterable[Block]:
        assert self._plan.ranking
        limit, budget = self._plan.ranking.limit, self._ranking_budget
        first = _first_of_each(limit, by_group=True)
        distinct = _first_of_each(1, by_group=False) if self._plan.unique else unchanged
        if not self._plan.unique:  # the heaps would count a repeated key twice
            blocks = map(Cutoff(limit, budget.memory // 4).filter, blocks)
            budget = budget.share(3 / 4)

        def stage(ranked: Iterable[Block]) -> Iterable[Block]:
            return first(distinct(ranked))

        return stage(self._collector(budget, stage).sort([block] for block in blocks))


def _first_of_each(limit: int, by_group: bool) -> Stage:
    return lambda blocks: map(FirstOfEach(limit, by_group).filter, blocks)
