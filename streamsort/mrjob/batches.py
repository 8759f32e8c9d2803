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
import threading
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from streamsort._core import Batches, Shortcut
from streamsort.mrjob.streams import WatchedOutput

_VARIABLE = "STREAMSORT_BATCHES"
_SAVINGS, _WELCOME = ".batches-saved", ".batches-welcome"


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

    def note_savings(self, lines: int, size: int) -> None:
        with open(f"{self.folder}/{_SAVINGS}", "ab") as note:
            note.write(b"%d %d\n" % (lines, size))

    def savings(self) -> tuple[int, int]:
        """How many more lines and bytes there would have been with no batches."""
        note = Path(self.folder, _SAVINGS)
        numbers = list(map(int, note.read_bytes().split())) if note.exists() else []
        return sum(numbers[::2]), sum(numbers[1::2])

    def welcome(self) -> bytes:
        """Returns the ending by which batches will be known."""
        open(f"{self.folder}/{_WELCOME}", "wb").close()
        return self.ending

    def is_welcome(self) -> bool:
        return os.path.exists(f"{self.folder}/{_WELCOME}")

    def records_in(self, fields: bytes) -> int:
        """Of a line, by what follows its key."""
        return fields.count(b"\t") if fields.endswith(self.mark.encode()) else 1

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
    shortcut: Shortcut


class Gatherer:
    """Encodes each pair when it is yielded, as mrjob does, but writes it later, in a batch.

    It stops early once anything else uses the output, since those lines must keep their place.
    """

    def __init__(self, batching: Batching, encoding: Encoding, output: WatchedOutput) -> None:
        self._batching, self._output = batching, output
        self._batches = Batches(*encoding, batching.memory)
        self._lock = threading.RLock()

    def fill(self, pairs: Iterator[tuple[Any, Any]]) -> Iterator[bytes]:
        """Yields whenever batches must be written: nothing, or a plain line to follow them."""
        while not self._output.is_used and (line := self._batches.fill(pairs)) is not None:
            yield line

    def write(self, fills: Iterable[bytes]) -> None:
        output = self._output
        output.before_first_use = self._stop
        try:
            for line in fills:
                self._release()
                if line:
                    output.write(line)
        finally:
            output.before_first_use = None
            self._release()

    def _stop(self) -> None:
        self._batches.stop()
        self._release()

    def _release(self) -> None:
        """Another thread may call this while values are being added."""
        with self._lock:
            lines, size = self._batches.release(self._output.write_unnoticed, self._batching.ending)
            if lines:
                self._batching.note_savings(lines, size)
