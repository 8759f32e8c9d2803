"""Sorts the rows that the other stages have left once more: into groups, by arrival, or both."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from streamsort._core import Block, Tag
from streamsort.columns.column import Column
from streamsort.engine.combining import Shrinking
from streamsort.engine.encoding import Batched
from streamsort.engine.resources import Resources
from streamsort.engine.sorting import sort
from streamsort.sources.rows import Request, Rows, Stage


class Reorder(Stage):
    def __init__(self, input: Rows, groups: Sequence[Column], by_arrival: bool) -> None:
        """Unless it is by arrival, a group's rows stay in the order in which they come."""
        super().__init__(input)
        self._groups = tuple(self.schema.resolved(self.schema.as_made(each)) for each in groups)
        self.titles = self.schema.titles(self._groups)
        self.tag = Tag(len(groups), by_arrival)

    def frames(self, request: Request, resources: Resources) -> Iterable[Block]:
        tagged = super().frames(request.replace(tag=self.tag, tagged=self._groups), resources)
        batches = Batched.of(tagged).batches()
        keyed = Batched(map(self.tag.as_keys, blocks) for blocks in batches)
        merged = sort(keyed, self.room_in(resources, request), Shrinking())
        self.check()
        return merged
