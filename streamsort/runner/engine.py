"""One job, start to finish: split, map, shuffle, reduce, commit."""

from __future__ import annotations

import os
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import gettempdir

from streamsort.records.sorters import find_sorter
from streamsort.runner import workspace
from streamsort.runner.console import Console
from streamsort.runner.counters import FRAMEWORK, MAP_COUNTERS, SHUFFLE_COUNTERS, Counters
from streamsort.runner.job import Job
from streamsort.runner.phases import run_map, run_reduce
from streamsort.runner.scheduler import run_tasks
from streamsort.runner.task import Task
from streamsort.system.folders import output_folder, scratch_folder
from streamsort.system.limits import spare_descriptors, usable_cpus


def run_job(job: Job, console: Console, cores: int = 0, temp: str | Path = "") -> Counters:
    find_sorter(job.tuning.algorithm)
    cores = min(cores or usable_cpus(), spare_descriptors() // 4 + 1)
    job_id = f"local{os.getpid()}_0001"
    names = MAP_COUNTERS + SHUFFLE_COUNTERS * bool(job.reducers)
    counters: Counters = Counter({(FRAMEWORK, name): 0 for name in names})
    with (
        output_folder(job.output) as output,
        scratch_folder(temp or gettempdir()) as scratch,
        closing(console),
    ):
        cache = scratch / "shipped"
        workspace.prepare(job.shipped, cache)
        maps = [Task(job, job_id, n, split, scratch, output) for n, split in enumerate(job.splits)]
        indexes = run_tasks("map", maps, run_map, cache, cores, counters, console)

        def reduce(task: Task) -> None:
            run_reduce(task, [index[task.number] for index in indexes if task.number in index])

        reduces = [Task(job, job_id, n, None, scratch, output) for n in range(job.reducers)]
        run_tasks("reduce", reduces, reduce, cache, cores, counters, console)
    return counters
