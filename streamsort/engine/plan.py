"""What a shuffle is to do: everything that bears on its output, and nothing else.

The filter, the library and both job commands each turn what the user gave them into a Plan.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from enum import Enum

from streamsort._core import (
    Aggregate,
    Block,
    Encoder,
    GroupBy,
    Grouping,
    LastResort,
    Partitioner,
    Rank,
)
from streamsort.engine.resources import Resources
from streamsort.records.combiners import COMBINERS
from streamsort.records.formats import RecordFormat
from streamsort.records.order import Order


class Method(Enum):
    """How records with equal keys are brought together."""

    SORT = "sort"
    MERGE = "merge"  # each input is in order already
    NEIGHBOURS = "neighbours"  # they are not: the input keeps its order
    CHECK = "check"  # they must be together already, and in order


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


class Ranking:
    """Keep `limit` records of each group: by value or, with no rank, the first in order."""

    def __init__(self, limit: int, rank: Rank, group_by: GroupBy, fields: int = 0) -> None:
        self.limit = limit
        self.rank = rank
        self.group_by = group_by
        self.fields = fields

    @property
    def is_by_value(self) -> bool:
        return self.rank is not Rank.NONE


class Plan:
    def __init__(
        self,
        format: RecordFormat,
        order: Order,
        partitioner: Partitioner | None = None,
        *,
        method: Method = Method.SORT,
        unique: bool = False,
        combiner: Aggregate | UserCombiner | None = None,
        partial: bool = False,
        ranking: Ranking | None = None,
        skips_empty_rows: bool = False,
    ) -> None:
        self.format = format
        self.order = order
        self.partitioner = partitioner
        self.method = method
        self.unique = unique
        self.combiner = combiner
        self.partial = partial  # the combiner's results must be fit to combine again
        self.ranking = ranking
        self.skips_empty_rows = skips_empty_rows  # those that hold nothing but separators

    @property
    def key_field_count(self) -> int:
        return len(self.order.fields)

    @property
    def merges_as_it_reads(self) -> bool:
        """Totals and ranks need more of a merge than that: they check each input, and then sort."""
        return self.method is Method.MERGE and self.combiner is None and self.ranking is None

    @property
    def only_sorts(self) -> bool:
        return self.method is Method.SORT and not (
            self.combiner or self.ranking or self.partitioner
        )

    def checking_encoder(self) -> Encoder:
        """Where values are numbers, blank lines are skipped, so a check must skip them too."""
        aggregate = self.combiner if isinstance(self.combiner, Aggregate) else None
        if self.combiner is None and self.ranking and self.ranking.is_by_value:
            aggregate = COMBINERS["sum"]
        return self.encoder(self.order.by_key_alone(), aggregate=aggregate)

    def encoder_for(self, ranking: Ranking | None) -> Encoder:
        """Of records that are ranked so, or else of records whose order is settled already."""
        if ranking is None:
            return self.encoder(Order(last_resort=LastResort.NONE))
        return self.encoder(grouping=Grouping(ranking.group_by, ranking.fields), rank=ranking.rank)

    def encoder(
        self,
        order: Order | None = None,
        grouping: Grouping | None = None,
        rank: Rank = Rank.NONE,
        aggregate: Aggregate | None = None,
    ) -> Encoder:
        """An encoder of this format and partitioner, and unless told otherwise of this order."""
        compiled = (order or self.order).native(self.format)
        format, partitioner = self.format.native(), self.partitioner
        return Encoder(
            format, compiled, partitioner, grouping, rank, aggregate, self.skips_empty_rows
        )
