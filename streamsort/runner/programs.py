"""Mappers, combiners and reducers that are commands, or that do nothing.

A command runs in its task's folder, under a supervisor. It fails the task if it exits with an
error, or leaves more of its input unread than Hadoop would overlook.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial

from streamsort.base.errors import PluginError, quoted
from streamsort.pipeline.chunks import Chunk, converted, read_chunks
from streamsort.records.formats import RecordFormat
from streamsort.runner.task import Task
from streamsort.system.child import Child, Feed
from streamsort.system.descriptors import write_all
from streamsort.system.forkserver import ForkServer
from streamsort.system.lifeline import Lifeline

_CHUNK_SIZE = 256 << 10
# Hadoop buffers this much, so it never notices a command that leaves less unread.
_FORGIVEN = 128 << 10
_stderr_lock = threading.Lock()


def identity(chunks: Iterable[Chunk], task: Task) -> Iterator[Chunk]:
    return iter(chunks)


@dataclass(frozen=True)
class Command:
    role: str
    words: Sequence[str]
    reads: RecordFormat
    writes: RecordFormat
    variables: Mapping[str, str] = field(default_factory=dict)  # on top of the task's
    server: ForkServer | None = None  # which may be able to start the command sooner

    def __call__(self, chunks: Iterable[Chunk], task: Task) -> Iterator[Chunk]:
        name = f"the {self.role} {quoted(' '.join(self.words))}"
        given = 0

        def pieces() -> Iterator[memoryview]:
            nonlocal given
            for chunk in converted(chunks, self.reads):
                given += len(chunk.data)
                yield chunk.data

        def is_undecided() -> bool:
            """Whether it may yet turn out to have read enough."""
            return given <= _FORGIVEN or not feed.was_cut_short

        feed: Feed = Feed(pieces(), rest_matters=is_undecided)
        may_fail = task.settings.may_fail
        child = Child(name, partial(self._start, task), feed, _relay_lines, may_fail)

        def output() -> Iterator[Chunk]:
            with child:
                source = f"the {self.role}'s output"
                yield from read_chunks(child.read_into, self.writes, source, _CHUNK_SIZE)
            if feed.was_cut_short and given > _FORGIVEN:
                raise PluginError(f"{name} exited without reading all of its input")

        return output()

    def _start(self, task: Task, lifeline: Lifeline, streams: Sequence[int]) -> None:
        folder, environment = task.working_folder, {**task.environment(), **self.variables}
        if self.server and self.server.run(lifeline, self.words, streams, environment, str(folder)):
            return
        program, *arguments = self.words
        if os.path.isfile(shipped := folder / program):
            program = str(shipped)
        lifeline.run([program, *arguments], streams, environment, str(folder))


def _relay_lines(stderr: int) -> None:
    """Whole lines, so that a mapper's and a combiner's do not mix."""
    with open(stderr, "rb") as stream:
        while piece := stream.read1(1 << 16):
            if not piece.endswith((b"\n", b"\r")):
                piece += stream.readline(1 << 16).removesuffix(b"\n") + b"\n"
            with _stderr_lock:
                write_all(2, piece)
