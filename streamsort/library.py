"""`streamsort.sort` and `streamsort.top`.

Pairs are packed as msgpack and go through the same shuffle as the filter's records. All work is
done on the calling thread, and errors from the caller's iterable reach the caller unchanged.
"""

from __future__ import annotations

import heapq
from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import closing
from copy import copy
from functools import cached_property
from numbers import Number
from typing import TYPE_CHECKING, Any, TypeVar

import msgpack

from streamsort._core import BadRecord, GroupBy, Grouping, Operation
from streamsort.base.errors import RecordError, UsageError, quoted, shown
from streamsort.base.sizes import parse_size
from streamsort.pipeline.budget import DEFAULT_MEMORY, Budget
from streamsort.pipeline.chunks import Chunk
from streamsort.pipeline.delivery import rendered
from streamsort.pipeline.function_combiner import FunctionCombiner
from streamsort.pipeline.plan import Plan, UserCombiner
from streamsort.pipeline.presorted import Source
from streamsort.pipeline.resources import Resources
from streamsort.pipeline.shuffle import shuffle
from streamsort.pipeline.spills import SpillStore
from streamsort.pipeline.stats import Stats
from streamsort.records.combiners import OPERATIONS
from streamsort.records.formats import RecordFormat
from streamsort.records.order import natural_order
from streamsort.records.sorters import SorterBase, find_sorter
from streamsort.records.values import UNPACKING, as_pair
from streamsort.system.limits import usable_memory

if TYPE_CHECKING:
    from streamsort.base.plugins import CombineFunction

Key = TypeVar("Key")
Value = TypeVar("Value")

_MSGPACK = RecordFormat("msgpack")
_ORDER = natural_order(_MSGPACK)
_KEY_ENCODER = Plan(_MSGPACK, _ORDER).encoder(grouping=Grouping(GroupBy.WHOLE_KEY))
_CANNOT_PACK = (TypeError, ValueError, OverflowError, BufferError)


def sort(
    pairs: Iterable[tuple[Any, Any]],
    *,
    buffer_size: int | str = DEFAULT_MEMORY,
    algorithm: str | type[SorterBase] = "radix",
    combine: str | CombineFunction | None = None,
) -> Generator[tuple[Any, Any], None, None]:
    """Yield `(key, value)` pairs by key, and equal keys in arrival order, in fixed memory.

    Keys and values are anything that msgpack can carry; tuples come back as lists.
    `buffer_size` is in bytes, or is text like `"100M"`. `combine` is the name of a built-in
    combiner, such as `"sum"`, or a function from a key and its values to pairs.

    >>> list(sort([("b", 1), ("a", 2), ("b", 3)], combine="sum"))
    [('a', 2), ('b', 4)]
    """
    _refuse_mapping(pairs)
    if isinstance(buffer_size, str):
        buffer_size = parse_size(buffer_size, usable_memory())
    elif not isinstance(buffer_size, int) or buffer_size < 0:
        raise UsageError(f"buffer_size must be a number of bytes, not {buffer_size!r}")
    plan = Plan(_MSGPACK, _ORDER, combiner=_combiner(combine))
    stats = Stats()
    resources = Resources(Budget(buffer_size), find_sorter(algorithm), SpillStore(stats), stats)
    return _sorted(pairs, plan, resources)


def _refuse_mapping(pairs: object) -> None:
    if isinstance(pairs, Mapping):
        raise RecordError("a mapping gives only its keys, and not pairs; pass its .items()")


def _combiner(combine: str | CombineFunction | None) -> Operation | UserCombiner | None:
    if combine is None:
        return None
    if callable(combine):
        return FunctionCombiner(combine, _MSGPACK)
    if not isinstance(combine, str) or combine not in OPERATIONS:
        choices = ", ".join(OPERATIONS)
        raise UsageError(f"unknown combiner {quoted(str(combine))}; use {choices} or a function")
    return OPERATIONS[combine]


