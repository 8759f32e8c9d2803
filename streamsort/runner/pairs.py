"""The engine's own format for a job's records, and reading and sorting them outside its shuffle."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

from streamsort.base.sizes import KIB, MIB
from streamsort.engine.budget import Budget
from streamsort.engine.chunks import Chunk, as_chunks, from_pairs, pairs_of, read_chunks
from streamsort.engine.keying import Keying
from streamsort.engine.resources import Resources
from streamsort.engine.shuffle import shuffle
from streamsort.engine.spills import SpillStore
from streamsort.engine.stats import Stats
from streamsort.records.formats import RecordFormat
from streamsort.records.order import Order
from streamsort.records.sorters import find_sorter
from streamsort.system.reading import open_input

# Keys and values cross the shuffle as bytes, since no separator is safe for all of them.
PAIRS = RecordFormat("rawbytes")

_CHUNK_SIZE = 256 * KIB
_SORT_MEMORY = 32 * MIB


def read_file(path: Path, source: str, format: RecordFormat = PAIRS) -> Iterator[Chunk]:
    """`source` is what an error calls the file."""
    with open_input(str(path)) as read_into:
        yield from read_chunks(read_into, format, source, _CHUNK_SIZE)


def sorted_pairs(pairs: Iterable[tuple[bytes, bytes]]) -> Iterator[tuple[bytes, bytes]]:
    """By key, in fixed memory."""
    stats = Stats()
    with closing(SpillStore(stats)) as store:
        chunks = from_pairs(pairs, PAIRS, "the records")
        resources = Resources(Budget(_SORT_MEMORY), find_sorter("radix"), store, stats)
        blocks = shuffle(chunks, Keying(PAIRS, Order()), resources)
        yield from pairs_of(as_chunks(blocks, PAIRS, "the records"))
