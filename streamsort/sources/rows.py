"""The one interface of the pipeline: rows, which a source gives and each stage takes and gives.

Nothing is read until a sink asks for frames. Its request then travels down through the stages, and
each adds what it needs: a filter its conditions, a sort its keys. So the source can read, test, key
and write a row in one call of the core's, and the blocks travel back up.

A key/value record is a row too. It has no schema, and its source knows its key without being told.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property

from streamsort._core import Aggregation, Block, JoinSide, RowWriter, Tag
from streamsort.base.frozen import Frozen
from streamsort.engine.chunks import Chunk
from streamsort.engine.combining import Combining
from streamsort.engine.delivery import Sorted
from streamsort.engine.encoding import AnyEncoder, Encoded
from streamsort.engine.keying import Ranking
from streamsort.engine.presorted import Source
from streamsort.engine.resources import Resources

TYPE_CHECKING = False
if TYPE_CHECKING:
    from streamsort.columns.column import Column, Condition
    from streamsort.columns.statistics import Watch
    from streamsort.sources.schema import Schema


class Request(Frozen):
    """The frames that are wanted: one for each row that meets the conditions."""

    def __init__(
        self,
        columns: tuple[Column, ...] = (),
        writer: RowWriter | None = None,
        aggregation: Aggregation | None = None,
        combining: Combining | None = None,
        side: JoinSide | None = None,
        keys: tuple[Column, ...] = (),
        tag: Tag | None = None,
        tagged: tuple[Column, ...] = (),
        ranking: Ranking | None = None,
        is_unique: bool = False,
        conditions: tuple[Condition, ...] = (),
        watches: tuple[Watch, ...] = (),
        in_utf8: tuple[Column, ...] = (),
        is_all_utf8: bool = False,
        keeps_comments: bool = True,
    ) -> None:
        # A frame holds the columns as the writer, the aggregation or the join's side makes them.
        # With none of those, it holds the row as it came.
        self.columns = columns
        self.writer = writer
        self.aggregation = aggregation
        self.combining = combining  # is to records what an aggregation is to a table
        self.side = side
        self.keys = keys
        self.tag = tag  # for a second sort, by the tagged columns
        self.tagged = tagged
        self.ranking = ranking  # so a key starts with its group
        self.is_unique = is_unique  # so that no two spellings of a value tie
        self.conditions = conditions
        self.watches = watches
        self.in_utf8 = in_utf8  # a row is bad if one of these holds other text
        self.is_all_utf8 = is_all_utf8  # or if any part of it does
        self.keeps_comments = keeps_comments

    @property
    def keeps_bytes(self) -> bool:
        return self.side.carries_row if self.side else not (self.writer or self.aggregation)

    @property
    def will_be_sorted(self) -> bool:
        return bool(self.keys or self.ranking or self.aggregation or self.tag)

    @property
    def share_for_its_source(self) -> float:
        """Of the budget. One sort is still merging while the next fills, and ranks need little."""
        return 7 / 8 if self.ranking else 1 / 2 if self.will_be_sorted else 1


class Rows:
    schema: Schema
    share_held = 0.0  # of the budget while its blocks are drawn, once `frames` has been called

    def frames(self, request: Request, resources: Resources) -> Iterable[Block]:
        """It is called once."""
        raise NotImplementedError

    def output(self, request: Request, resources: Resources) -> Sorted:
        """In place of `frames`, if they are only to be written."""
        return self.frames(request, resources)

    def check(self) -> None:
        """Once all frames are drawn, fail if the whole input shows that they would mislead."""


class Stage(Rows):
    """This one passes its input on. A subclass adds to the request, or works on the blocks."""

    def __init__(self, input: Rows) -> None:
        self.input = input
        self.watches: tuple[Watch, ...] = ()

    @cached_property
    def schema(self) -> Schema:  # type: ignore[override]
        return self.input.schema

    @cached_property
    def share_held(self) -> float:  # type: ignore[override]
        return self.input.share_held

    def room_in(self, resources: Resources, request: Request) -> Resources:
        """For a sort of its input's frames, whose output is to answer the request."""
        self.share_held = min(1 - self.input.share_held, request.share_for_its_source)
        return resources.share(self.share_held)

    def frames(self, request: Request, resources: Resources) -> Iterable[Block]:
        return self.input.frames(request.replace(watches=request.watches + self.watches), resources)

    def check(self) -> None:
        self.input.check()
        for watch in self.watches:
            watch.check()


class Scanned(Encoded):
    """A source's frames, of one input after another. A merge takes the inputs apart instead."""

    def __init__(
        self,
        inputs: Iterable[Source],
        encoder: AnyEncoder,
        block_size: int,
        key_fields: int,
        checker: Callable[[tuple[Column, ...]], AnyEncoder],
        inspected: Callable[[Iterable[Chunk]], Iterable[Chunk]] = iter,
    ) -> None:
        """`checker` gives an encoder for a first look at the order of some keys, with no trace."""
        self.inputs = inputs
        self.encoder = encoder
        self.key_fields = key_fields
        self.checker = checker
        self._inspected = inspected
        self._block_size = block_size
        super().__init__(self._chunks_of(inputs), encoder, block_size)

    def over(self, inputs: Iterable[Source]) -> Encoded:
        return Encoded(self._chunks_of(inputs), self.encoder, self._block_size)

    def _chunks_of(self, inputs: Iterable[Source]) -> Iterable[Chunk]:
        return self._inspected(chunk for each in inputs for chunk in each.chunks)
