"""Takes inputs that are said to be in order already."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from threading import Event

from streamsort._core import Block
from streamsort.engine.chunks import as_chunks
from streamsort.engine.combining import shrinking_for
from streamsort.engine.encoding import Encoded
from streamsort.engine.presorted import Source, merge_presorted, require_sorted
from streamsort.engine.resources import Resources
from streamsort.sources.records import Records
from streamsort.sources.rows import Request, Rows, Scanned, Stage
from streamsort.stages.sort import Ordered

TYPE_CHECKING = False
if TYPE_CHECKING:
    from streamsort.columns.column import Column


class Merge(Ordered):
    """An input that is out of order is an error."""

    def frames(self, request: Request, resources: Resources) -> Iterable[Block]:
        scanned = self.keyed(request, resources)
        assert isinstance(scanned, Scanned)
        inputs, encoder = scanned.inputs, scanned.encoder
        return merge_presorted(inputs, encoder, scanned.key_fields, resources, on_descent=None)


class MergeAsGnu(Ordered):
    """This never sorts or fails: a record that is out of order stays after its neighbour."""

    input: Records

    def frames(self, request: Request, resources: Resources) -> Iterable[Block]:
        scanned, descended = self.input.frames(request, resources), Event()
        encoder, size = scanned.encoder, resources.budget.block_size
        merged = merge_presorted(
            scanned.inputs, encoder, scanned.key_fields, resources, descended.set
        )

        def unglued() -> Iterator[Block]:
            """Records that descended must come apart again, to be compared with neighbours."""
            for block in merged:
                chunks = as_chunks([block], self.input.keying.format, "the merge")
                yield from Encoded(chunks, encoder, size) if descended.is_set() else [block]

        return shrinking_for(is_unique=True).in_merge(unglued()) if self.is_unique else merged


class RequireOrder(Stage):
    """Checks each input as it passes, for a later stage that sorts all the same.

    So the same row is blamed whatever the buffer's size, and before any result is written.
    """

    def __init__(self, input: Rows, keys: Sequence[Column] = ()) -> None:
        super().__init__(input)
        self._keys = tuple(self.schema.resolved(key) for key in keys)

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

    def frames(self, request: Request, resources: Resources) -> Iterable[Block]:
        scanned, budget = self.keyed(Request(keeps_comments=False), resources), resources.budget
        assert isinstance(scanned, Scanned)
        # With no key to make, reading is all the work.
        threads = budget.checking_threads(scanned.key_fields) if scanned.key_fields else 0
        for each in scanned.inputs:
            size = budget.encoded_size
            for _ in require_sorted(each.chunks, scanned.encoder, size, self.is_unique, threads):
                pass
        return ()
