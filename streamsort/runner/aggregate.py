"""Hadoop's `-reducer aggregate`: mappers write `Function:id<TAB>value`."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import groupby
from operator import add, itemgetter

from streamsort.base.errors import RecordError, quoted
from streamsort.hadoop.java import decode, double_text
from streamsort.pipeline.chunks import Chunk, from_pairs, pairs_of
from streamsort.runner.task import PAIRS, Task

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


def _in_utf16(text: str) -> bytes:
    return text.encode("utf-16-be")


_FOLDS: dict[str, Callable[[Iterator[str]], object]] = {
    "LongValueSum": lambda values: (sum(map(_long, values)) + 2**63) % 2**64 - 2**63,
    "LongValueMax": lambda values: max(map(_long, values)),
    "LongValueMin": lambda values: min(map(_long, values)),
    "DoubleValueSum": lambda values: double_text(reduce(add, map(_double, values), 0.0)),
    "StringValueMax": lambda values: max(values, key=_in_utf16),
    "StringValueMin": lambda values: min(values, key=_in_utf16),
}
_FUNCTIONS = {name.lower(): name for name in (*_FOLDS, "UniqValueCount", "ValueHistogram")}


@dataclass(frozen=True)
class Aggregate:
    final: bool

    def __call__(self, chunks: Iterable[Chunk], task: Task) -> Iterator[Chunk]:
        most = task.settings.most_unique_values
        return from_pairs(self._results(chunks, most), PAIRS, "aggregate")

    def _results(self, chunks: Iterable[Chunk], most: int | None) -> Iterator[tuple[bytes, bytes]]:
        for key, pairs in groupby(pairs_of(chunks), itemgetter(0)):
            function, colon, name = decode(key).partition(":")
            try:
                if not (colon and function.lower() in _FUNCTIONS):
                    raise ValueError(f"write FUNCTION:ID, with {', '.join(_FUNCTIONS.values())}")
                values = (decode(value) for _, value in pairs)
                for result in self._apply(_FUNCTIONS[function.lower()], values, most):
                    yield name.encode() if self.final else key, str(result).encode()
            except ValueError as error:
                raise RecordError(f"cannot aggregate the key {quoted(key)}: {error}") from None

    def _apply(self, function: str, values: Iterator[str], most: int | None) -> Iterable[object]:
        if function in _FOLDS:
            return [_FOLDS[function](values)]
        totals: Counter[str] = Counter()
        if function == "UniqValueCount":
            for value in values:
                if most is None or len(totals) <= most:
                    totals[value] = 1
            return [len(totals)] if self.final else sorted(totals)
        for value in values:
            item, tab, amount = value.rpartition("\t")
            totals[item if tab else value] += _long(amount) if tab else 1
        if self.final:
            return [_histogram(sorted(totals.values()))]
        return [f"{item}\t{amount}" for item, amount in sorted(totals.items())]


def _histogram(totals: list[int]) -> str:
    mean = sum(totals) / len(totals)
    deviation = math.sqrt(reduce(add, ((n - mean) ** 2 for n in totals)) / len(totals))
    whole = len(totals), totals[0], totals[len(totals) // 2], totals[-1]
    return "\t".join([*map(str, whole), double_text(mean), double_text(deviation)])
