"""Running a job's combiner inside its mapper's process, on values gathered by key.

Most values are never encoded one by one, yet the combiner sees just what the protocol would have
made of them: numbers are held as they are, and cross it together.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from mrjob import protocol

from streamsort.mrjob import private
from streamsort.mrjob.loops import Pair, Write, group_lines, reduce_groups
from streamsort.mrjob.protocol import MsgpackProtocol
from streamsort.runner.counters import FRAMEWORK

# Under these, a list of values comes back as the list of what each would come back as.
_TUPLES_AS_LISTS = (protocol.StandardJSONProtocol, protocol.JSONProtocol, MsgpackProtocol)
_BATCHING_PROTOCOLS = (*_TUPLES_AS_LISTS, protocol.PickleProtocol, protocol.ReprProtocol)
_NUMBERS = frozenset({int, float, bool, type(None)})
_KEYS_AT_ONCE = 200
# Rough costs in bytes.
_KEY_COST, _NUMBER_COST, _LINE_COST = 300, 40, 100


def combine_in_mapper(
    job: Any, step_num: int, pairs: Iterable[Pair], write: Write, memory: int
) -> None:
    kind = type(getattr(write, "__self__", None))
    batches, joins_lists = kind in _BATCHING_PROTOCOLS, kind in _TUPLES_AS_LISTS
    held: dict[Any, list[Any]] = {}
    lines: list[bytes] = []
    room, find = memory, held.get
    for key, value in pairs:
        if (kind := type(key)) is list and joins_lists:
            key, kind = tuple(key), tuple
        try:  # Python finds 1 under True, but no held tuple has a number in it
            values = (
                find(key) if kind is str or kind is tuple or kind is int or key is None else None
            )
        except TypeError:
            values = None
        if values is None and batches and _is_plain(key):
            values = held[key] = []
            room -= _KEY_COST + len(key if kind is str else str(key))
        if values is not None and (kind := type(value)) in _NUMBERS:
            values.append(value)
            room -= _NUMBER_COST
        elif values is not None and kind in (tuple, list) and _NUMBERS.issuperset(map(type, value)):
            values.append(value[:])
            room -= _NUMBER_COST * (2 + len(value))
        else:
            lines.append(line := write(key, value))
            room -= _LINE_COST + 2 * len(line)
        if room < 0:
            _combine(job, step_num, held, lines, write)
            room = memory
    if held or lines:
        _combine(job, step_num, held, lines, write)


def _is_plain(key: Any) -> bool:
    """Whether only keys with the same encoding are equal to this one, of those that are held."""
    if type(key) is tuple:
        return all(type(part) is str for part in key)
    return key is None or type(key) in (str, int)


def _combine(
    job: Any, step_num: int, held: dict[Any, list[Any]], lines: list[bytes], write: Write
) -> None:
    """Empties `held` and `lines`."""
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

    def gathered() -> Iterator[Pair]:
        while held:
            batch = [held.popitem() for _ in range(min(len(held), _KEYS_AT_ONCE))]
            yield from read(write(None, [pair for pair in batch if pair[1]]))[1]

    groups = chain(gathered(), group_lines(lines, read))
    results = 0
    for key, value in reduce_groups(combiner, step_num, "combiner", groups):
        job.stdout.write(write_result(key, value) + b"\n")
        results += 1
    lines.clear()
    # The engine counts what leaves this process as the mapper's.
    job.increment_counter(FRAMEWORK, "Map output records", given - results)
    job.increment_counter(FRAMEWORK, "Combine input records", given)
    job.increment_counter(FRAMEWORK, "Combine output records", results)
