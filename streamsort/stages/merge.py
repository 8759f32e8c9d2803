"""Takes inputs that are said to be in order already. One that is not is an error."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from streamsort._core import Block
from streamsort.columns.column import Column
from streamsort.engine.presorted import Source, merge_presorted, require_sorted
from streamsort.engine.resources import Resources
from streamsort.sources.rows import Request, Rows, Stage
from streamsort.sources.scan import Scanned
from streamsort.stages.sort import Ordered


class Merge(Ordered):
    def frames(self, request: Request, resources: Resources) -> Iterable[Block]:
        scanned = super().frames(request.replace(keys=self.keys), resources)
        assert isinstance(scanned, Scanned)
        inputs, encoder = scanned.inputs, scanned.encoder
        return merge_presorted(inputs, encoder, len(self.keys), resources, on_descent=None)


class RequireOrder(Stage):
    """Checks each input as it passes, for a later stage that sorts all the same."""

    def __init__(self, input: Rows, keys: Sequence[Column]) -> None:
        super().__init__(input)
        self._keys = tuple(map(self.schema.resolved, keys))

    def frames(self, request: Request, resources: Resources) -> Iterable[Block]:
        scanned, budget = super().frames(request, resources), resources.budget
        assert isinstance(scanned, Scanned)
        checker = scanned.checker(self._keys)
        inputs = (
            Source(require_sorted(each.chunks, checker, budget.block_size))
            for each in scanned.inputs
        )
        return scanned.over(inputs)


class CheckOrder(Ordered):
    """Gives no rows, and raises Disorder at the first that is out of order."""

    def __init__(self, input: Rows, keys: Sequence[Column], is_unique: bool) -> None:
        super().__init__(input, keys)
        self._is_unique = is_unique

    def frames(self, request: Request, resources: Resources) -> Iterable[Block]:
        request = Request(keys=self.keys, is_unique=self._is_unique, keeps_comments=False)
        scanned, size = super().frames(request, resources), resources.budget.encoded_size
        assert isinstance(scanned, Scanned)
        for each in scanned.inputs:
            for _ in require_sorted(each.chunks, scanned.encoder, size, self._is_unique):
                pass
        return ()
