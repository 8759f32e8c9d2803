"""Running a job's combiner inside its mapper's process, on values gathered by key.

Most values are never encoded one by one, yet the combiner sees just what the protocol would have
made of them: those that cannot change are held as they are and cross it together.
"""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from typing import Any

from mrjob import protocol

from streamsort.mrjob import private
from streamsort.mrjob.loops import Pair, Write, group_lines, reduce_groups
from streamsort.mrjob.protocol import MsgpackProtocol
from streamsort.runner.counters import FRAMEWORK

# Under these, a list of values comes back as the list of what each would come back as.
_BATCHING_PROTOCOLS = (
    protocol.StandardJSONProtocol,
    protocol.JSONProtocol,
    protocol.PickleProtocol,
    protocol.ReprProtocol,
    MsgpackProtocol,
)
_NUMBERS = frozenset({int, float, bool, type(None)})
_STRINGS = frozenset({str})
# Rough costs in bytes.
_KEY_COST, _NUMBER_COST, _LINE_COST = 300, 40, 100


def combine_in_mapper(
    job: Any, step_num: int, pairs: Iterable[Pair], write: Write, memory: int
) -> None:
    batches = type(getattr(write, "__self__", None)) in _BATCHING_PROTOCOLS
    held: dict[Any, list[Any]] = {}
    lines: list[bytes] = []
    room = memory
    for key, value in pairs:
        kind = type(key)
        if not (
            batches
            and (
                kind is str
                or (kind is tuple and _STRINGS.issuperset(map(type, key)))
                or kind is int
                or key is None
            )
        ):
            cost = 0
        elif (kind := type(value)) in _NUMBERS:
            cost = _NUMBER_COST
        elif kind is tuple and _NUMBERS.issuperset(map(type, value)):
            cost = _NUMBER_COST * (2 + len(value))
        else:
            cost = 0
        if not cost:
            lines.append(line := write(key, value))
            room -= _LINE_COST + 2 * len(line)
        elif (values := held.get(key)) is None:
            held[key] = [value]
            room -= _KEY_COST + cost + (len(key) if type(key) is str else len(str(key)))
        else:
            values.append(value)
            room -= cost
        if room < 0:
            _combine(job, step_num, held, lines, write)
            held, lines, room = {}, [], memory
    if held or lines:
        _combine(job, step_num, held, lines, write)


def _combine(
    job: Any, step_num: int, held: dict[Any, list[Any]], lines: list[bytes], write: Write
) -> None:
    # On a cluster the combiner is another process, and sees nothing that the mapper set.
    combiner = type(job)(
        ["--combiner" if a == "--mapper" else a for a in private.arguments_of(job)]
    )
    read, write_result = combiner.pick_protocols(step_num, "combiner")
    given = len(lines) + sum(map(len, held.values()))
    if combiner.sort_values():
        lines += (write(key, value) for key, values in held.items() for value in values)
        held.clear()
    lines.sort(key=None if combiner.sort_values() else lambda line: line.partition(b"\t")[0])
    batches = sorted(write(*held.popitem()) for _ in range(len(held)))
    groups = chain(map(read, batches), group_lines(lines, read))
    results = 0
    for key, value in reduce_groups(combiner, step_num, "combiner", groups):
        job.stdout.write(write_result(key, value) + b"\n")
        results += 1
    # The engine counts what leaves this process as the mapper's.
    job.increment_counter(FRAMEWORK, "Map output records", given - results)
    job.increment_counter(FRAMEWORK, "Combine input records", given)
    job.increment_counter(FRAMEWORK, "Combine output records", results)
