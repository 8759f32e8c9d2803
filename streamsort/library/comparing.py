"""The sort for keys that only Python can compare: runs by `list.sort`, and merges by `<` alone.

Such keys may not be picklable, so each is made again from its item when that is read back.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime, timezone
from decimal import Decimal
from itertools import chain, pairwise
from numbers import Real
from operator import itemgetter, lt
from typing import Any

from streamsort._core import Block
from streamsort.engine.budget import COPIES_IN_MERGE
from streamsort.engine.resources import Resources
from streamsort.engine.runs import Run
from streamsort.library.packing import by_block, packed

Key = Callable[[Any], Any]
Keyed = tuple[Any, Any]  # a key and its item

# As objects, an item and its key take about this much, and this much for each of its bytes.
_COST_OF_AN_ITEM = 256
_COST_OF_A_BYTE = 24
_COST_OF_AN_OBJECT = 224  # that of an empty set, which is pickled in two bytes


class _Nan:
    """Stands for every NaN, and comes last."""

    def __init__(self, is_least: bool) -> None:
        self._is_least = is_least

    def __lt__(self, other: object) -> bool:
        return self._is_another_number(other) and self._is_least

    def __gt__(self, other: object) -> bool:
        return self._is_another_number(other) and not self._is_least

    def _is_another_number(self, other: Any) -> bool:
        if other is self:
            return False
        lt(0.0, other)  # for Python's own error
        return True


def comparable(key: Key | None, reverse: bool) -> Key:
    """The key function, with NaN and aware times made to compare as the core's encodings do."""
    nan = _Nan(is_least=reverse)
    replacers: dict[type, Key | None] = {}

    def replacer_for(kind: type) -> Key | None:
        for sequence in (tuple, list):
            if issubclass(kind, sequence) and kind.__lt__ is sequence.__lt__:
                return lambda value: sequence(map(as_in_core, sequence.__iter__(value)))
        if issubclass(kind, datetime) and kind.__lt__ is datetime.__lt__:
            return _with_fixed_offset
        if issubclass(kind, Decimal):
            return lambda value: nan if value.is_nan() else value
        if issubclass(kind, Real):
            return lambda value: nan if value != value else value
        return None

    def as_in_core(value: Any) -> Any:
        kind = type(value)
        if kind not in replacers:
            replacers[kind] = replacer_for(kind)
        return replace(value) if (replace := replacers[kind]) else value

    return as_in_core if key is None else lambda item: as_in_core(key(item))


def _with_fixed_offset(time: datetime) -> datetime:
    """Python compares two times of one zone by the clock, even in an hour that it repeats."""
    offset = time.utcoffset()
    return time if offset is None else time.replace(tzinfo=timezone(offset))


def require_comparable(blocks: Iterable[Block], key: Key) -> None:
    """If any two keys cannot be compared, then in the core's order some neighbours cannot."""
    for previous, current in pairwise(key(item) for item in _items_in(blocks)):
        lt(current, previous)


class ComparingSort:
    def __init__(self, key: Key, reverse: bool, resources: Resources) -> None:
        self._key = key
        self._reverse = reverse
        self._budget = resources.budget
        self._store = resources.store

    def sorted(self, blocks: Iterable[Block]) -> Iterable[Iterable[Any]]:
        """The items in batches. Every comparison has been made when this returns."""
        runs: list[Run] = []
        items: list[Any] = []
        cost = 0
        for block in blocks:
            if cost > self._budget.memory:
                items.sort(key=self._key, reverse=self._reverse)
                runs.append(self._spilled(items))
                items, cost = [], 0
            objects_before = sys.getallocatedblocks()
            items += _items_in([block])
            cost += max(
                _COST_OF_AN_ITEM * block.records + _COST_OF_A_BYTE * block.weight,
                _COST_OF_AN_OBJECT * (sys.getallocatedblocks() - objects_before),
            )
        items.sort(key=self._key, reverse=self._reverse)
        if not runs:
            return [items]
        runs.append(self._spilled(items))
        del items
        while len(runs) > 1:
            width = self._width_for(runs)
            groups = (runs[start : start + width] for start in range(0, len(runs), width))
            runs = [self._spilled(self._merged(group)) for group in groups]
        return by_block(runs[0].blocks(consume=True))

    def _spilled(self, items: Iterable[Any]) -> Run:
        return self._store.write(packed(items, self._budget.block_size))

    def _width_for(self, runs: Sequence[Run]) -> int:
        fitting = self._budget.memory // (COPIES_IN_MERGE * max(run.largest_block for run in runs))
        return max(2, min(fitting, self._budget.width))

    def _merged(self, runs: Sequence[Run]) -> Iterator[Any]:
        return map(itemgetter(1), self._keyed_merge(runs))

    def _keyed_merge(self, runs: Sequence[Run]) -> Iterator[Keyed]:
        if len(runs) == 1:
            return ((self._key(item), item) for item in _items_in(runs[0].blocks(consume=True)))
        half = len(runs) // 2
        return _merge(self._keyed_merge(runs[:half]), self._keyed_merge(runs[half:]), self._reverse)


def _items_in(blocks: Iterable[Block]) -> Iterator[Any]:
    return chain.from_iterable(by_block(blocks))


def _merge(earlier: Iterator[Keyed], later: Iterator[Keyed], reverse: bool) -> Iterator[Keyed]:
    """heapq.merge would also use `==`, and be unstable for a class that defines only `<`."""
    second = next(later, None)
    for first in earlier:
        while second and (first[0] < second[0] if reverse else second[0] < first[0]):
            yield second
            second = next(later, None)
        yield first
    if second:
        yield second
        yield from later
