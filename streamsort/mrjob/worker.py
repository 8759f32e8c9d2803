"""The process of an mrjob task: `python -m streamsort.mrjob.worker JOB.py --mapper ...`.

The script runs as it would on a cluster, but with quicker loops around its methods.
"""

from __future__ import annotations

import gc
import logging
import os
import runpy
import sys
import tempfile
import traceback
from collections.abc import Iterable, Sequence
from io import TextIOWrapper
from itertools import repeat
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
    records = map(read, map(bytes.rstrip, private.input_lines(job), repeat(b"\r\n")))
    pairs = job.map_pairs(records, step_num=step_num)
    if memory := os.environ.get(COMBINE_IN_MAPPER):
        combine_in_mapper(job, step_num, pairs, write, int(memory))
    else:
        write_pairs(job, pairs, write)


def _run_reducer(job: Any, step_num: int = 0, role: str = "reducer") -> None:
    read, write = job.pick_protocols(step_num, role)
    groups = group_lines(private.input_lines(job), read)
    write_pairs(job, reduce_groups(job, step_num, role, groups), write)


def _run_task(script: str, arguments: Sequence[str]) -> None:
    MRJob.run_mapper, MRJob.run_reducer = _run_mapper, _run_reducer
    MRJob.run_combiner = lambda job, step_num=0: _run_reducer(job, step_num, "combiner")
    private.quicken_json()
    # The collector would scan every held value again and again.
    gc.freeze()
    gc.set_threshold(50_000)
    # Buffered whatever the environment says, with print() and records kept in order.
    sys.stdout = TextIOWrapper(open(1, "wb", 1 << 16, closefd=False), write_through=True)  # noqa: SIM115
    try:
        run_as_main(script, arguments)
    finally:
        sys.stdout.flush()


def run_forked(script_folder: str, words: Sequence[str]) -> int:
    """Do what the command `words` would, in a fork of the launcher, which has mrjob loaded."""
    sys.stdin, sys.stderr = open(0, closefd=False), open(2, "w", 1, closefd=False)  # noqa: SIM115
    tempfile.tempdir = None
    for logger in map(logging.getLogger, ("mrjob", "__main__")):
        logger.handlers.clear()
    # The job's own modules are loaded anew, from what was shipped.
    if sys.path and os.path.realpath(sys.path[0]) == script_folder:
        del sys.path[0]
    for name, module in list(sys.modules.items()):
        package = name.partition(".")[0]
        home = os.path.join(script_folder, package)
        path = getattr(module, "__file__", None) or ""
        if package not in ("mrjob", "streamsort") and path.startswith((f"{home}.", f"{home}/")):
            del sys.modules[name]
    script, *arguments = words[len(private.WORKER) :]
    try:
        _run_task(script, arguments)
    except SystemExit as request:
        if isinstance(request.code, int | None):
            return request.code or 0
        print(request.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    finally:
        gc.collect()  # closes files that the job left open
        sys.stderr.flush()
    return 0


if __name__ == "__main__":
    _run_task(sys.argv[1], sys.argv[2:])
