"""Sorting Python's objects, as a program would: `python -m benchmarks.object_sorts TOOL WORK`.

Items come from a generator and are taken one by one. A sample of them is written, to be compared.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from operator import itemgetter
from random import Random
from string import ascii_lowercase
from typing import Any

Key = Callable[[Any], Any] | None

_MEMORY = 100 << 20
_SAMPLE_EVERY = 997


def _words(random: Random, count: int) -> list[str]:
    return ["".join(random.choices(ascii_lowercase, k=random.randint(3, 12))) for _ in range(count)]


def ints(random: Random) -> Iterator[int]:
    bits = random.getrandbits
    return (bits(62) for _ in range(10_000_000))


def rows(random: Random) -> Iterator[tuple[str, int, float]]:
    words, bits, real = _words(random, 1 << 14), random.getrandbits, random.random
    return ((words[bits(14)], bits(30), real()) for _ in range(4_000_000))


def dicts(random: Random) -> Iterator[dict[str, Any]]:
    bits = random.getrandbits
    return ({"id": n, "name": f"user{bits(30)}", "score": bits(10)} for n in range(2_000_000))


WORKS: dict[str, tuple[Callable[[Random], Iterator[Any]], Key]] = {
    "ints": (ints, None),
    "rows": (rows, itemgetter(0, 1)),
    "dicts": (dicts, itemgetter("name")),
}


def by_streamsort(items: Iterable[Any], key: Key) -> Iterable[Any]:
    import streamsort

    return streamsort.sorted(items, key=key, buffer_size=_MEMORY)


def by_spillsort(items: Iterable[Any], key: Key) -> Iterable[Any]:
    from spillsort import Sorter

    sorter: Sorter[Any] = Sorter(key, max_bytes=_MEMORY, threads=2)
    return sorter.sort(items)


TOOLS: dict[str, Callable[[Iterable[Any], Key], Iterable[Any]]] = {
    "streamsort": by_streamsort,
    "spillsort": by_spillsort,
    "sorted": lambda items, key: sorted(items, key=key),
    "no sort": lambda items, key: items,
}

if __name__ == "__main__":
    tool, work = sys.argv[1:]
    make, key = WORKS[work]
    for item in islice(TOOLS[tool](make(Random(1)), key), 0, None, _SAMPLE_EVERY):
        print(item)
