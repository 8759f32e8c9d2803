"""One map or reduce task, as a mapper, a combiner or a reducer sees it.

A task has a folder of its own, counters, and the environment that Hadoop would give its command.
It knows nothing of the job's other programs, or of the shuffle.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeAlias

from streamsort.hadoop import names
from streamsort.hadoop.job_settings import TaskSettings
from streamsort.hadoop.properties import as_variables
from streamsort.pipeline.chunks import Chunk
from streamsort.pipeline.stats import Name, Stats
from streamsort.records.formats import RecordFormat
from streamsort.runner.splits import Split
from streamsort.runner.workspace import Shipped

# Keys and values cross the shuffle as bytes, since no separator is safe for all of them.
PAIRS = RecordFormat("rawbytes")


class JobContext(NamedTuple):
    """What all the tasks of one run of a job have in common."""

    job_id: str
    scratch: Path  # holds a folder for each task
    output_folder: Path  # takes the part files, and is renamed when the job succeeds
    settings: TaskSettings
    properties: Mapping[str, str]
    environment: Mapping[str, str]
    shipped: Sequence[Shipped]

    @property
    def cache(self) -> Path:
        """Holds the one copy of the shipped files."""
        return self.scratch / "shipped"


class Task:
    """A map task has a split, and a reduce task has none."""

    def __init__(self, context: JobContext, number: int, split: Split | None = None) -> None:
        self.context, self.number, self.split = context, number, split
        self.settings, self.output_folder = context.settings, context.output_folder
        self.name = f"task_{context.job_id}_{'m' if split else 'r'}_{number:06d}"
        self.home = context.scratch / self.name
        self.stats = Stats()
        self.threads = 1
        self.report_progress: Callable[[float], None] = lambda fraction: None
        self.discards_reports = False  # the counters that its commands wrote do not count

    def __str__(self) -> str:
        if self.split:
            return f"map task {self.name} on {self.split}"
        return f"reduce task {self.name} on partition {self.number}"

    @property
    def working_folder(self) -> Path:
        return self.home / "work"

    def counted(self, chunks: Iterable[Chunk], counter: Name) -> Iterator[Chunk]:
        for chunk in chunks:
            self.stats.add(counter, chunk.records)
            yield chunk

    def environment(self) -> dict[str, str]:
        properties = {**self.context.properties, **self._own_properties()}
        return {
            **os.environ,
            **as_variables(properties, self.settings.variable_limit),
            "TMPDIR": str(self.home),
            "PWD": str(self.working_folder),
            **self.context.environment,
        }

    def _own_properties(self) -> dict[str, str]:
        properties = {
            "mapreduce.job.id": f"job_{self.context.job_id}",
            "mapreduce.job.local.dir": str(self.home),
            "mapreduce.task.id": self.name,
            "mapreduce.task.attempt.id": f"attempt{self.name.removeprefix('task')}_0",
            names.IS_MAP: "true" if self.split else "false",
            "mapreduce.task.partition": str(self.number),
            "mapreduce.task.output.dir": str(self.output_folder),
        }
        if self.split:
            properties["mapreduce.map.input.file"] = f"file:{self.split.path}"
            properties["mapreduce.map.input.start"] = str(self.split.start)
            properties["mapreduce.map.input.length"] = str(self.split.length)
        for kind, is_archive in ("files", False), ("archives", True):
            shipped = [item for item in self.context.shipped if item.is_archive == is_archive]
            sources = (f"{item.path}#{item.name}" for item in shipped)
            links = (str(self.working_folder / item.name) for item in shipped)
            properties[f"mapreduce.job.cache.{kind}"] = ",".join(sources)
            properties[f"mapreduce.job.cache.local.{kind}"] = ",".join(links)
        return properties


# A mapper, a combiner or a reducer. It takes records in any format and gives them in its own.
Program: TypeAlias = Callable[[Iterable[Chunk], Task], Iterator[Chunk]]
