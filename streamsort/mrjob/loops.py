"""The loops around a job's methods."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any, TypeAlias

from streamsort.mrjob import private

Pair: TypeAlias = tuple[Any, Any]
Write: TypeAlias = Callable[[Any, Any], bytes]


def group_lines(lines: Iterable[bytes], read: Callable[[bytes], Pair]) -> Iterator[Pair]:
    """Each key and its values. 1, 1.0 and True are different keys, as they are in the shuffle."""

    def records() -> Iterator[tuple[tuple[Any, str], Any]]:
        latest, identity = None, (None, "")
        for line in lines:
            key, value = read(line.rstrip(b"\r\n"))
            if (spelling := line.partition(b"\t")[0]) != latest:
                latest, identity = spelling, (key, repr(key))
            yield identity, value

    for (key, _), group in groupby(records(), itemgetter(0)):
        yield key, map(itemgetter(1), group)


def write_pairs(job: Any, pairs: Iterable[Pair], write: Write) -> None:
    output = job.stdout.write
    for key, value in pairs:
        output(write(key, value) + b"\n")


def reduce_groups(job: Any, step_num: int, role: str, groups: Iterable[Pair]) -> Iterator[Pair]:
    """Call a step's combiner or reducer on each key and its values."""
    if not private.has_stock_plumbing(job):
        pairs = ((key, value) for key, values in groups for value in values)
        yield from (job.combine_pairs if role == "combiner" else job.reduce_pairs)(pairs, step_num)
        return
    methods = private.methods_of(job, step_num)
    method, first, last = methods[role], methods[f"{role}_init"], methods[f"{role}_final"]
    yield from (first and first()) or ()
    for key, values in groups:
        yield from method(key, (value for value in values)) or ()
    yield from (last and last()) or ()
