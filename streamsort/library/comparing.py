"""The sort for keys that only Python can compare: runs by `list.sort`, and merges by `<` alone.

Such keys may not be picklable, so each is made again from its item when that is read back.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice
from numbers import Real
from operator import itemgetter, lt
from typing import Any

from streamsort._core import Block
from streamsort.library.packing import by_block, packed
from streamsort.pipeline.resources import Resources
from streamsort.pipeline.runs import Run

Key = Callable[[Any], Any]
Keyed = tuple[Any, Any]  # a key and its item

# As objects, an item and its key take about this much, and this much for each of its bytes.
_COST_OF_AN_ITEM = 256
_COST_OF_A_BYTE = 24


class _Nan:
    """Stands for every NaN, and comes last."""

    def __init__(self, is_least: bool) -> None:
        self._is_least = is_least

    def __lt__(self, other: object) -> bool:
        return self._is_least and other is not self

    def __gt__(self, other: object) -> bool:
        return not self._is_least and other is not self


def comparable(key: Key | None, reverse: bool) -> Key:
    """The key function, with NaN made to compare as the core's encoding of it does."""
    nan = _Nan(is_least=reverse)
    replacers: dict[type, Key | None] = {}

    def replacer_for(kind: type) -> Key | None:
        for sequence in (tuple, list):
            if issubclass(kind, sequence) and kind.__lt__ is sequence.__lt__:
                return lambda value: sequence(map(without_nan, value))
        if issubclass(kind, Decimal):
            return lambda value: nan if value.is_nan() else value
        if issubclass(kind, Real):
            return lambda value: nan if value != value else value
        return None

    def without_nan(value: Any) -> Any:
        kind = type(value)
        if kind not in replacers:
            replacers[kind] = replacer_for(kind)
        return replace(value) if (replace := replacers[kind]) else value

    return without_nan if key is None else lambda item: without_nan(key(item))


def requiring_comparable(items: Iterable[Any], key: Key) -> Iterator[Any]:
    """If any two keys cannot be compared, then in the core's order some neighbours cannot."""
    keyed = _keyed(items, key)
    for previous, item in islice(keyed, 1):
        yield item
        for current, item in keyed:
            lt(current, previous)
            previous = current
            yield item


class ComparingSort:
    def __init__(self, key: Key, reverse: bool, resources: Resources) -> None:
        self._key = key
        self._reverse = reverse
        self._budget = resources.budget
        self._store = resources.store

    def sorted(self, blocks: Iterable[Block]) -> Iterator[Any]:
        runs: list[Run] = []
        items: list[Any] = []
        cost = 0
        for block in blocks:
            if cost > self._budget.memory:
                items.sort(key=self._key, reverse=self._reverse)
                runs.append(self._spilled(items))
                items, cost = [], 0
            items += chain.from_iterable(by_block([block]))
            cost += _COST_OF_AN_ITEM * block.records + _COST_OF_A_BYTE * block.weight
        items.sort(key=self._key, reverse=self._reverse)
        if not runs:
            return iter(items)
        runs.append(self._spilled(items))
        del items
        while len(runs) > (width := self._width_for(runs)):
            groups = (runs[start : start + width] for start in range(0, len(runs), width))
            runs = [self._spilled(self._merged(group)) for group in groups]
        return self._merged(runs)

    def _spilled(self, items: Iterable[Any]) -> Run:
        return self._store.write(packed(items, self._budget.block_size))

    def _width_for(self, runs: Sequence[Run]) -> int:
        fitting = self._budget.memory // max(run.footprint for run in runs)
        return max(2, min(fitting, self._budget.width))

    def _merged(self, runs: Sequence[Run]) -> Iterator[Any]:
        return map(itemgetter(1), self._keyed_merge(runs))

    def _keyed_merge(self, runs: Sequence[Run]) -> Iterator[Keyed]:
        if len(runs) == 1:
            return _keyed(chain.from_iterable(by_block(runs[0].blocks(consume=True))), self._key)
        half = len(runs) // 2
        return _merge(self._keyed_merge(runs[:half]), self._keyed_merge(runs[half:]), self._reverse)


def _keyed(items: Iterable[Any], key: Key) -> Iterator[Keyed]:
    return ((key(item), item) for item in items)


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
