"""The most that Hadoop may do with a combiner: uneven slices, its own output, and some left out.

Of each key's values, the first two are combined, and the result again with the third. The fourth
is left alone, and the rest are combined by themselves. So three values are enough to show a
fault. The slices wait in files, and no key's values are held in memory.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, groupby, repeat
from pathlib import Path

from streamsort.base.errors import quoted, reporting
from streamsort.engine.chunks import Chunk, converted, pairs_of
from streamsort.runner.pairs import PAIRS, read_file


def combine_in_slices(
    chunks: Iterable[Chunk], combine: Callable[[Iterable[Chunk]], Iterator[Chunk]], folder: Path
) -> Iterator[Chunk]:
    first_two, third, fourth, rest = [folder / f"slice-{number}" for number in range(4)]
    _deal(chunks, [first_two, first_two, third, fourth], rest)
    combined_twice = combine(chain(combine(_read(first_two)), _read(third)))
    yield from converted(combined_twice, PAIRS)
    yield from _read(fourth)
    yield from converted(combine(_read(rest)), PAIRS)


def _deal(chunks: Iterable[Chunk], places: list[Path], rest: Path) -> None:
    """Write the nth record of each key to the nth of `places`, and any more to `rest`."""
    join = PAIRS.native().join
    with reporting(f"write in {quoted(str(rest.parent))}"), ExitStack() as stack:
        files = {path: stack.enter_context(path.open("wb")) for path in {*places, rest}}
        for _, records in groupby(pairs_of(chunks), _first_field):
            for record, path in zip(records, chain(places, repeat(rest)), strict=False):
                files[path].write(join([record]))


def _first_field(record: tuple[bytes, bytes]) -> bytes:
    """Under a secondary sort, a combiner groups by this alone."""
    key, _ = record
    return key.partition(b"\t")[0]


def _read(path: Path) -> Iterator[Chunk]:
    return read_file(path, "the map output")
