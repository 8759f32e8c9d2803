"""An mrjob script's steps, as jobs for the engine.

Each step is the Hadoop Streaming job that `-r hadoop` would submit, and reads the output of the one
before. Nothing here knows mrjob's classes: `runner` has turned them into a `Script`.
"""

from __future__ import annotations

import logging
import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from streamsort.hadoop import globs, names
from streamsort.hadoop.job_settings import WHOLE_LINES
from streamsort.hadoop.properties import Properties
from streamsort.mrjob.programs import RawMapper, with_batches
from streamsort.runner import counters
from streamsort.runner.check import Variation, check_combiner
from streamsort.runner.console import Console
from streamsort.runner.engine import run_job
from streamsort.runner.job import Combining, Job
from streamsort.runner.programs import Command
from streamsort.runner.streaming import Streaming
from streamsort.runner.workspace import Shipped
from streamsort.system.folders import OutputExists, scratch_folder
from streamsort.system.forkserver import ForkServer
from streamsort.system.limits import usable_cpus

log = logging.getLogger("mrjob.streamsort")  # under mrjob, so that -q and -v apply

# Larger than Streaming's, since a combiner gains more from a longer split.
_BLOCK_SIZE = 256 << 20


class Step(NamedTuple):
    commands: Mapping[str, Sequence[str]]
    jobconf: Mapping[str, str]
    is_raw: bool  # its mapper is a mapper_raw, which is given whole files
    can_batch: bool  # our worker runs its mapper and its combiner, with no filter before the second


class Script(NamedTuple):
    steps: Sequence[Step]
    inputs: Sequence[str]
    input_format: str | None
    output_format: str | None
    partitioner: str | None
    environment: Mapping[str, str]
    shipped: Sequence[Shipped]
    cores: int
    scratch: str
    step_outputs: str  # the folder for the output of each step but the last
    server: ForkServer | None


def run_script(
    script: Script, output: str, check: bool, step_counters: list[dict[str, dict[str, int]]]
) -> None:
    """`step_counters` gains an entry as each step starts."""
    if os.path.lexists(globs.local_path(output)):
        raise OutputExists(output)
    if check:

        def run_trial(vary: Variation, trial_output: str) -> None:
            with scratch_folder(script.scratch) as between:
                _run_steps(script._replace(step_outputs=str(between)), trial_output, vary, [])

        with scratch_folder(script.scratch) as trial_outputs:
            check_combiner(run_trial, trial_outputs)
        log.info("The combiner gives the same answer applied never, once and repeatedly.")
    _run_steps(script, output, None, step_counters)


def _run_steps(
    script: Script,
    output: str,
    vary: Variation | None,
    step_counters: list[dict[str, dict[str, int]]],
) -> None:
    with_bar = os.isatty(2) and log.isEnabledFor(logging.INFO)
    console = Console(log.info, with_bar, verbose=log.isEnabledFor(logging.DEBUG))
    inputs, count = script.inputs, len(script.steps)
    for number, step in enumerate(script.steps):
        log.info(f"Running step {number + 1} of {count}...")
        step_counters.append({})
        between = os.path.join(script.step_outputs, f"{number:04d}")
        job = _job(script, number, inputs, output if number == count - 1 else between)
        if vary:
            job = vary(job)
        elif step.can_batch:
            job = with_batches(job)
        totals = run_job(job, console, script.scratch)
        log.info(counters.table(totals))
        step_counters[-1] = counters.grouped(totals)
        inputs = [globs.escape(path) for path in job.part_files()]


def _job(script: Script, number: int, inputs: Sequence[str], output: str) -> Job:
    step, is_last = script.steps[number], number == len(script.steps) - 1
    job = Streaming(
        inputs,
        output,
        _properties(step, script.partitioner),
        step.commands.get("mapper", ["cat"]),
        step.commands.get("combiner"),
        step.commands.get("reducer"),
        script.environment,
        script.shipped,
        input_class=script.input_format if number == 0 else None,
        output_class=script.output_format if is_last else None,
        whole_files=step.is_raw,
    ).job(script.cores or usable_cpus(), _BLOCK_SIZE)

    assert isinstance(job.mapper, Command)
    mapper = replace(job.mapper, server=script.server)
    job = job._replace(mapper=RawMapper(**vars(mapper)) if step.is_raw else mapper)
    if isinstance(job.combiner, Command):
        # An mrjob combiner writes what its mapper does, and may change keys.
        combiner = replace(job.combiner, writes=mapper.writes, server=script.server)
        job = job._replace(combiner=combiner, combining=Combining.ONCE)
    if isinstance(job.reducer, Command):
        job = job._replace(reducer=replace(job.reducer, server=script.server))
    if is_last and job.settings.output.separator is None:
        job = _keeping_lines(job)
    return job


def _properties(step: Step, partitioner: str | None) -> Properties:
    # Unlike Hadoop, mrjob's own runners read folders to any depth.
    properties = Properties([(names.RECURSIVE, "true")])
    if "reducer" not in step.commands:
        properties[names.REDUCERS] = "0"  # unless the job says otherwise, as under -r hadoop
    properties.update(step.jobconf)
    if partitioner:
        properties[names.PARTITIONER] = partitioner
    return properties


def _keeping_lines(job: Job) -> Job:
    """Write the output protocol's lines as they are, where Hadoop adds a tab to those with none."""
    last = job.reducer if job.reducers else job.mapper
    if not isinstance(last, Command) or last.writes.separator != b"\t":
        return job
    last = replace(last, writes=WHOLE_LINES)
    lines = job.output_format.lines.replace(separator=b"")
    job = job._replace(output_format=job.output_format._replace(lines=lines))
    return job._replace(reducer=last) if job.reducers else job._replace(mapper=last)
