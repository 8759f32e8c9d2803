"""--check-combiner: a job's answer must not depend on how often its combiner runs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from decimal import Decimal
from itertools import chain, groupby, zip_longest
from operator import itemgetter
from pathlib import Path

from streamsort import library
from streamsort.base.errors import PluginError, TaskError, quoted
from streamsort.pipeline.chunks import pairs_of, read_chunks
from streamsort.records.formats import RecordFormat
from streamsort.runner.job import Combining, Job
from streamsort.system.reading import open_input

Variation = Callable[[Job], Job]

_VARIATIONS: dict[str, Variation] = {
    "never": lambda job: job._replace(combiner=None),
    "once": lambda job: job._replace(combining=Combining.ONCE),
    "repeatedly": lambda job: job._replace(combining=Combining.REPEATEDLY),
}
_NUMBER = re.compile(rb"(-?[0-9]+(?:\.[0-9]+)?(?:[eE][-+]?[0-9]{1,4})?)")
_ROUNDING = Decimal("1e-9")
_LINES = RecordFormat(separator=b"")


def check_combiner(run: Callable[[Variation, str], object], scratch: Path) -> None:
    """`run` runs the job, with each step varied, into a folder."""
    for how, vary in _VARIATIONS.items():
        try:
            run(vary, str(scratch / how))
        except TaskError as error:
            raise TaskError(f"with the combiner applied {how}, {error}") from None
        if how != "never":
            _compare(scratch / "never", scratch / how, how)


def _compare(expected: Path, actual: Path, how: str) -> None:
    both = chain(_records(expected, 0), _records(actual, 1))
    for _, group in groupby(library.sort(both), itemgetter(0)):
        sides: tuple[list[bytes], list[bytes]] = [], []
        for _, (side, line) in group:
            sides[side].append(line)
        for one, other in zip_longest(*(sorted(side, key=_pieces) for side in sides)):
            if one is None or other is None or not _agree(one, other):
                key = (other if one is None else one).partition(b"\t")[0]
                raise PluginError(
                    f"the combiner changes the result for the key {quoted(key)}: applied never, "
                    f"the job writes {_shown(one)}; applied {how}, it writes {_shown(other)}"
                )


def _records(folder: Path, side: int) -> Iterator[tuple[bytes, tuple[int, bytes]]]:
    for part in sorted(folder.glob("part-*")):
        with open_input(str(part)) as read_into:
            for line, _ in pairs_of(read_chunks(read_into, _LINES, part.name, 1 << 18)):
                key, tab, value = line.partition(b"\t")
                # Lines are matched by key, unless the key may itself hold a rounded result.
                exact = tab and value and b"." not in key
                yield key if exact else _NUMBER.sub(b"#", key), (side, line)


def _pieces(line: bytes) -> list[bytes | Decimal]:
    """Text and numbers, in turn."""
    return [Decimal(p.decode()) if i % 2 else p for i, p in enumerate(_NUMBER.split(line))]


def _agree(one: bytes, other: bytes) -> bool:
    ours, theirs = _NUMBER.split(one), _NUMBER.split(other)
    if ours[::2] != theirs[::2]:
        return False
    for a, b in zip(ours[1::2], theirs[1::2], strict=True):
        x, y = Decimal(a.decode()), Decimal(b.decode())
        whole = (a + b).replace(b"-", b"").isdigit()
        if abs(x - y) > (0 if whole else _ROUNDING * max(abs(x), abs(y), Decimal("1e-3"))):
            return False
    return True


def _shown(line: bytes | None) -> str:
    return "nothing" if line is None else quoted(line)
