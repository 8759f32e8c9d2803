"""Comparing two outputs of a job key by key, in fixed memory.

Text and whole numbers must be equal. Fractions may differ by rounding, which a change in the order
of additions is bound to cause.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, groupby, zip_longest
from operator import itemgetter
from pathlib import Path

from streamsort.engine.chunks import pairs_of
from streamsort.records.formats import RecordFormat
from streamsort.runner.pairs import read_file, sorted_pairs

_NUMBER = re.compile(rb"(-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,4})?)")
_TOLERANCE = Decimal("1e-9")  # relative to the larger number, or to _LEAST_SCALE
# Numbers with fewer digits were rounded on purpose or not computed, and 1e-9 of a time is seconds.
_DIGITS_OF_A_FLOAT = 15
_TOLERANCE_OF_SHORTER = Decimal("1e-11")
_LEAST_SCALE = Decimal("1e-3")
_LINES = RecordFormat(separator=b"")
_EXPECTED, _ACTUAL = b"E", b"A"  # the first byte of a value tells which output it is from


def first_difference(
    expected: Path, actual: Path
) -> tuple[bytes, bytes | None, bytes | None] | None:
    """A key, and a line that each folder has for it."""
    for expected_lines, actual_lines in _lines_by_key(expected, actual):
        expected_lines.sort(key=_by_text_then_value)
        actual_lines.sort(key=_by_text_then_value)
        for one, other in zip_longest(expected_lines, actual_lines):
            if one is None or other is None or not _agree(one, other):
                return (other if one is None else one).partition(b"\t")[0], one, other
    return None


def _lines_by_key(expected: Path, actual: Path) -> Iterator[tuple[list[bytes], list[bytes]]]:
    """For each key, its lines in one output and in the other."""
    tagged = chain(_tagged_lines(expected, _EXPECTED), _tagged_lines(actual, _ACTUAL))
    for _, pairs in groupby(sorted_pairs(tagged), itemgetter(0)):
        lines: dict[bytes, list[bytes]] = {_EXPECTED: [], _ACTUAL: []}
        for _, value in pairs:
            tag, line = value[:1], value[1:]
            lines[tag].append(line)
        yield lines[_EXPECTED], lines[_ACTUAL]


def _tagged_lines(folder: Path, tag: bytes) -> Iterator[tuple[bytes, bytes]]:
    for part in sorted(folder.glob("part-*")):
        for line, _ in pairs_of(read_file(part, part.name, _LINES)):
            yield _key_for_matching(line), tag + line


def _key_for_matching(line: bytes) -> bytes:
    """The line's key, with its numbers blanked out if they may themselves be rounded results."""
    key, _, value = line.partition(b"\t")
    if value and b"." not in key:
        return key
    return _NUMBER.sub(b"#", key)


def _texts_and_numbers(line: bytes) -> tuple[list[bytes], list[bytes]]:
    pieces = _NUMBER.split(line)
    return pieces[::2], pieces[1::2]


def _by_text_then_value(line: bytes) -> tuple[list[bytes], list[Decimal]]:
    """A sort key under which lines that differ only by rounding fall in the same place."""
    texts, numbers = _texts_and_numbers(line)
    return texts, [Decimal(number.decode()) for number in numbers]


def _agree(one: bytes, other: bytes) -> bool:
    texts, numbers = _texts_and_numbers(one)
    other_texts, other_numbers = _texts_and_numbers(other)
    return texts == other_texts and all(map(_numbers_agree, numbers, other_numbers))


def _numbers_agree(one: bytes, other: bytes) -> bool:
    x, y = Decimal(one.decode()), Decimal(other.decode())
    if one.lstrip(b"-").isdigit() and other.lstrip(b"-").isdigit():
        return x == y
    digits = max(len(number.as_tuple().digits) for number in (x, y))
    tolerance = _TOLERANCE if digits >= _DIGITS_OF_A_FLOAT else _TOLERANCE_OF_SHORTER
    return abs(x - y) <= tolerance * max(abs(x), abs(y), _LEAST_SCALE)
