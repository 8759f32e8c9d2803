"""The plain shuffle of key/value records, as a job's task does it: encode, sort, and combine."""

from __future__ import annotations

from collections.abc import Iterable

from streamsort._core import Block
from streamsort.engine.chunks import Chunk
from streamsort.engine.combining import Shrinking, UserCombiner, combining_for
from streamsort.engine.encoding import Encoded
from streamsort.engine.keying import Keying
from streamsort.engine.resources import Resources
from streamsort.engine.sorting import sort


def shuffle(
    chunks: Iterable[Chunk],
    keying: Keying,
    resources: Resources,
    combiner: UserCombiner | None = None,
) -> Iterable[Block]:
    size = resources.budget.encoded_size
    if combiner is None:
        return sort(Encoded(chunks, keying.encoder(), size), resources, Shrinking())
    combining = combining_for(combiner, keying, resources)
    encoded = Encoded(chunks, combining.encoder, size)
    return combining.finish(sort(encoded, combining.for_the_sort, combining))
