"""Quicker loops around a job's methods, in place of mrjob's run_mapper and its kin.

They call the job as mrjob does and write the same bytes, with one difference that the manual
promises: under a stock protocol 1, 1.0 and True are different keys. Each shortcut is taken only for
a part that is stock, and only for as long as it stays so.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Iterator
from io import BufferedReader
from itertools import chain
from typing import Any, TypeAlias

from mrjob.step import MRStep

from streamsort._core import Account, Calls, Decoding, Groups, JsonLines, Reader, Stopwatch, Timed
from streamsort.base.errors import quoted, shown
from streamsort.mrjob.batches import Batching, Gatherer
from streamsort.mrjob.notes import Notes
from streamsort.mrjob.stock import Watch, has_stock_methods, raw_decoding, stock_protocol
from streamsort.mrjob.streams import WatchedOutput, is_standard_input

Pair: TypeAlias = tuple[Any, Any]

# A job that overrides one of these may handle the lines between its mapper and its combiner itself.
_AROUND_BATCHES = ("execute", "run_mapper", "run_combiner", "_read_input")
# What calls the job's method of each role, and what that calls in turn.
_CALLERS = {
    "mapper": ("map_pairs",),
    "combiner": ("combine_pairs", "_combine_or_reduce_pairs"),
    "reducer": ("reduce_pairs", "_combine_or_reduce_pairs"),
}


class Loop:
    """One run of a mapper, a combiner or a reducer."""

    def __init__(
        self,
        job: Any,
        step_num: int,
        role: str,
        batching: Batching | None = None,
        notes: Notes | None = None,
    ) -> None:
        self._job, self._step_num, self._role = job, step_num, role
        self._batching, self._notes = batching, notes
        self._stopwatch = Stopwatch() if notes and notes.wants_times else None
        self._read, self._write = job.pick_protocols(step_num, role)
        self._reader: Reader | None = None
        self._calls: Calls | None = None

    def run(self) -> None:
        starting = time.process_time()
        try:
            self._write_pairs(self._timed(self._results(), Account.USER_CODE))
        except BaseException:
            if self._notes:
                self._notes.write(**self._whereabouts())
            raise
        if self._notes and (watch := self._stopwatch):
            user_code, protocols = map(watch.seconds, (Account.USER_CODE, Account.PROTOCOLS))
            self._notes.write(starting=starting, user_code=user_code, protocols=protocols)

    # Calling the job

    def _results(self) -> Iterable[Pair]:
        job, role = self._job, self._role
        if has_stock_methods(job, *_CALLERS[role]):
            step = job._get_step(self._step_num, MRStep)
            if step[role] and not (role == "mapper" and step["mapper_raw"]):
                return chain.from_iterable(self._init_and_method_and_final(step))
        caller: Callable[..., Iterable[Pair]] = getattr(job, _CALLERS[role][0])
        return caller(self._pairs_when_needed(), step_num=self._step_num)

    def _init_and_method_and_final(self, step: MRStep) -> Iterator[Iterable[Pair]]:
        role = self._role
        if first := step[f"{role}_init"]:
            yield first() or ()
        self._calls = Calls(step[role], self._pairs() if role == "mapper" else self._groups())
        yield self._calls
        if last := step[f"{role}_final"]:
            yield last() or ()

    def _groups(self) -> Iterable[Pair]:
        """Each key, with a generator of its values."""
        is_stock = stock_protocol(self._read, "read") is not None
        may_come_in_batches = (
            is_stock and self._reads_stdin() and is_standard_input(self._job.stdin)
        )
        ending = self._batching.welcome() if self._batching and may_come_in_batches else b""
        alike = _have_alike_numbers if is_stock else lambda one, other: True
        return Groups(self._pairs(ending), alike, _as_generator)

    # Reading

    def _pairs_when_needed(self) -> Iterator[Pair]:
        """mrjob does not look for a job's input until its `_init` has run."""
        yield from self._pairs()

    def _pairs(self, batch_ending: bytes = b"") -> Iterable[Pair]:
        lines = self._job.stdin if self._reads_stdin() else self._job._read_input()
        lines = self._timed(lines, Account.OTHER)  # since that is spent waiting for the engine
        if protocol := stock_protocol(self._read, "read"):
            lines = chain.from_iterable(self._watched(Watch(lines, protocol.is_intact)))
            self._reader = Reader(lines, self._read, protocol.load_json, batch_ending)
            self._reader.decoding = Decoding.JSON if protocol.load_json else Decoding.REPEATABLE
        else:
            self._reader = Reader(lines, self._read, None, batch_ending)
            self._reader.decoding = raw_decoding(self._read)
        return self._timed(self._reader, Account.PROTOCOLS)

    def _watched(self, watch: Watch[bytes]) -> Iterator[Iterable[bytes]]:
        yield watch.while_intact()
        assert self._reader
        self._reader.decoding = Decoding.UNKNOWN
        yield watch.rest()

    def _reads_stdin(self) -> bool:
        job = self._job
        is_file = isinstance(job.stdin, BufferedReader)
        return is_file and has_stock_methods(job, "_read_input") and not job.options.args

    # Writing

    def _write_pairs(self, pairs: Iterable[Pair]) -> None:
        job = self._job
        if self._role == "mapper" and self._batching and has_stock_methods(job, *_AROUND_BATCHES):
            pairs = self._gather_some(pairs, self._batching)
        protocol = stock_protocol(self._write, "write")
        if protocol and protocol.dump_json:
            watch = Watch(pairs, protocol.is_intact)
            self._write_lines(JsonLines(watch.while_intact(), protocol.dump_json))
            pairs = watch.rest()
        self._write_lines(_encoded(pairs, self._write))

    def _write_lines(self, lines: Iterable[bytes]) -> None:
        job = self._job
        for line in self._timed(lines, Account.PROTOCOLS):
            job.stdout.write(line)

    def _gather_some(self, pairs: Iterable[Pair], batching: Batching) -> Iterable[Pair]:
        """Write pairs in batches for as long as that changes nothing, and return the rest."""
        job = self._job
        protocol, output = stock_protocol(self._write, "write"), job.stdout
        if protocol is None or not isinstance(output, WatchedOutput) or output.is_used:
            return pairs
        watch = Watch(pairs, lambda: protocol.is_intact() and job.stdout is output)
        gatherer = Gatherer(batching, protocol.encoding(), output)
        gatherer.write(self._timed(gatherer.fill(watch.while_intact()), Account.PROTOCOLS))
        return watch.rest()

    # Explaining

    def _timed(self, items: Iterable[Any], account: Account) -> Iterable[Any]:
        return Timed(items, self._stopwatch, account) if self._stopwatch else items

    def _whereabouts(self) -> dict[str, Any]:
        reader, calls = self._reader, self._calls
        if reader is None or not isinstance(reader.line, bytes):
            line = None
        else:
            line = quoted(reader.line.rstrip(b"\r\n"), 1000)
        if self._role != "mapper" and calls and calls.pair and not (reader and reader.has_failed):
            return {"key": shown(calls.pair[0], 1000)}
        return {"record": line, "number": reader.count if reader and self._reads_stdin() else None}


def _encoded(pairs: Iterable[Pair], write: Callable[[Any, Any], bytes]) -> Iterator[bytes]:
    for key, value in pairs:
        yield b"%b\n" % (write(key, value),)


def _as_generator(values: Iterable[Any]) -> Iterator[Any]:
    yield from values


def _have_alike_numbers(one: Any, other: Any) -> bool:
    """Of two keys that are equal."""
    return bool(_number_types(one) == _number_types(other))


def _number_types(key: Any) -> Any:
    """The types of the numbers in a key, in the key's own shape."""
    kind = type(key)
    if kind is list or kind is tuple:
        return [_number_types(member) for member in key]
    if kind is dict:
        return {name: _number_types(member) for name, member in key.items()}
    return kind if kind is int or kind is float or kind is bool else None
