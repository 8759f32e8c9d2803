"""Orders rows by their keys, and keeps only some of them if asked to."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial

from streamsort._core import Block, Reading
from streamsort.columns.column import Column
from streamsort.columns.statistics import Watch
from streamsort.columns.verdicts import require_order
from streamsort.engine.combining import FirstOfKey, Shrinking
from streamsort.engine.ranking import Ranker, shares_for_ranking
from streamsort.engine.resources import Resources
from streamsort.engine.sorting import sort
from streamsort.sources.rows import Request, Rows, Stage


class Ordered(Stage):
    """A stage that needs the order of some keys, which must then be one that does not mislead."""

    def __init__(self, input: Rows, keys: Sequence[Column]) -> None:
        super().__init__(input)
        self.keys = tuple(map(self.schema.resolved, keys))
        self.watches = tuple(
            Watch(key, partial(require_order, self.schema.notation, key))
            for key in self.keys
            if key.reading is Reading.ANY
        )


class Sort(Ordered):
    def __init__(self, input: Rows, keys: Sequence[Column], is_unique: bool = False) -> None:
        """Rows that tie stay in their order. With `is_unique`, only the first is kept."""
        super().__init__(input, keys)
        self.holds_buffers = True
        self._is_unique = is_unique

    def frames(self, request: Request, resources: Resources) -> Iterable[Block]:
        keyed = super().frames(
            request.replace(keys=self.keys, is_unique=self._is_unique), resources
        )
        shrinking = FirstOfKey() if self._is_unique else Shrinking()
        merged = sort(keyed, resources, shrinking)
        self.check()
        return shrinking.in_merge(merged)


class Limit(Ordered):
    """The first `limit` rows in the order of the keys, for each value of the first `per` keys."""

    def __init__(
        self, input: Rows, keys: Sequence[Column], limit: int, per: int, is_unique: bool = False
    ) -> None:
        super().__init__(input, keys)
        self.holds_buffers = True
        self._limit = limit
        self._per = per
        self._is_unique = is_unique

    def frames(self, request: Request, resources: Resources) -> Iterable[Block]:
        below, own = shares_for_ranking(resources, self.input.holds_buffers)
        request = request.replace(keys=self.keys, group_size=self._per, is_unique=self._is_unique)
        ranked = Ranker(self._limit, self._is_unique, own).rank(super().frames(request, below))
        self.check()
        return ranked
