"""How key/value records get their sort keys, which is the job of columns in a table."""

from __future__ import annotations

from streamsort._core import Aggregate, Encoder, GroupBy, Grouping, LastResort, Partitioner, Rank
from streamsort.base.frozen import Frozen
from streamsort.records.formats import RecordFormat
from streamsort.records.order import Order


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


class Keying(Frozen):
    def __init__(
        self,
        format: RecordFormat,
        order: Order,
        partitioner: Partitioner | None = None,
        skips_empty_rows: bool = False,
    ) -> None:
        self.format = format
        self.order = order
        self.partitioner = partitioner
        self.skips_empty_rows = skips_empty_rows  # those that hold nothing but separators

    @property
    def key_field_count(self) -> int:
        return len(self.order.fields)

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
