"""A Hadoop Streaming job's settings, as a Job."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import quote_plus

from streamsort._core import LineEnds
from streamsort.base.errors import UsageError, quoted
from streamsort.hadoop import java, ordering
from streamsort.hadoop.properties import Properties
from streamsort.hadoop.tuning import tuning_from
from streamsort.hadoop.words import split_command
from streamsort.records.formats import RecordFormat
from streamsort.runner import splits
from streamsort.runner.aggregate import Aggregate
from streamsort.runner.inputs import InputFormat
from streamsort.runner.job import Job, Program
from streamsort.runner.outputs import OutputFormat
from streamsort.runner.programs import Command, identity
from streamsort.runner.workspace import Shipped
from streamsort.system.limits import usable_cpus

INPUT_FORMAT = "mapred.input.format.class"
OUTPUT_FORMAT = "mapred.output.format.class"
OUTPUT_SEPARATOR = "mapreduce.output.textoutputformat.separator"
IO_NAMES = ("stream.map.input", "stream.map.output", "stream.reduce.input", "stream.reduce.output")
WHOLE_LINES = RecordFormat(separator=b"", line_ends=LineEnds.ANY)

MAPRED = "org.apache.hadoop.mapred."
_TEXT, _KEY_VALUE = MAPRED + "TextInputFormat", MAPRED + "KeyValueTextInputFormat"
_N_LINES = MAPRED + "lib.NLineInputFormat"
_IDENTITIES = (MAPRED + "lib.IdentityMapper", MAPRED + "lib.IdentityReducer")
_JAVA_CLASS = re.compile(r"(?:[a-z]\w*\.){2,}[A-Z][\w$]+")
_OUTPUT = "mapreduce.output.fileoutputformat."
_CODECS = "org.apache.hadoop.io.compress."
_SUFFIXES = {
    _CODECS + "DefaultCodec": ".deflate",
    _CODECS + "DeflateCodec": ".deflate",
    _CODECS + "GzipCodec": ".gz",
    _CODECS + "BZip2Codec": ".bz2",
    _CODECS + "ZStandardCodec": ".zst",
}
_SPELLINGS = {"typedbytes": java.typedbytes_text, "rawbytes": java.rawbytes_text}


class Streaming(NamedTuple):
    """A command is Streaming's one string, or its words."""

    inputs: Sequence[str]
    output: str
    properties: Properties
    mapper: str | Sequence[str] | None = None
    combiner: str | Sequence[str] | None = None
    reducer: str | Sequence[str] | None = None
    environment: Mapping[str, str] = {}
    shipped: Sequence[Shipped] = ()
    lazy_output: bool = False

    def job(self, cores: int | None = None, block: int = splits.LOCAL_BLOCK) -> Job:
        """Input is cut to suit `cores`: by default all, unless each cut makes a part file."""
        properties = self.properties
        reducers = properties.integer(ordering.REDUCERS, 1)
        map_input, map_output, reduce_input, reduce_output = map(self._format, IO_NAMES)
        input_format = self._input_format(map_input)
        if input_format.ignore_key:
            map_input = WHOLE_LINES._replace(line_ends=LineEnds.EXACT)
        mapper = self._program("map", "mapper", self.mapper, map_input, map_output)
        combiner = self._program("combine", "combiner", self.combiner, reduce_input, reduce_output)
        reducer = self._program("reduce", "reducer", self.reducer, reduce_input, reduce_output)
        if isinstance(reducer, Aggregate):
            combiner = Aggregate(final=False)
        if mapper is identity:
            input_format, map_output = self._without_mapper(input_format, reducers)
        if reducers and isinstance(reducer, Command) and map_output.name != reduce_input.name:
            raise UsageError("stream.map.output and stream.reduce.input must name one format")
        last = reduce_output if reducers and isinstance(reducer, Command) else map_output
        return Job(
            input_format=input_format,
            mapper=mapper,
            combiner=None if combiner is identity else combiner,
            reducer=reducer,
            reducers=reducers,
            order=ordering.order_from(properties, map_output).by_key_alone(),
            partitioner=ordering.partitioner_from(properties, map_output, max(1, reducers)),
            output=splits.local_path(self.output),
            output_format=self._output_format(last),
            properties=properties,
            tuning=tuning_from(properties),
            environment=self.environment,
            shipped=self.shipped,
            splits=self._splits(cores or (usable_cpus() if reducers else 1), block),
        )

    def _format(self, name: str) -> RecordFormat:
        kind = self.properties.get(name, "text").lower()
        if kind in _SPELLINGS:
            return RecordFormat(kind)
        if kind == "keyonlytext":
            return WHOLE_LINES
        if kind != "text":
            choices = "text, typedbytes, rawbytes or keyonlytext"
            raise UsageError(f"-io and {name} take {choices}, not {quoted(kind)}")
        return WHOLE_LINES._replace(
            separator=ordering.separator(self.properties, f"{name}.field.separator"),
            key_fields=ordering.key_fields(self.properties, f"stream.num.{name[7:]}.key.fields"),
        )

    def _input_class(self) -> str:
        return self.properties.java_class(INPUT_FORMAT, (_TEXT, _KEY_VALUE, _N_LINES)) or _TEXT

    def _input_format(self, map_input: RecordFormat) -> InputFormat:
        lines, kind = WHOLE_LINES, self._input_class()
        if delimiter := os.fsencode(self.properties.get("textinputformat.record.delimiter", "")):
            if len(delimiter) > 1 or kind != _TEXT:
                raise UsageError(
                    "textinputformat.record.delimiter is supported as one byte, for TextInputFormat"
                )
            lines = lines._replace(terminator=delimiter, line_ends=LineEnds.EXACT)
        if kind == _KEY_VALUE:
            name = "mapreduce.input.keyvaluelinerecordreader.key.value.separator"
            lines = lines._replace(separator=ordering.separator(self.properties, name)[:1])
        ignore_key = self.properties.boolean("stream.map.input.ignoreKey", kind == _TEXT)
        can_ignore = map_input.is_text and bool(map_input.separator)
        return InputFormat(lines, map_input.name, ignore_key and can_ignore)

    def _without_mapper(
        self, input: InputFormat, reducers: int
    ) -> tuple[InputFormat, RecordFormat]:
        if reducers and not input.lines.separator:
            raise UsageError("with no mapper the keys are byte offsets; add -mapper cat")
        any_fields = RecordFormat(key_fields=2**31)
        return InputFormat(input.lines, "text", ignore_key=False), any_fields

    def _splits(self, cores: int, block: int) -> list[splits.Split]:
        files = splits.find_files(self.inputs, self.properties)
        if self._input_class() != _N_LINES:
            return splits.cut_by_size(files, self.properties, cores, block)
        each = self.properties.integer("mapreduce.input.lineinputformat.linespermap", 1, least=1)
        return splits.cut_by_lines(files, each)

    def _program(
        self,
        step: str,
        role: str,
        command: str | Sequence[str] | None,
        reads: RecordFormat,
        writes: RecordFormat,
    ) -> Program:
        if command is None or command in _IDENTITIES:
            return identity
        if isinstance(command, str):
            if role == "reducer" and command.lower() == "aggregate":
                return Aggregate(final=True)
            if _JAVA_CLASS.fullmatch(command):
                raise UsageError(f"the Java class {quoted(command)} cannot be the {role} here")
            self.properties[f"stream.{step}.streamprocessor"] = quote_plus(os.fsencode(command))
            command = split_command(command)
        if not command:
            raise UsageError(f"the {role} is empty")
        program = next((s.name for s in self.shipped if s.path == command[0]), command[0])
        return Command(role, [program, *command[1:]], reads, writes)

    def _output_format(self, written: RecordFormat) -> OutputFormat:
        properties = self.properties
        properties.java_class(OUTPUT_FORMAT, [MAPRED + "TextOutputFormat"])
        suffix = ""
        if properties.boolean(_OUTPUT + "compress"):
            codec = properties.java_class(_OUTPUT + "compress.codec", tuple(_SUFFIXES))
            suffix = _SUFFIXES.get(codec, ".deflate")
        separator = written.separator and ordering.separator(properties, OUTPUT_SEPARATOR)
        return OutputFormat(
            RecordFormat(separator=separator),
            _SPELLINGS.get(written.name),
            suffix,
            self.lazy_output,
        )
