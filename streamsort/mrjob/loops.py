"""Quicker loops around a job's methods, in place of mrjob's run_mapper and its kin.

They call the job as mrjob does and write the same bytes, with one difference that the manual
promises: under a stock protocol 1, 1.0 and True are different keys. Each shortcut is taken only for
a part that is stock, and only for as long as it stays so.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable, Iterator
from io import BufferedReader
from itertools import chain, groupby, repeat
from typing import Any, TypeAlias

from mrjob.protocol import (
    BytesValueProtocol,
    PickleProtocol,
    ReprProtocol,
    StandardJSONProtocol,
    TextValueProtocol,
)
from mrjob.step import MRStep

from streamsort.mrjob import quick_json
from streamsort.mrjob.batches import Batching, Encoding, Gatherer, plain_lines
from streamsort.mrjob.quick_json import QuickJSONProtocol
from streamsort.mrjob.stock import (
    MSGPACK_MODULE,
    StockProtocol,
    Watch,
    has_stock_methods,
    stock_protocol,
)
from streamsort.mrjob.streams import WatchedOutput, is_standard_input

Pair: TypeAlias = tuple[Any, Any]
Read: TypeAlias = Callable[[bytes], Pair]
Write: TypeAlias = Callable[[Any, Any], bytes]

_RAW_READS = (BytesValueProtocol.read, TextValueProtocol.read)
# A job that overrides one of these may handle the lines between its mapper and its combiner itself.
_AROUND_BATCHES = ("execute", "run_mapper", "run_combiner", "_read_input")
_GROUPING = {
    "combiner": ("combine_pairs", "_combine_or_reduce_pairs"),
    "reducer": ("reduce_pairs", "_combine_or_reduce_pairs"),
}


def run_mapper(job: Any, step_num: int, batching: Batching | None) -> None:
    read, write = job.pick_protocols(step_num, "mapper")
    pairs = job.map_pairs(_read_pairs(job, read), step_num=step_num)
    if batching and has_stock_methods(job, *_AROUND_BATCHES):
        pairs = _gather_some(job, pairs, write, batching)
    _write_pairs(job, pairs, write)


def run_combiner_or_reducer(job: Any, step_num: int, role: str, batching: Batching | None) -> None:
    read, write = job.pick_protocols(step_num, role)
    protocol = stock_protocol(read, "read")
    if protocol and has_stock_methods(job, *_GROUPING[role]):
        results = _reduce(job, step_num, role, _groups(job, read, protocol, batching))
    elif role == "combiner":
        results = job.combine_pairs(_read_pairs(job, read), step_num=step_num)
    else:
        results = job.reduce_pairs(_read_pairs(job, read), step_num=step_num)
    _write_pairs(job, results, write)


def _read_pairs(job: Any, read: Read) -> Iterator[Pair]:
    lines = chain.from_iterable(_input_when_needed(job))
    if getattr(read, "__func__", None) in _RAW_READS:
        return map(read, lines)
    protocol = stock_protocol(read, "read")
    if protocol is None or protocol.kind is not StandardJSONProtocol:
        return _decoded(lines, read)
    watch = Watch(lines, protocol.is_intact)
    return chain(map(QuickJSONProtocol().read, watch.while_intact()), _decoded(watch.rest(), read))


def _decoded(lines: Iterable[bytes], read: Read) -> Iterator[Pair]:
    """`map` is quicker, but would take a StopIteration from `read` for the end of the input."""
    for line in lines:
        key, value = read(line)
        yield key, value


def _input_when_needed(job: Any) -> Iterator[Iterable[bytes]]:
    """The job's lines, as one item. mrjob does not look for them until its `_init` has run."""
    if _reads_stdin(job):
        yield map(bytes.rstrip, job.stdin, repeat(b"\r\n"))
    else:
        yield (line.rstrip(b"\r\n") for line in job._read_input())


def _reads_stdin(job: Any) -> bool:
    is_file = isinstance(job.stdin, BufferedReader)
    return is_file and has_stock_methods(job, "_read_input") and not job.options.args


def _write_pairs(job: Any, pairs: Iterable[Pair], write: Write) -> None:
    protocol = stock_protocol(write, "write")
    if protocol and protocol.kind is StandardJSONProtocol:
        watch, dumps = Watch(pairs, protocol.is_intact), quick_json.dumps
        for key, value in watch.while_intact():
            job.stdout.write(b"%b\t%b\n" % (dumps(key), dumps(value)))
        pairs = watch.rest()
    for key, value in pairs:
        output = job.stdout
        output.write(write(key, value))
        output.write(b"\n")


