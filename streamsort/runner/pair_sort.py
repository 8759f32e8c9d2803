"""Sorting pairs of bytes by their keys in fixed memory, for what looks into a job's records."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import closing

from streamsort.pipeline.budget import Budget
from streamsort.pipeline.chunks import as_chunks, from_pairs, pairs_of
from streamsort.pipeline.plan import Plan
from streamsort.pipeline.presorted import Source
from streamsort.pipeline.resources import Resources
from streamsort.pipeline.shuffle import shuffle
from streamsort.pipeline.spills import SpillStore
from streamsort.pipeline.stats import Stats
from streamsort.records.order import Order
from streamsort.records.sorters import find_sorter
from streamsort.runner.inputs import PAIRS

_MEMORY = 32 << 20


def sorted_pairs(pairs: Iterable[tuple[bytes, bytes]]) -> Iterator[tuple[bytes, bytes]]:
    stats = Stats()
    with closing(SpillStore(stats)) as store:
        source = Source(from_pairs(pairs, PAIRS, "the records"))
        resources = Resources(Budget(_MEMORY), find_sorter("radix"), store, stats)
        blocks = shuffle([source], Plan(PAIRS, Order()), resources)
        yield from pairs_of(as_chunks(blocks, PAIRS, "the records"))
