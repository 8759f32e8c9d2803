"""Key/value records as a source. Their format cuts them, so a request need not name any key."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial

from streamsort._core import Encoder
from streamsort.engine.keying import Keying
from streamsort.engine.presorted import Source
from streamsort.engine.ranking import require_groups
from streamsort.engine.resources import Resources
from streamsort.records.combiners import COMBINERS
from streamsort.sources.rows import Request, Rows, Scanned


class Records(Rows):
    def __init__(self, keying: Keying, inputs: Callable[[int], Iterable[Source]]) -> None:
        """`inputs` is given a size for their chunks."""
        self.keying = keying
        self._inputs = inputs

    def frames(self, request: Request, resources: Resources) -> Scanned:
        keying, budget = self.keying, resources.budget
        combining, ranking = request.combining, request.ranking
        if combining:
            encoder, aggregate = combining.encoder, combining.aggregate
        elif ranking:
            encoder = keying.encoder_for(ranking)
            aggregate = COMBINERS["sum"] if ranking.is_by_value else None
        else:
            encoder, aggregate = keying.encoder(), None

        def checker(_keys: object) -> Encoder:
            # Where values are numbers, blank lines are skipped, so a check must skip them too.
            return keying.encoder(keying.order.by_key_alone(), aggregate=aggregate)

        has_totals = bool(combining and aggregate)
        grouped = partial(
            require_groups, format=keying.format, ranking=ranking, has_totals=has_totals
        )
        inputs, key_fields = self._inputs(budget.chunk_size), keying.key_field_count
        return Scanned(inputs, encoder, budget.encoded_size, key_fields, checker, grouped)
