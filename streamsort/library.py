"""`streamsort.sort` and `streamsort.top`."""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from functools import cached_property
from heapq import nlargest
from numbers import Number
from typing import Any, TypeVar

import msgpack

from streamsort._core import BadRecord, GroupBy, Grouping
from streamsort.base.errors import RecordError, UsageError, quoted
from streamsort.base.plugins import CombineFunction
from streamsort.base.sizes import parse_size
from streamsort.pipeline.budget import DEFAULT_MEMORY, Budget
from streamsort.pipeline.chunks import Chunk
from streamsort.pipeline.combiners import FunctionCombiner
from streamsort.pipeline.merge import rendered
from streamsort.pipeline.shuffle import OPERATIONS, Plan, Shuffle
from streamsort.pipeline.spills import SpillStore
from streamsort.pipeline.stats import Stats
from streamsort.records.formats import RecordFormat
from streamsort.records.order import natural_order
from streamsort.records.sorters import SorterBase, find_sorter
from streamsort.records.values import UNPACKING
from streamsort.system.limits import usable_memory

Key = TypeVar("Key")
Value = TypeVar("Value")

_MSGPACK = RecordFormat("msgpack")
_PLAN = Plan(_MSGPACK, natural_order(_MSGPACK))
_KEY_ENCODER = _PLAN.encoder(grouping=Grouping(GroupBy.WHOLE_KEY))


def sort(
    pairs: Iterable[tuple[Any, Any]],
    *,
    buffer_size: int | str = DEFAULT_MEMORY,
    algorithm: str | type[SorterBase] = "radix",
    combine: str | CombineFunction | None = None,
) -> Generator[tuple[Any, Any], None, None]:
    """Yield `(key, value)` pairs by key, and equal keys in arrival order, in fixed memory.

    Keys and values are anything that msgpack can carry; tuples come back as lists.
    `buffer_size` is in bytes, or is text like `"100M"`. `combine` is `"sum"`, `"count"`, `"min"`,
    `"max"`, `"mean"`, or a function from a key and its values to pairs.

    >>> list(sort([("b", 1), ("a", 2), ("b", 3)], combine="sum"))
    [('a', 2), ('b', 4)]
    """
    if isinstance(buffer_size, str):
        buffer_size = parse_size(buffer_size, usable_memory())
    elif not isinstance(buffer_size, int) or buffer_size < 0:
        raise UsageError(f"buffer_size must be a number of bytes, not {buffer_size!r}")
    plan = _PLAN
    if callable(combine):
        plan = plan._replace(combiner=FunctionCombiner(combine, _MSGPACK))
    elif combine in OPERATIONS:
        plan = plan._replace(combiner=OPERATIONS[combine])
    elif combine is not None:
        choices = ", ".join(OPERATIONS)
        raise UsageError(f"unknown combiner {quoted(str(combine))}; use {choices} or a function")
    return _sorted(pairs, plan, Budget(buffer_size), find_sorter(algorithm))


def _sorted(
    pairs: Iterable[tuple[Any, Any]], plan: Plan, budget: Budget, sorter: type[SorterBase]
) -> Generator[tuple[Any, Any], None, None]:
    stats = Stats()
    unpacker = msgpack.Unpacker(max_buffer_size=0, **UNPACKING)
    with closing(SpillStore(stats)) as store:
        blocks = Shuffle(plan, budget, sorter, store, stats).sort(_packed(pairs, budget.chunk_size))
        for data in rendered(blocks, stats):
            unpacker.feed(data)
            yield from map(tuple, unpacker)


class _Pairs(Chunk):
    def place(self, offset: int) -> str:
        return f"pair {self.number(offset)}"


def _packed(pairs: Iterable[tuple[Any, Any]], size: int) -> Iterator[Chunk]:
    pack, data = msgpack.Packer().pack, bytearray()
    number = before = 0
    for number, pair in enumerate(pairs, start=1):
        try:
            key, value = pair
            data += pack((key, value))
        except (TypeError, ValueError, OverflowError) as error:
            raise RecordError(f"pair {number}: {error}") from error
        if len(data) >= size:
            yield _Pairs(memoryview(data), _MSGPACK, "", number - before, before)
            data, before = bytearray(), number
    yield _Pairs(memoryview(data), _MSGPACK, "", number - before, before)


def top(pairs: Iterable[tuple[Key, Value]], n: int) -> list[tuple[Key, Value]]:
    """The `n` pairs with the largest values, largest first, holding only `n` at a time.

    Ties go to the key that `sort` puts first.

    >>> top([("b", 2), ("c", 9), ("a", 2)], 2)
    [('c', 9), ('a', 2)]
    """
    if not isinstance(n, int) or n < 0:
        raise UsageError(f"n must be a whole number of at least 0, not {n!r}")

    def ranked() -> Iterator[tuple[Any, _Tie]]:
        for number, pair in enumerate(pairs, start=1):
            try:
                key, value = pair
            except (TypeError, ValueError) as error:
                raise RecordError(f"pair {number}: {error}") from error
            if not isinstance(value, Number) or isinstance(value, complex) or value != value:
                raise RecordError(f"pair {number}: the value {quoted(str(value))} is not a number")
            yield value, _Tie(key, number)

    return [(tie.key, value) for value, tie in nlargest(n, ranked())]


class _Tie:
    """Encodes its key only when two values tie."""

    def __init__(self, key: Any, number: int) -> None:
        self.key, self.number = key, number

    @cached_property
    def order(self) -> tuple[bytes, int]:
        try:
            chunk = next(_packed([(self.key, None)], 1))
            return _KEY_ENCODER.encode(chunk.data, 0)[0].groups()[0], self.number
        except (RecordError, BadRecord) as error:
            raise RecordError(f"pair {self.number}: msgpack cannot carry its key") from error

    def __lt__(self, other: _Tie) -> bool:
        return self.order > other.order  # the smaller key ranks higher
