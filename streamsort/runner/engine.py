"""One job, start to finish: map, shuffle, reduce, commit.

Each reducer merges the map tasks' output in input order, whatever their numbers and whenever they
finished. So equal keys reach it in input order, however the input was split.
"""

from __future__ import annotations

import os
import shutil
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import gettempdir

from streamsort.base.errors import UsageError, quoted
from streamsort.hadoop import names
from streamsort.pipeline.stats import OF_MAPPING, OF_REDUCING, Counts
from streamsort.records.sorters import find_sorter
from streamsort.runner import workspace
from streamsort.runner.console import Console
from streamsort.runner.job import Job
from streamsort.runner.phases import run_map, run_reduce
from streamsort.runner.programs import Command
from streamsort.runner.scheduler import Scheduler
from streamsort.runner.task import JobContext, Task
from streamsort.system.folders import output_folder, scratch_folder


def run_job(job: Job, console: Console, temp: str | Path = "") -> Counts:
    find_sorter(job.tuning.algorithm)  # a bad name is the job's fault, and not a task's
    for warning in job.warnings:
        console.warn(warning)
    shown_even_if_zero = OF_MAPPING + OF_REDUCING if job.reducers else OF_MAPPING
    counters: Counts = Counter(dict.fromkeys(shown_even_if_zero, 0))
    with (
        output_folder(job.output, job.settings.output.mark_success) as output,
        scratch_folder(temp or gettempdir()) as scratch,
        closing(console),
    ):
        context = _context(job, scratch, output)
        workspace.prepare(job.shipped, context.cache)
        if job.settings.tasks.may_fail:
            _require_programs(job, context.cache)
        scheduler = Scheduler(job.capacity.cores, counters, console)

        numbered_splits = zip(job.map_numbers(), job.splits, strict=True)
        maps = [Task(context, number, split) for number, split in numbered_splits]
        indexes = scheduler.run("map", maps, partial(run_map, job), job.capacity.maps_at_once)

        def reduce(task: Task) -> None:
            run_reduce(job, task, [index[task.number] for index in indexes if task.number in index])

        reduces = [Task(context, number) for number in range(job.reducers)]
        scheduler.run("reduce", reduces, reduce, job.capacity.reduces_at_once)
    return counters


def _require_programs(job: Job, cache: Path) -> None:
    """Where exit statuses are ignored, a missing program would pass for one that wrote nothing."""
    search_path = job.environment.get("PATH")
    for command in job.mapper, job.combiner, job.reducer:
        if isinstance(command, Command):
            program = command.words[0]
            is_on_path = "/" not in program and shutil.which(program, path=search_path)
            if not (is_on_path or shutil.which(cache / program)):
                raise UsageError(f"the {command.role} {quoted(program)} is not found")


def _context(job: Job, scratch: Path, output: Path) -> JobContext:
    properties = {
        **job.properties,
        names.MAPS: str(len(job.splits)),
        names.REDUCERS: str(job.reducers),
        names.OUTPUT_PATH: f"file:{os.path.abspath(job.output)}",
    }
    job_id = f"local{os.getpid()}_0001"
    return JobContext(
        job_id, scratch, output, job.settings.tasks, properties, job.environment, job.shipped
    )
