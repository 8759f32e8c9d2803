"""The most that Hadoop may do with a combiner: uneven slices, its own output, and some left out."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path

from streamsort.base.errors import quoted, reporting
from streamsort.pipeline.chunks import Chunk, converted, pairs_of, read_chunks
from streamsort.runner.task import PAIRS
from streamsort.system.reading import open_input


def combine_in_slices(
    chunks: Iterable[Chunk], combine: Callable[[Iterable[Chunk]], Iterator[Chunk]], folder: Path
) -> Iterator[Chunk]:
    """Of each key's values: two are combined, and the result again with a third; the fourth is
    left alone; the rest are combined by themselves. Three values are enough to show a fault."""
    pair, third, alone, rest = [folder / f"slice-{number}" for number in range(4)]
    join = PAIRS.native().join
    with (
        reporting(f"write in {quoted(str(folder))}"),
        pair.open("wb") as first_file,
        third.open("wb") as third_file,
        alone.open("wb") as alone_file,
        rest.open("wb") as rest_file,
    ):
        files = [first_file, first_file, third_file, alone_file]
        # Under a secondary sort, a combiner groups by the first field alone.
        for _, records in groupby(pairs_of(chunks), lambda record: record[0].partition(b"\t")[0]):
            for place, record in enumerate(records):
                (files[place] if place < len(files) else rest_file).write(join([record]))
    yield from converted(combine(chain(combine(_read(pair)), _read(third))), PAIRS)
    yield from _read(alone)
    yield from converted(combine(_read(rest)), PAIRS)


def _read(path: Path) -> Iterator[Chunk]:
    with open_input(str(path)) as read_into:
        yield from read_chunks(read_into, PAIRS, "the map output", 1 << 18)
