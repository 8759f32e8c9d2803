"""Writing a task's part file."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

from streamsort.base.errors import quoted, reporting
from streamsort.pipeline.chunks import Chunk, converted, from_pairs, pairs_of
from streamsort.records.formats import RecordFormat
from streamsort.runner.task import Task
from streamsort.system.folders import part_name
from streamsort.system.writing import writing_to


class OutputFormat(NamedTuple):
    lines: RecordFormat
    spell: Callable[[bytes], bytes] | None = None  # for binary keys and values
    suffix: str = ""
    lazy: bool = False

    def write(self, chunks: Iterable[Chunk], task: Task) -> None:
        if spell := self.spell:
            pairs = ((spell(key), spell(value)) for key, value in pairs_of(chunks))
            chunks = from_pairs(pairs, self.lines, "the output")
        pieces = (chunk.data for chunk in converted(chunks, self.lines))
        first = next(pieces, None)
        if first is None and self.lazy:
            return
        name = part_name(task.number) + self.suffix
        path = task.output_folder / name
        with (
            reporting(f"write {quoted(name)}"),
            open(path, "xb", buffering=0) as file,
            writing_to(file, name) as write,
        ):
            for piece in chain([first or b""], pieces):
                write(piece)
        task.count("Bytes Written", path.stat().st_size, "File Output Format Counters")