def _gather_some(
    job: Any, pairs: Iterable[Pair], write: Write, batching: Batching
) -> Iterable[Pair]:
    """Write pairs in batches for as long as that changes nothing, and return the rest."""
    protocol, output = stock_protocol(write, "write"), job.stdout
    if protocol is None or not isinstance(output, WatchedOutput) or output.is_used:
        return pairs
    watch = Watch(pairs, lambda: protocol.is_intact() and job.stdout is output)
    Gatherer(batching, _encoding_of(protocol), output).gather(watch.while_intact())
    return watch.rest()


def _encoding_of(protocol: StockProtocol) -> Encoding:
    if protocol.kind is StandardJSONProtocol:
        key = value = quick_json.dumps
    elif protocol.kind.__module__ == MSGPACK_MODULE:
        module = sys.modules[MSGPACK_MODULE]
        key, value = module.encode_key, module.encode_value
    else:
        key = value = protocol.instance._dumps
    return Encoding(
        key,
        value,
        spells_equal_sequences_alike=protocol.kind is not PickleProtocol,
        may_hold_separators=protocol.kind is ReprProtocol,
    )


def _reduce(job: Any, step_num: int, role: str, groups: Iterable[Pair]) -> Iterator[Pair]:
    step = job._get_step(step_num, MRStep)
    method, first, last = step[role], step[f"{role}_init"], step[f"{role}_final"]
    if method is None:
        raise ValueError(f"No {role} in step {step_num}")
    if first:
        for key, value in first() or ():
            yield key, value
    for group_key, values in groups:
        for key, value in method(group_key, values) or ():
            yield key, value
    if last:
        for key, value in last() or ():
            yield key, value


def _groups(
    job: Any, read: Read, protocol: StockProtocol, batching: Batching | None
) -> Iterator[Pair]:
    """Each key, with a generator of its values."""
    if batching and _reads_stdin(job) and is_standard_input(job.stdin):
        batching.welcome()
        for key, batches in _by_key(_read_batches(job.stdin, batching.ending, read, protocol)):
            yield key, _all_values(batches)
    else:
        for key, pairs in _by_key(_read_pairs(job, read)):
            yield key, (value for _, value in pairs)


def _all_values(batches: Iterable[Pair]) -> Iterator[Any]:
    for _, values in batches:
        yield from values


def _by_key(pairs: Iterable[Pair]) -> Iterator[tuple[Any, Iterator[Pair]]]:
    """Neighbours with equal keys, as mrjob groups them, if their numbers also have equal types."""
    latest: tuple[Any, Any] = (None, None)

    def key_and_types(pair: Pair) -> tuple[Any, Any]:
        nonlocal latest
        key = pair[0]
        if key is not latest[0]:  # most protocols give one object for a run of equal keys
            number_types = None if type(key) is str else _number_types(key)
            latest = key, number_types
        return latest

    for (key, _), group in groupby(pairs, key_and_types):
        yield key, group


def _number_types(key: Any) -> Any:
    """The types of the numbers in a key, in the key's own shape."""
    kind = type(key)
    if kind is list or kind is tuple:
        return [_number_types(member) for member in key]
    if kind is dict:
        return {name: _number_types(member) for name, member in key.items()}
    return kind if kind is int or kind is float or kind is bool else None


def _read_batches(
    stdin: Iterable[bytes], ending: bytes, read: Read, protocol: StockProtocol
) -> Iterator[Pair]:
    """For each line of a combiner's input, its key and all of its values."""
    watch = Watch(stdin, protocol.is_intact)
    is_json = protocol.kind is StandardJSONProtocol
    quick_read = QuickJSONProtocol().read if is_json else read
    for line in watch.while_intact():
        if not line.endswith(ending):
            key, value = quick_read(line.rstrip(b"\r\n"))
            yield key, (value,)
        elif is_json:
            encoded_key, _, fields = line.removesuffix(ending).partition(b"\t")
            yield quick_read(b"%b\t[%b]" % (encoded_key, fields.replace(b"\t", b",")))
        else:
            yield from _read_each(plain_lines(line, ending), read)
    for line in watch.rest():
        lines = plain_lines(line, ending) if line.endswith(ending) else [line.rstrip(b"\r\n")]
        for key, value in _decoded(lines, read):
            yield key, (value,)


def _read_each(lines: list[bytes], read: Read) -> Iterator[Pair]:
    """Equal lines that hold an integer, as counts do, are decoded once."""
    for line, copies in groupby(lines):
        key, value = read(line)
        if type(value) is int:
            yield key, [value for _ in copies]
        else:
            yield key, (value,)
            next(copies)
            for key, value in _decoded(copies, read):
                yield key, (value,)
