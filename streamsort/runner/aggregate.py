"""Hadoop's `-reducer aggregate`: mappers write `Function:id<TAB>value`.

Numbers are parsed, added and printed as in Java, so the part files are Hadoop's to the byte. As a
combiner, it keeps each key whole and writes values that the same function can take again.
"""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from operator import add, itemgetter
from typing import TypeAlias

from streamsort.base.errors import RecordError, quoted
from streamsort.engine.chunks import Chunk, from_pairs, pairs_of
from streamsort.hadoop.java import decode, double_text
from streamsort.runner.pairs import PAIRS
from streamsort.runner.task import Task

_LONG = re.compile("[-+]?[0-9]+")
_DOUBLE = re.compile(
    r"[-+]?(?:NaN|Infinity|(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?[dDfF]?)"
)


def _long(text: str) -> int:
    if not (_LONG.fullmatch(text) and -(2**63) <= int(text) < 2**63):
        raise ValueError(f"{quoted(text)} is not a 64-bit integer")
    return int(text)


def _double(text: str) -> float:
    if not _DOUBLE.fullmatch(text := text.strip()):
        raise ValueError(f"{quoted(text)} is not a number")
    return float(text.rstrip("dDfF"))


def _long_sum(values: Iterator[str]) -> int:
    """Wraps around at 64 bits."""
    return (sum(map(_long, values)) + 2**63) % 2**64 - 2**63


def _added_in_turn(numbers: Iterable[float]) -> float:
    """From Python 3.12, `sum` corrects for rounding, which Java's loop does not."""
    return reduce(add, numbers, 0.0)


def _java_order(text: str) -> bytes:
    return text.encode("utf-16-be")


_Fold: TypeAlias = Callable[[Iterator[str]], object]

# The functions that give one value, which is the same for a combiner and a reducer.
_FOLDS: dict[str, _Fold] = {
    "LongValueSum": _long_sum,
    "LongValueMax": lambda values: max(map(_long, values)),
    "LongValueMin": lambda values: min(map(_long, values)),
    "DoubleValueSum": lambda values: double_text(_added_in_turn(map(_double, values))),
    "StringValueMax": lambda values: max(values, key=_java_order),
    "StringValueMin": lambda values: min(values, key=_java_order),
}
_FUNCTIONS = {name.lower(): name for name in (*_FOLDS, "UniqValueCount", "ValueHistogram")}


@dataclass(frozen=True)
class Aggregate:
    final: bool  # true for the reducer, and false for the combiner

    def __call__(self, chunks: Iterable[Chunk], task: Task) -> Iterator[Chunk]:
        results = self._results(chunks, task.settings.most_unique_values)
        return from_pairs(results, PAIRS, "aggregate")

    def _results(self, chunks: Iterable[Chunk], most: int | None) -> Iterator[tuple[bytes, bytes]]:
        for key, pairs in groupby(pairs_of(chunks), itemgetter(0)):
            try:
                function, name = _parse_key(key)
                results = self._apply(function, (decode(value) for _, value in pairs), most)
            except ValueError as error:
                raise RecordError(f"cannot aggregate the key {quoted(key)}: {error}") from None
            for result in results:
                yield name.encode() if self.final else key, str(result).encode()

    def _apply(self, function: str, values: Iterator[str], most: int | None) -> Iterable[object]:
        if function in _FOLDS:
            return [_FOLDS[function](values)]
        if function == "UniqValueCount":
            distinct = _distinct(values, most)
            return [len(distinct)] if self.final else sorted(distinct)
        totals = _item_totals(values)
        if self.final:
            return [_histogram(sorted(totals.values()))]
        return [f"{item}\t{amount}" for item, amount in sorted(totals.items())]


def _parse_key(key: bytes) -> tuple[str, str]:
    function, colon, name = decode(key).partition(":")
    if not (colon and function.lower() in _FUNCTIONS):
        raise ValueError(f"write FUNCTION:ID, with {', '.join(_FUNCTIONS.values())}")
    return _FUNCTIONS[function.lower()], name


def _distinct(values: Iterator[str], most: int | None) -> set[str]:
    """As in Hadoop, this stops at one more than `most`."""
    distinct: set[str] = set()
    for value in values:
        if most is None or len(distinct) <= most:
            distinct.add(value)
    return distinct


def _item_totals(values: Iterator[str]) -> Counter[str]:
    """A value is an item, or an item, a tab and an amount."""
    totals: Counter[str] = Counter()
    for value in values:
        item, tab, amount = value.rpartition("\t")
        if tab:
            totals[item] += _long(amount)
        else:
            totals[value] += 1
    return totals


def _histogram(totals: list[int]) -> str:
    """Of sorted totals: their number, least, median, greatest, mean and standard deviation."""
    count = len(totals)
    mean = sum(totals) / count
    deviation = math.sqrt(_added_in_turn((total - mean) ** 2 for total in totals) / count)
    fields = count, totals[0], totals[count // 2], totals[-1], *map(double_text, (mean, deviation))
    return "\t".join(map(str, fields))
