"""The engine's side of the two kinds of mrjob task that need more than a command.

This code runs in the engine's task process, around the command that runs the user's script.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from streamsort.base.errors import quoted, reporting
from streamsort.mrjob.batches import Batching
from streamsort.pipeline.chunks import Chunk, from_pairs, pairs_of
from streamsort.pipeline.stats import COMBINE_INPUT_RECORDS, MAP_INPUT_RECORDS, MAP_OUTPUT_RECORDS
from streamsort.records.formats import RecordFormat
from streamsort.runner.inputs import open_unchanged
from streamsort.runner.job import Job
from streamsort.runner.programs import Command
from streamsort.runner.task import Task
from streamsort.system.compression import is_compressed
from streamsort.system.descriptors import pieces_of


def with_batches(job: Job) -> Job:
    """Let the mapper send its combiner batches (see batches.py), if they sort as lines do."""
    mapper, combiner = job.mapper, job.combiner
    if not (job.reducers and isinstance(mapper, Command) and isinstance(combiner, Command)):
        return job
    if not (_has_key_before_tab(mapper.writes) and _has_key_before_tab(combiner.reads)):
        return job
    batching = Batching(os.urandom(8).hex(), job.tuning.memory, folder="")
    return job._replace(
        mapper=_BatchingMapper(mapper, batching), combiner=_BatchedCombiner(combiner, batching)
    )


def _has_key_before_tab(format: RecordFormat) -> bool:
    return format.is_text and format.separator == b"\t" and format.key_fields == 1


def _in_task(batching: Batching, task: Task) -> Batching:
    return batching._replace(folder=str(task.home))


@dataclass(frozen=True)
class _BatchingMapper:
    command: Command
    batching: Batching

    def __call__(self, chunks: Iterable[Chunk], task: Task) -> Iterator[Chunk]:
        variables = _in_task(self.batching, task).as_variables()
        return replace(self.command, variables=variables)(chunks, task)


@dataclass(frozen=True)
class _BatchedCombiner:
    """It starts once the mapper has ended, since its input is sorted."""

    command: Command
    batching: Batching

    def __call__(self, chunks: Iterable[Chunk], task: Task) -> Iterator[Chunk]:
        batching = _in_task(self.batching, task)
        lines_saved = batching.lines_saved()
        if not lines_saved:
            return self.command(chunks, task)
        # The engine counts a batch as one record.
        task.stats.add(MAP_OUTPUT_RECORDS, lines_saved)
        task.stats.add(COMBINE_INPUT_RECORDS, lines_saved)
        command = replace(self.command, variables=batching.as_variables())
        return command(_spelt_out_until_welcome(chunks, batching), task)


def _spelt_out_until_welcome(chunks: Iterable[Chunk], batching: Batching) -> Iterator[Chunk]:
    for chunk in chunks:
        if batching.is_welcome():
            yield chunk
        else:
            yield from from_pairs(batching.spelt_out(pairs_of([chunk])), chunk.format, chunk.source)


class RawMapper(Command):
    """Gives mapper_raw a plain copy of its file, which it may change, and the original's path."""

    def __call__(self, chunks: Iterable[Chunk], task: Task) -> Iterator[Chunk]:
        assert task.split
        path = task.split.path
        name = Path(path).stem if is_compressed(path) else Path(path).name
        copy = task.working_folder / f"input-{name}"
        with (
            open_unchanged(task.split.file) as read_into,
            reporting(f"copy {quoted(path)}"),
            copy.open("wb") as file,
        ):
            file.writelines(pieces_of(read_into))
        task.stats.add(MAP_INPUT_RECORDS)
        return Command.__call__(replace(self, words=[*self.words, str(copy), path]), (), task)
