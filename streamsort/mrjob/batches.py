"""A shorter way from a mapper to its combiner: one line for many values of a key.

The mapper's process gathers each key's encoded values, and writes them as a *batch*:

    KEY <tab> VALUE <tab> VALUE ... <tab> MARK

A batch stands for the lines `KEY <tab> VALUE`, in that order, and the shuffle sorts it just where
it would have sorted them. So the combiner is still a process of its own that runs once on all of
them; there are only fewer lines to write, sort and read. Other lines may come between batches, and
the mark, which is random for each step, tells them apart.

Anything may read a combiner's input, and only our loop knows what a batch is. So the engine spells
batches out as plain lines until that loop has begun to read, and *welcomes* them.
"""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from streamsort.mrjob.streams import WatchedOutput

_VARIABLE = "STREAMSORT_BATCHES"
_LINES_SAVED, _WELCOME = ".lines-saved", ".batches-welcome"
_LONGEST_BATCH = 64 << 10
# Rough costs in bytes of remembering a key, beyond its text, and the most integers to remember.
_KEY_COST = 300
_MOST_INTEGERS = 10_000
# Two values of one of these types are equal only if every stock protocol spells them alike.
_SIMPLE_TYPES = frozenset({str, int, type(None)})
_UNNAMED = object()  # stands for a key that must be encoded each time
_SEPARATOR = re.compile(rb"[\t\n\r]")


class Batching(NamedTuple):
    """What the engine tells a mapper that may write batches, or a combiner that is given some."""

    mark: str
    memory: int
    folder: str  # the task's, where its programs leave notes for the engine

    def as_variables(self) -> dict[str, str]:
        return {_VARIABLE: f"{self.mark}:{self.memory}:{self.folder}"}

    @classmethod
    def take_from_environment(cls) -> Batching | None:
        text = os.environ.pop(_VARIABLE, None)
        if text is None:
            return None
        mark, memory, folder = text.split(":", 2)
        return cls(mark, int(memory), folder)

    @property
    def ending(self) -> bytes:
        return f"\t{self.mark}\n".encode()

    def note_lines_saved(self, count: int) -> None:
        with Path(self.folder, _LINES_SAVED).open("a") as note:
            print(count, file=note)

    def lines_saved(self) -> int:
        note = Path(self.folder, _LINES_SAVED)
        return sum(map(int, note.read_text().split())) if note.exists() else 0

    def welcome(self) -> None:
        Path(self.folder, _WELCOME).touch()

    def is_welcome(self) -> bool:
        return Path(self.folder, _WELCOME).exists()

    def spelt_out(self, records: Iterable[tuple[bytes, bytes]]) -> Iterator[tuple[bytes, bytes]]:
        """The same keys and values, with no batch among them until batches are welcome."""
        records, ending = iter(records), self.ending.rstrip(b"\n")
        for key, fields in records:
            if not fields.endswith(ending):
                yield key, fields
                continue
            for value in fields.removesuffix(ending).split(b"\t"):
                yield key, value
            if self.is_welcome():
                break
        yield from records


class Encoding(NamedTuple):
    """How a stock protocol spells the two halves of a line."""

    key: Callable[[Any], bytes]
    value: Callable[[Any], bytes]
    spells_equal_sequences_alike: bool  # pickle does not, since it notes which members are shared
    may_hold_separators: bool  # as an object's own repr may


class Gatherer:
    """Encodes each pair when it is yielded, as mrjob does, but writes it later, in a batch."""

    def __init__(self, batching: Batching, encoding: Encoding, output: WatchedOutput) -> None:
        self._batching, self._encoding, self._output = batching, encoding, output
        # For each encoded key, its encoded values, with a tab before each.
        self._held: dict[bytes, bytearray] = {}
        self._held_by_name: dict[Any, bytearray] = {}  # the same, to save encoding a key again
        self._lock = threading.RLock()

    def gather(self, pairs: Iterable[tuple[Any, Any]]) -> None:
        """Stop early once anything else uses the output, since its lines must keep their place."""
        output = self._output
        output.before_first_use = self._release
        try:
            self._gather(pairs)
        finally:
            output.before_first_use = None
            self._release()

    def _gather(self, pairs: Iterable[tuple[Any, Any]]) -> None:
        """The commonest pair, a known key with a known integer, needs no encoding and no call."""
        encode_key, encode_value, sequences_have_names, may_hold_separators = self._encoding
        held, held_by_name, output = self._held, self._held_by_name, self._output
        integers: dict[int, bytes] = {}
        room = self._batching.memory
        for key, value in pairs:
            name = key if type(key) is str else _name_of(key, sequences_have_names)
            values = held_by_name.get(name)
            if values is None:
                encoded_key = encode_key(key)
                if may_hold_separators and _SEPARATOR.search(encoded_key):
                    output.write(b"%b\t%b\n" % (encoded_key, encode_value(value)))
                    return
                values = held.get(encoded_key)
                if values is None:
                    values = held[encoded_key] = bytearray()
                    room -= _KEY_COST + 2 * len(encoded_key)
                if name is not _UNNAMED:
                    held_by_name[name] = values

            field = integers.get(value) if type(value) is int else None
            if field is None:
                field = b"\t" + encode_value(value)
                if may_hold_separators and _SEPARATOR.search(field, 1):
                    output.write(encode_key(key) + field + b"\n")
                    return
                if type(value) is int and len(integers) < _MOST_INTEGERS:
                    integers[value] = field

            values += field
            room -= len(field)
            if output.is_used:
                return
            if room < 0:
                self._release()
                held.clear()
                held_by_name.clear()
                room = self._batching.memory

    def _release(self) -> None:
        """Write all that is held. Another thread may call this while values are being added."""
        write, ending = self._output.write_unnoticed, self._batching.ending
        lines_saved = 0
        with self._lock:
            for key, values in self._held.copy().items():
                while values:
                    end = values.find(b"\t", _LONGEST_BATCH)
                    fields = values[:end] if end > 0 else values[:]
                    del values[: len(fields)]
                    count = fields.count(b"\t")
                    write(key + fields + (ending if count > 1 else b"\n"))
                    lines_saved += count - 1
            if lines_saved:
                self._batching.note_lines_saved(lines_saved)


def _name_of(key: Any, sequences_have_names: bool) -> Any:
    """Something hashable that only keys with the same encoding share, or else _UNNAMED."""
    kind = type(key)
    if kind is tuple or kind is list:
        is_simple = sequences_have_names and _SIMPLE_TYPES.issuperset(map(type, key))
        return (kind, *key) if is_simple else _UNNAMED
    return key if kind in _SIMPLE_TYPES else _UNNAMED


def plain_lines(batch: bytes, ending: bytes) -> list[bytes]:
    """The lines, with no line ends, that a batch stands for."""
    key, *values = batch.removesuffix(ending).split(b"\t")
    return [key + b"\t" + value for value in values]
