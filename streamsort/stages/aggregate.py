"""Gives one row for each key, in the order of the keys: its columns, and then its aggregates.

Rows are combined in the map buffers, and whatever those leave only after the merge.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from streamsort import _core
from streamsort._core import Aggregation, Block, Reading
from streamsort.columns.column import Call, Column, Condition
from streamsort.columns.statistics import Watch
from streamsort.columns.verdicts import require_one_kind
from streamsort.engine.folding import Folding
from streamsort.engine.resources import Resources
from streamsort.sources.packed import PackedRows
from streamsort.sources.results import Results
from streamsort.sources.rows import Request, Rows, Stage


class Aggregate(Stage):
    def __init__(
        self,
        input: Rows,
        keys: Sequence[Column],
        calls: Sequence[Call],
        is_ranked: bool,
        is_in_parts: bool = False,
    ) -> None:
        """`is_ranked` says that the results will be ordered by the first aggregate."""
        super().__init__(input)
        schema = input.schema
        ordered = {call.column for call in calls if call.aggregate.needs_order}
        arguments = {
            typed: schema.with_markers_settled(
                schema.resolved(schema.for_order(typed) if typed in ordered else typed)
            )
            for call in calls
            if (typed := call.column)
        }
        self._keys = tuple(map(schema.resolved, keys))
        self.columns = (*self._keys, *arguments.values())
        self._calls = [
            call.replace(column=call.column and arguments[call.column]) for call in calls
        ]
        index_of: dict[Column | None, int] = {
            typed: index for index, typed in enumerate(arguments, len(keys))
        }
        self._indexes = [index_of.get(call.column) for call in calls]  # among the columns
        self._is_in_parts = is_in_parts
        self.watches = tuple(self._watches(is_ranked))
        self.schema = Results(schema, keys, self._keys, self._calls)

    def frames(self, request: Request, resources: Resources) -> Iterable[Block]:
        results = PackedRows(self.schema, self.folding(request, resources).batches())
        # The values were judged as they were read, where a message could name their rows.
        on_conditions = tuple(
            each for each in request.watches if isinstance(each.subject, Condition)
        )
        in_utf8 = request.in_utf8 if self._is_in_parts else ()
        return results.frames(request.replace(in_utf8=in_utf8, watches=on_conditions), resources)

    def folding(self, request: Request, resources: Resources) -> Folding:
        """Reads all the rows."""
        aggregation = self._aggregation()
        picked = (call.column for call in self._calls if call.column and call.aggregate.picks)
        groups = Request(
            self.columns[len(self._keys) :],
            aggregation=aggregation,
            keys=self._keys,
            in_utf8=(*self._keys, *picked) if request.in_utf8 else (),
        )
        frames = super().frames(groups, resources)
        folding = Folding(frames, aggregation, self.room_in(resources, request))
        self.check()
        return folding

    def _watches(self, is_ranked: bool) -> Iterator[Watch]:
        for index, call in enumerate(self._calls):
            if (column := call.column) and column.reading is Reading.ANY:
                is_rank = is_ranked and index == 0 and call.aggregate.picks
                if call.aggregate.needs_order or is_rank:
                    yield from self.input.schema.watches_on_order(column)
                if call.aggregate.needs_order:
                    yield Watch(column, partial(require_one_kind, column))

    def _aggregation(self) -> Aggregation:
        calls = [
            _core.Call(call.aggregate, index, call.percent.encode())
            for call, index in zip(self._calls, self._indexes, strict=True)
        ]
        native_columns = list(map(self.input.schema.notation.native, self.columns))
        return Aggregation(native_columns, len(self._keys), calls, self._is_in_parts)
