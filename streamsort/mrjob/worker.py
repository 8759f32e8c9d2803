"""The process of an mrjob task: `python -m streamsort.mrjob.worker JOB.py --mapper ...`.

The script runs as it would on a cluster, but with quicker loops around its methods.
"""

from __future__ import annotations

import os
import runpy
import sys
from collections.abc import Iterable
from typing import Any

from mrjob.job import MRJob

from streamsort.mrjob import private
from streamsort.mrjob.combining import combine_in_mapper
from streamsort.mrjob.loops import group_lines, reduce_groups, write_pairs

# The memory in which to gather values, if the mapper's process is to run the combiner.
COMBINE_IN_MAPPER = "STREAMSORT_COMBINE_IN_MAPPER"


def run_as_main(script: str, arguments: Iterable[str]) -> None:
    sys.argv = [script, *arguments]
    sys.path.insert(0, os.path.dirname(os.path.realpath(script)))
    runpy.run_path(script, run_name="__main__")


def _run_mapper(job: Any, step_num: int = 0) -> None:
    read, write = job.pick_protocols(step_num, "mapper")
    records = (read(line.rstrip(b"\r\n")) for line in private.input_lines(job))
    pairs = job.map_pairs(records, step_num=step_num)
    if memory := os.environ.get(COMBINE_IN_MAPPER):
        combine_in_mapper(job, step_num, pairs, write, int(memory))
    else:
        write_pairs(job, pairs, write)


def _run_reducer(job: Any, step_num: int = 0, role: str = "reducer") -> None:
    read, write = job.pick_protocols(step_num, role)
    groups = group_lines(private.input_lines(job), read)
    write_pairs(job, reduce_groups(job, step_num, role, groups), write)


if __name__ == "__main__":
    MRJob.run_mapper, MRJob.run_reducer = _run_mapper, _run_reducer
    MRJob.run_combiner = lambda job, step_num=0: _run_reducer(job, step_num, "combiner")
    run_as_main(sys.argv[1], sys.argv[2:])
