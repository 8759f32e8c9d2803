"""One map or reduce task, as the code inside its process sees it."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from streamsort.hadoop.properties import CURRENT_NAMES, variable_name
from streamsort.pipeline.chunks import Chunk
from streamsort.runner.counters import FRAMEWORK, Counters

if TYPE_CHECKING:
    from streamsort.runner.job import Job
    from streamsort.runner.splits import Split


class Task:
    def __init__(
        self, job: Job, job_id: str, number: int, split: Split | None, scratch: Path, output: Path
    ) -> None:
        self.job, self.number, self.split, self.output_folder = job, number, split, output
        self.name = f"task_{job_id}_{'m' if split else 'r'}_{number:06d}"
        self.home = scratch / self.name
        self.counters: Counters = Counter()
        self.threads = 1
        self.report_progress: Callable[[float], None] = lambda fraction: None
        self.discards_reports = False
        self._job_id = job_id

    def __str__(self) -> str:
        reading = self.split or f"partition {self.number}"
        return f"{'map' if self.split else 'reduce'} task {self.name} on {reading}"

    @property
    def working_folder(self) -> Path:
        return self.home / "work"

    def count(self, name: str, amount: int, group: str = FRAMEWORK) -> None:
        self.counters[group, name] += amount

    def counted(self, chunks: Iterable[Chunk], name: str) -> Iterator[Chunk]:
        for chunk in chunks:
            self.count(name, chunk.records)
            yield chunk

    def environment(self) -> dict[str, str]:
        properties = self.job.properties
        own: dict[str, object] = {
            "job.id": f"job_{self._job_id}",
            "job.maps": len(self.job.splits),
            "job.reduces": self.job.reducers,
            "job.local.dir": self.home,
            "task.id": self.name,
            "task.attempt.id": f"attempt{self.name.removeprefix('task')}_0",
            "task.ismap": "true" if self.split else "false",
            "task.partition": self.number,
            "task.output.dir": self.output_folder,
            "output.fileoutputformat.outputdir": f"file:{os.path.abspath(self.job.output)}",
        }
        if self.split:
            own["map.input.file"] = f"file:{self.split.path}"
            own["map.input.start"], own["map.input.length"] = self.split[1:]
        for kind, is_archive in ("files", False), ("archives", True):
            shipped = [item for item in self.job.shipped if item.is_archive == is_archive]
            own[f"job.cache.{kind}"] = ",".join(f"{item.path}#{item.name}" for item in shipped)
            local = (str(self.working_folder / item.name) for item in shipped)
            own[f"job.cache.local.{kind}"] = ",".join(local)
        values = {**properties, **{f"mapreduce.{name}": str(own[name]) for name in own}}
        values |= {old: values[name] for old, name in CURRENT_NAMES.items() if name in values}
        limit = properties.integer("stream.jobconf.truncate.limit", -1, least=-1)
        exported = {
            variable_name(name): value if limit < 0 else value[:limit]
            for name, value in values.items()
            if value
        }
        places = {"TMPDIR": str(self.home), "PWD": str(self.working_folder)}
        return {**os.environ, **exported, **places, **self.job.environment}