def _sorted(
    pairs: Iterable[tuple[Any, Any]], plan: Plan, resources: Resources
) -> Generator[tuple[Any, Any], None, None]:
    unpacker = msgpack.Unpacker(max_buffer_size=0, **UNPACKING)
    source = Source(_packed(pairs, resources.budget.chunk_size))
    with closing(resources.store):
        for data in rendered(shuffle([source], plan, resources), resources.stats):
            unpacker.feed(data)
            try:
                yield from map(tuple, unpacker)
            except TypeError as error:
                raise RecordError(f"a pair cannot be unpacked again: {error}") from error


class _Pairs(Chunk):
    def place(self, offset: int) -> str:
        return f"pair {self.number(offset)}"


def _packed(pairs: Iterable[tuple[Any, Any]], size: int) -> Iterator[Chunk]:
    pack = msgpack.Packer().pack
    data = bytearray()
    delivered = packed = 0

    def chunk() -> Chunk:
        return _Pairs(memoryview(data), _MSGPACK, "", packed - delivered, delivered)

    try:
        for pair in pairs:
            try:
                data += pack(pair if type(pair) is tuple and len(pair) == 2 else as_pair(pair))
            except _CANNOT_PACK as error:
                raise RecordError(f"pair {packed + 1}: {error}") from error
            packed += 1
            if len(data) >= size:
                yield chunk()
                data, delivered = bytearray(), packed
    except Exception:
        yield chunk()  # an earlier pair may be bad too, and the first is the one to name
        raise
    yield chunk()


def top(pairs: Iterable[tuple[Key, Value]], n: int) -> list[tuple[Key, Value]]:
    """The `n` pairs with the largest values, largest first, holding only `n` at a time.

    Ties go to the key that `sort` puts first.

    >>> top([("b", 2), ("c", 9), ("a", 2)], 2)
    [('c', 9), ('a', 2)]
    """
    _refuse_mapping(pairs)
    if not isinstance(n, int) or n < 0:
        raise UsageError(f"n must be a whole number of at least 0, not {n!r}")
    best: list[tuple[Any, _Tie]] = []  # a heap, with the worst of them first
    for number, pair in enumerate(pairs if n else (), start=1):
        try:
            key, value = as_pair(pair)
        except TypeError as error:
            raise RecordError(f"pair {number}: {error}") from error
        if not isinstance(value, Number) or isinstance(value, complex) or value != value:
            raise RecordError(f"pair {number}: the value {shown(value)} is not a number")
        tie = _Tie(key, number)
        if len(best) < n:
            heapq.heappush(best, (value, tie.captured()))
        elif best[0] < (value, tie):
            heapq.heapreplace(best, (value, tie.captured()))
    return [(tie.key, value) for value, tie in sorted(best, reverse=True)]


def _copied(key: Any) -> Any:
    """Its containers are new. Other objects are shared, since a copy might not equal them."""
    if type(key) in (list, tuple):
        return type(key)(map(_copied, key))
    if type(key) is dict:
        return dict(zip(key, map(_copied, key.values()), strict=True))
    return copy(key) if isinstance(key, list | dict | set | bytearray) else key


class _Tie:
    """Ranks pairs whose values are equal. It encodes its key only when that happens."""

    def __init__(self, key: Any, number: int) -> None:
        self.key = key
        self._number = number

    def captured(self) -> _Tie:
        """The caller may go on to change a key that is, or holds, a list or a dict."""
        self.key = _copied(self.key)
        return self

    @cached_property
    def _order(self) -> tuple[bytes, int]:
        try:
            block, _ = _KEY_ENCODER.encode(msgpack.packb((self.key, None)), 0)
        except (*_CANNOT_PACK, BadRecord) as error:
            message = f"pair {self._number}: msgpack cannot carry the key {shown(self.key)}"
            raise RecordError(message) from error
        return block.groups()[0], self._number

    def __lt__(self, other: _Tie) -> bool:
        return self._order > other._order  # the smaller key ranks higher
