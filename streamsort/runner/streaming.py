"""From the description of a Hadoop Streaming job to a Job that the engine can run.

Whatever can be refused is refused here, before any task starts. Whatever Hadoop would drop in
silence becomes one of the job's warnings.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from typing import NamedTuple, TypeAlias
from urllib.parse import quote_plus

from streamsort._core import LineEnds
from streamsort.base.errors import UsageError, quoted
from streamsort.hadoop import globs, java, names
from streamsort.hadoop.job_settings import WHOLE_LINES, JobSettings
from streamsort.hadoop.properties import Properties
from streamsort.hadoop.words import split_command
from streamsort.records.formats import RecordFormat
from streamsort.runner import capacity, splits
from streamsort.runner.aggregate import Aggregate
from streamsort.runner.discovery import find_files
from streamsort.runner.inputs import InputFormat
from streamsort.runner.job import Job
from streamsort.runner.outputs import OutputFormat
from streamsort.runner.programs import Command, identity
from streamsort.runner.task import Program
from streamsort.runner.workspace import Shipped, parse_shipped
from streamsort.system.limits import usable_cpus

# Streaming's one string, or the words of a command.
CommandLine: TypeAlias = str | Sequence[str]

_JAVA_CLASS = re.compile(r"(?:[a-z]\w*\.){2,}[A-Z][\w$]+")
_BINARY_AS_TEXT = {"typedbytes": java.typedbytes_text, "rawbytes": java.rawbytes_text}
_VALUES_ALONE = WHOLE_LINES.replace(line_ends=LineEnds.EXACT)
# With no mapper, keys come from the input format and may hold any number of tabs.
_UNCUT_TEXT = RecordFormat(key_fields=2**31)


class Streaming(NamedTuple):
    inputs: Sequence[str]
    output: str
    properties: Properties
    mapper: CommandLine | None = None
    combiner: CommandLine | None = None
    reducer: CommandLine | None = None
    environment: Mapping[str, str] = {}
    shipped: Sequence[Shipped] = ()
    lazy_output: bool = False
    input_class: str | None = None
    output_class: str | None = None
    whole_files: bool = False  # one map task for each file, however long

    def job(self, cores: int | None = None, block: int = splits.LOCAL_BLOCK) -> Job:
        """Input is cut to suit `cores`: by default all, unless each cut makes a part file."""
        settings = JobSettings(self.properties, self.input_class, self.output_class)
        streams = settings.streams
        shipped = [
            *self.shipped,
            *parse_shipped(settings.tasks.files, is_archive=False),
            *parse_shipped(settings.tasks.archives, is_archive=True),
        ]

        map_input = _VALUES_ALONE if streams.ignore_key else streams.map_input
        reduce_formats = streams.reduce_input, streams.reduce_output
        mapper = _program("mapper", self.mapper, shipped, map_input, streams.map_output)
        combiner = _program("combiner", self.combiner, shipped, *reduce_formats)
        reducer = _program("reducer", self.reducer, shipped, *reduce_formats)
        warnings = [*settings.warnings, *_warnings(settings, mapper, combiner, reducer, shipped)]
        if isinstance(reducer, Aggregate):
            combiner = Aggregate(final=False)
        if settings.reducers == 0:
            combiner = reducer = identity
        shuffled = streams.map_output if isinstance(mapper, Command) else _UNCUT_TEXT
        written = reducer.writes if isinstance(reducer, Command) else shuffled
        _require_matching_formats(shuffled, combiner, reducer)

        room = capacity.fit(settings, cores or usable_cpus(), combiner is not identity)
        tuning = copy(settings.tuning)
        tuning.memory = room.buffer
        cores_to_fill = cores or (room.cores if settings.reducers else 1)
        return Job(
            input_format=_input_format(settings, mapper),
            mapper=mapper,
            combiner=None if combiner is identity else combiner,
            reducer=reducer,
            reducers=settings.reducers,
            order=settings.ordering.order(shuffled).by_key_alone(),
            partitioner=settings.ordering.partitioner(shuffled, max(1, settings.reducers)),
            output=globs.local_path(self.output),
            output_format=self._output_format(settings, written),
            settings=settings,
            tuning=tuning,
            capacity=room,
            properties={**self.properties, **dict(self._implied_properties())},
            environment=self.environment,
            shipped=shipped,
            warnings=warnings,
            splits=self._splits(settings, cores_to_fill, block),
        )

    def _splits(self, settings: JobSettings, cores: int, block: int) -> list[splits.Split]:
        patterns = list(self.inputs)
        if settings.input.more_paths:
            patterns = globs.split_list(settings.input.more_paths) + patterns
        files = [splits.take_snapshot(path) for path in find_files(patterns, settings.input)]
        if self.whole_files:
            return [splits.whole(file) for file in files]
        for file in files:
            splits.require_text(file.path, settings.input)
        return splits.cut(files, settings.input, cores, block)

    def _output_format(self, settings: JobSettings, written: RecordFormat) -> OutputFormat:
        has_values = written.separator != b""
        separator = settings.output.separator or b"\t"
        return OutputFormat(
            lines=RecordFormat(separator=separator if has_values else b""),
            as_text=_BINARY_AS_TEXT.get(written.name),
            suffix=settings.output.suffix,
            lazy=self.lazy_output,
        )

    def _implied_properties(self) -> Iterator[tuple[str, str]]:
        """Streaming records its options as properties, which a task may look at."""
        commands = {"map": self.mapper, "combine": self.combiner, "reduce": self.reducer}
        for step, command in commands.items():
            if isinstance(command, str) and not (_is_identity(command) or _is_aggregate(command)):
                yield f"stream.{step}.streamprocessor", quote_plus(os.fsencode(command))
        yield names.INPUT_FORMAT, self.input_class or names.TEXT_INPUT
        yield names.OUTPUT_FORMAT, self.output_class or names.TEXT_OUTPUT


def _is_identity(command: CommandLine) -> bool:
    return command in (names.IDENTITY_MAPPER, names.IDENTITY_REDUCER)


def _is_aggregate(command: CommandLine) -> bool:
    return isinstance(command, str) and command.lower() == "aggregate"


def _program(
    role: str,
    command: CommandLine | None,
    shipped: Sequence[Shipped],
    reads: RecordFormat,
    writes: RecordFormat,
) -> Program:
    if command is None or _is_identity(command):
        return identity
    if role == "reducer" and _is_aggregate(command):
        return Aggregate(final=True)
    if isinstance(command, str):
        if _JAVA_CLASS.fullmatch(command):
            raise UsageError(f"the Java class {quoted(command)} cannot be the {role} here")
        command = split_command(command)
    if not command:
        raise UsageError(f"the {role} is empty")
    program, *arguments = command
    # A program that is shipped may be named by the path that it had here.
    program = next((item.name for item in shipped if item.path == program), program)
    return Command(role, [program, *arguments], reads, writes)


def _input_format(settings: JobSettings, mapper: Program) -> InputFormat:
    lines, limit = settings.input.lines, settings.input.line_limit
    if mapper is not identity:
        streams = settings.streams
        return InputFormat(lines, streams.map_input.name, streams.ignore_key, limit)
    if settings.reducers and not lines.separator:
        raise UsageError("with no mapper the keys are byte offsets; add -mapper cat")
    return InputFormat(lines, "text", ignore_key=False, line_limit=limit)


def _require_matching_formats(shuffled: RecordFormat, combiner: Program, reducer: Program) -> None:
    if isinstance(reducer, Aggregate) and not shuffled.is_text:
        raise UsageError(f"aggregate needs text, and {names.MAP_OUTPUT} is {shuffled.name}")
    for program in combiner, reducer:
        if isinstance(program, Command) and program.reads.name != shuffled.name:
            raise UsageError(f"{names.MAP_OUTPUT} and {names.REDUCE_INPUT} must name one format")
    if isinstance(combiner, Command) and combiner.writes.name != shuffled.name:
        raise UsageError(
            f"with a combiner, {names.MAP_OUTPUT} and {names.REDUCE_OUTPUT} must name one format"
        )


def _warnings(
    settings: JobSettings,
    mapper: Program,
    combiner: Program,
    reducer: Program,
    shipped: Sequence[Shipped],
) -> Iterator[str]:
    if settings.reducers == 0:
        for role, program in ("combiner", combiner), ("reducer", reducer):
            if program is not identity:
                yield f"the {role} is not run, since the job has no reduce tasks"
    elif isinstance(reducer, Aggregate) and combiner is not identity:
        yield "the combiner is not run, since -reducer aggregate brings its own"
    if settings.tasks.most_unique_values is not None and not isinstance(reducer, Aggregate):
        yield f"{names.MOST_UNIQUE_VALUES} is ignored, since the reducer is not aggregate"
    streams = settings.streams
    if mapper is identity and not (streams.map_input.is_text and streams.map_output.is_text):
        yield f"-io, {names.MAP_INPUT} and {names.MAP_OUTPUT} are ignored, since there is no mapper"
    for item in shipped:
        if item.is_archive and not item.is_unpacked:
            yield f"{quoted(item.path)} is not unpacked, since it is not a zip, jar, tar or tar.gz"
