"""Writing a task's records as its part file, in Hadoop's TextOutputFormat."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

from streamsort.base.errors import quoted, reporting
from streamsort.engine.chunks import Chunk, converted, from_pairs, pairs_of
from streamsort.engine.stats import BYTES_WRITTEN
from streamsort.records.formats import RecordFormat
from streamsort.runner.task import Task
from streamsort.system.folders import part_name
from streamsort.system.writing import writing_to


class OutputFormat(NamedTuple):
    lines: RecordFormat
    as_text: Callable[[bytes], bytes] | None = None  # for binary keys and values
    suffix: str = ""  # which also names the codec
    lazy: bool = False  # a task with no records writes no file

    def file_name(self, task_number: int) -> str:
        return part_name(task_number) + self.suffix

    def write(self, chunks: Iterable[Chunk], task: Task) -> None:
        if as_text := self.as_text:
            pairs = ((as_text(key), as_text(value)) for key, value in pairs_of(chunks))
            chunks = from_pairs(pairs, self.lines, "the output")
        pieces = (chunk.data for chunk in converted(chunks, self.lines))
        first = next(pieces, b"")
        if self.lazy and not first:
            return
        name = self.file_name(task.number)
        path = task.output_folder / name
        with (
            reporting(f"write {quoted(name)}"),
            open(path, "xb", buffering=0) as file,
            writing_to(file, name) as write,
        ):
            for piece in chain([first], pieces):
                write(piece)
        task.stats.add(BYTES_WRITTEN, path.stat().st_size)
