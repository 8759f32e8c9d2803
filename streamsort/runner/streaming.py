"""From the description of a Hadoop Streaming job to a Job that the engine can run.

Whatever can be refused is refused here, before any task starts. Whatever Hadoop would drop in
silence becomes one of the job's warnings.
"""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote_plus

from streamsort._core import LineEnds
from streamsort.base.errors import UsageError, quoted
from streamsort.hadoop import globs, java, names
from streamsort.hadoop.job_settings import WHOLE_LINES, JobSettings
from streamsort.hadoop.properties import Properties, always_set
from streamsort.records.formats import RecordFormat
from streamsort.records.order import COLLATIONS, KeyField, Order
from streamsort.runner import capacity
from streamsort.runner.aggregate import Aggregate
from streamsort.runner.borrowing import Lender
from streamsort.runner.discovery import find_files
from streamsort.runner.inputs import InputFormat
from streamsort.runner.job import Job
from streamsort.runner.outputs import OutputFormat
from streamsort.runner.programs import Command, identity
from streamsort.runner.roles import CommandLine, is_built_in, program_for, require_matching_formats
from streamsort.runner.splits import LOCAL_BLOCK, Split, cut, require_text, take_snapshot
from streamsort.runner.task import Program
from streamsort.runner.workspace import Shipped, Workspace, parse_shipped

_LONGEST_LIST = 8000  # for a variable, since a long environment keeps any command from starting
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
    parallel: int | None = None  # the most tasks at once
    # The rest is for mrjob.
    whole_files: bool = False  # one map task for each file, however long
    always_fills_cores: bool = False  # even where each further split makes a part file
    block: int = LOCAL_BLOCK
    takes_hidden_files: bool = False  # those that are named outright
    lender: Lender | None = None

    def job(self) -> Job:
        settings = JobSettings(self.properties, self.input_class, self.output_class)
        if self.whole_files:
            settings.input = replace(settings.input, whole_files=True)
        streams = settings.streams
        shipped = [
            *self.shipped,
            *parse_shipped(settings.tasks.files, is_archive=False),
            *parse_shipped(settings.tasks.archives, is_archive=True),
        ]

        map_input = _VALUES_ALONE if streams.ignore_key else streams.map_input
        reduce_formats = streams.reduce_input, streams.reduce_output
        mapper = program_for("mapper", self.mapper, shipped, map_input, streams.map_output)
        combiner = program_for("combiner", self.combiner, shipped, *reduce_formats)
        reducer = program_for("reducer", self.reducer, shipped, *reduce_formats)
        warnings = list(_warnings(settings, mapper, combiner, reducer, shipped))
        if isinstance(reducer, Aggregate):
            combiner = Aggregate(final=False)
        if settings.reducers == 0:
            combiner = reducer = identity
        shuffled = streams.map_output if isinstance(mapper, Command) else _UNCUT_TEXT
        written = reducer.writes if isinstance(reducer, Command) else shuffled
        require_matching_formats(shuffled, combiner, reducer)

        room = capacity.fit(settings, self.parallel, combiner is not identity)
        tuning = copy(settings.tuning)
        tuning.memory = room.buffer
        fills_cores = settings.reducers or self.always_fills_cores
        order = _order(settings, shuffled, mapper, reducer)
        splits = self._splits(settings, room.cores if fills_cores else 1)
        commands = [each.words for each in (mapper, combiner, reducer) if isinstance(each, Command)]
        inputs = {*self.inputs, *(piece.path for split in splits for piece in split.pieces)}
        lender = self.lender or self._local_mode_lender()
        return Job(
            splits=splits,
            input_format=_input_format(settings, mapper),
            mapper=mapper,
            combiner=None if combiner is identity else combiner,
            reducer=reducer,
            reducers=settings.reducers,
            order=order.by_key_alone(),
            partitioner=settings.ordering.partitioner(shuffled, max(1, settings.reducers)),
            output=globs.local_path(self.output),
            output_format=self._output_format(settings, written),
            settings=settings,
            tuning=tuning,
            capacity=room,
            properties=self.properties.with_plain_text(dict(self._implied_properties(splits))),
            environment=self.environment,
            workspace=lender.beforehand(Workspace(shipped), commands, inputs),
            lender=lender,
            warnings=[*settings.warnings, *warnings],
        )

    def _local_mode_lender(self) -> Lender:
        python_path = self.environment.get("PYTHONPATH", "").split(os.pathsep)
        return Lender("-files", runs_here=True, module_path=[".", *python_path, ".."])

    def _splits(self, settings: JobSettings, cores: int) -> list[Split]:
        patterns = list(self.inputs)
        if settings.input.more_paths:
            patterns = globs.split_list(settings.input.more_paths) + patterns
        paths = find_files(patterns, settings.input, self.takes_hidden_files)
        files = [take_snapshot(path) for path in paths]
        if not self.whole_files:
            for file in files:
                require_text(file.path, settings.input)
        return cut(files, settings.input, cores, self.block)

    def _output_format(self, settings: JobSettings, written: RecordFormat) -> OutputFormat:
        has_values = written.separator != b""
        separator = settings.output.separator or b"\t"
        return OutputFormat(
            lines=RecordFormat(separator=separator if has_values else b""),
            as_text=_BINARY_AS_TEXT.get(written.name),
            suffix=settings.output.suffix,
            lazy=self.lazy_output,
        )

    def _implied_properties(self, splits: Sequence[Split]) -> Iterator[tuple[str, str]]:
        """Streaming records its options as properties, which a task may look at."""
        commands = {"map": self.mapper, "combine": self.combiner, "reduce": self.reducer}
        for step, command in commands.items():
            if isinstance(command, str) and not is_built_in(command):
                yield f"stream.{step}.streamprocessor", quote_plus(os.fsencode(command))
        yield names.INPUT_FORMAT, self.input_class or names.TEXT_INPUT
        yield names.OUTPUT_FORMAT, self.output_class or names.TEXT_OUTPUT
        yield names.INPUT_PATHS, ",".join(map(_as_uri, self.inputs))[:_LONGEST_LIST]
        files = {piece.path for split in splits for piece in split.pieces}
        yield "mapreduce.input.fileinputformat.numinputfiles", str(len(files))
        for name, value in always_set().items():
            if name not in self.properties:
                yield name, value


def _as_uri(path: str) -> str:
    return f"file:{os.path.abspath(globs.local_path(path))}"


def _input_format(settings: JobSettings, mapper: Program) -> InputFormat:
    if mapper is identity:
        return InputFormat(settings.input, "text", ignore_key=False)
    return InputFormat(settings.input, settings.streams.map_input.name, settings.streams.ignore_key)


def _order(
    settings: JobSettings, shuffled: RecordFormat, mapper: Program, reducer: Program
) -> Order:
    if mapper is not identity or settings.input.lines.separator or not settings.reducers:
        return settings.ordering.order(shuffled, settings.warnings.append)
    if settings.input.tags or reducer is not identity or settings.reducers > 1:
        raise UsageError(
            "these reducers cannot take the keys, which are byte offsets; add -mapper cat"
        )
    return Order((KeyField(collation=COLLATIONS["hadoop-numeric"]),))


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
