"""An mrjob script's steps, as jobs for the engine."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from streamsort._core import Bytes
from streamsort.base.errors import quoted, reporting
from streamsort.hadoop import globs, names
from streamsort.hadoop.job_settings import WHOLE_LINES
from streamsort.hadoop.properties import Properties
from streamsort.mrjob.private import WORKER
from streamsort.mrjob.worker import COMBINE_IN_MAPPER, run_forked
from streamsort.pipeline.chunks import Chunk
from streamsort.runner import counters
from streamsort.runner.check import Variation, check_combiner
from streamsort.runner.console import Console
from streamsort.runner.engine import run_job
from streamsort.runner.inputs import open_unchanged
from streamsort.runner.job import Combining, Job
from streamsort.runner.programs import Command
from streamsort.runner.streaming import Streaming
from streamsort.runner.task import Program, Task
from streamsort.runner.workspace import Shipped
from streamsort.system.compression import is_compressed
from streamsort.system.folders import OutputExists, scratch_folder
from streamsort.system.limits import usable_cpus

log = logging.getLogger("mrjob.streamsort")  # under mrjob, so that -q and -v apply

# Larger than Streaming's, since a combiner gains more from a longer split.
_BLOCK_SIZE = 256 << 20


class Step(NamedTuple):
    commands: Mapping[str, Sequence[str]]
    jobconf: Mapping[str, str]
    is_raw: bool
    can_fuse: bool  # the mapper's process can run the combiner


class Script(NamedTuple):
    folder: str
    steps: Sequence[Step]
    inputs: Sequence[str]
    input_format: str | None
    output_format: str | None
    partitioner: str | None
    environment: Mapping[str, str]
    shipped: Sequence[Shipped]
    cores: int
    scratch: str
    step_outputs: str | None


def run_script(
    script: Script, output: str, check: bool, step_counters: list[dict[str, dict[str, int]]]
) -> None:
    """`step_counters` gains an entry as each step starts."""
    if os.path.lexists(globs.local_path(output)):
        raise OutputExists(output)
    if check:
        with scratch_folder(script.scratch) as scratch:
            trial = script._replace(step_outputs=None)
            check_combiner(lambda vary, to: _run_steps(trial, to, vary, []), scratch)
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
    with scratch_folder(script.scratch) as scratch:
        for number, step in enumerate(script.steps):
            log.info(f"Running step {number + 1} of {count}...")
            step_counters.append({})
            between = os.path.join(script.step_outputs or scratch, f"{number:04d}")
            job = _job(script, number, inputs, output if number == count - 1 else between)
            if vary:
                job = vary(job)
            elif step.can_fuse and job.reducers:
                fused = {**job.environment, COMBINE_IN_MAPPER: str(job.tuning.memory)}
                job = job._replace(combiner=None, environment=fused)
            totals = run_job(job, console, scratch)
            log.info(counters.table(totals))
            step_counters[-1] = counters.grouped(totals)
            inputs = [globs.escape(path) for path in job.part_files()]


def _job(script: Script, number: int, inputs: Sequence[str], output: str) -> Job:
    step, is_last = script.steps[number], number == len(script.steps) - 1
    commands = step.commands
    # Unlike Hadoop, mrjob's own runners read folders to any depth.
    properties = Properties([(names.RECURSIVE, "true")])
    properties.update(step.jobconf)
    settings = {
        names.REDUCERS: None if "reducer" in commands else "0",
        names.PARTITIONER: script.partitioner,
    }
    properties.update((name, value) for name, value in settings.items() if value)
    job = Streaming(
        inputs,
        output,
        properties,
        commands.get("mapper", ["cat"]),
        commands.get("combiner"),
        commands.get("reducer"),
        script.environment,
        script.shipped,
        input_class=None if number else script.input_format,
        output_class=script.output_format if is_last else None,
        whole_files=step.is_raw,
    ).job(script.cores or usable_cpus(), _BLOCK_SIZE)
    if not script.environment:  # a variable may be meant for the interpreter, or for an import
        job = job._replace(
            mapper=_forking(job.mapper, script), reducer=_forking(job.reducer, script)
        )
    assert isinstance(job.mapper, Command)
    if isinstance(job.combiner, Command):
        combiner = replace(job.combiner, writes=job.mapper.writes)
        job = job._replace(combiner=combiner, combining=Combining.ONCE)
    if is_last and job.settings.output.separator is None:
        job = _keeping_lines(job)
    if step.is_raw:
        assert isinstance(job.mapper, Command)
        job = job._replace(mapper=_RawMapper(job.mapper))
    return job


def _forking(program: Program, script: Script) -> Program:
    if isinstance(program, Command) and program.words[: len(WORKER)] == WORKER:
        return replace(program, shortcut=partial(run_forked, script.folder))
    return program


def _keeping_lines(job: Job) -> Job:
    """Write the output protocol's lines as they are, where Hadoop adds a tab to those with none."""
    last = job.reducer if job.reducers else job.mapper
    if not isinstance(last, Command) or last.writes.separator != b"\t":
        return job
    last = replace(last, writes=WHOLE_LINES)
    lines = job.output_format.lines._replace(separator=b"")
    job = job._replace(output_format=job.output_format._replace(lines=lines))
    return job._replace(reducer=last) if job.reducers else job._replace(mapper=last)


@dataclass(frozen=True)
class _RawMapper:
    """Gives mapper_raw a plain copy of its file, which it may change, and the original's path."""

    command: Command

    def __call__(self, chunks: Iterable[Chunk], task: Task) -> Iterator[Chunk]:
        assert task.split
        path = task.split.path
        name = Path(path).stem if is_compressed(path) else Path(path).name
        copy, buffer = task.working_folder / f"input-{name}", memoryview(Bytes(1 << 18))
        with (
            open_unchanged(task.split.file) as read_into,
            reporting(f"copy {quoted(path)}"),
            copy.open("wb") as file,
        ):
            while count := read_into(buffer):
                file.write(buffer[:count])
        task.count("Map input records", 1)
        return replace(self.command, words=[*self.command.words, str(copy), path])((), task)
