"""A job's properties, read once into typed settings.

Every value is checked here, so a bad one stops the job before any task has started.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass

from streamsort._core import LineEnds
from streamsort.base.errors import UsageError, quoted
from streamsort.hadoop import audit, names
from streamsort.hadoop.ordering import Ordering, read_key_fields
from streamsort.hadoop.properties import Properties, known_class
from streamsort.hadoop.tuning import Tuning
from streamsort.records.formats import RecordFormat

# Lines as Hadoop reads them, from a file or from a command: LF, CRLF and a lone CR each end one.
WHOLE_LINES = RecordFormat(separator=b"", line_ends=LineEnds.ANY)

_INPUT_CLASSES = (
    names.TEXT_INPUT,
    names.KEY_VALUE_INPUT,
    names.N_LINE_INPUT,
    names.COMBINED_INPUT,
    names.STREAM_INPUT,
)
_CODEC_SUFFIXES = {
    names.CODECS + "DefaultCodec": ".deflate",
    names.CODECS + "DeflateCodec": ".deflate",
    names.CODECS + "GzipCodec": ".gz",
    names.CODECS + "BZip2Codec": ".bz2",
    names.CODECS + "ZStandardCodec": ".zst",
}
# For each of the four streams, the properties that say where a text key ends.
_KEY_ENDS = {
    names.MAP_INPUT: (names.MAP_INPUT_SEPARATOR, None),
    names.MAP_OUTPUT: (names.SEPARATOR, names.KEY_FIELDS),
    names.REDUCE_INPUT: (names.REDUCE_INPUT_SEPARATOR, None),
    names.REDUCE_OUTPUT: (names.REDUCE_OUTPUT_SEPARATOR, names.REDUCE_KEY_FIELDS),
}


@dataclass(frozen=True)
class InputSettings:
    """Which files are read, how they are split, and what a record is."""

    lines: RecordFormat = WHOLE_LINES  # has a separator if each line holds a key and a value
    long_delimiter: bytes = b""  # if it is not empty, it ends each record, and lines do not count
    tags: tuple[bytes, bytes] | None = None  # likewise, these begin and end each record
    line_limit: int | None = None  # lines of this many bytes or more are skipped
    more_paths: str = ""  # a list with commas, read before those of -input
    recursive: bool = False
    ignore_subfolders: bool = False
    maps: int = 1  # the least number of splits to aim for
    most_maps: int | None = None
    smallest_split: int = 1
    block_size: int | None = None
    lines_per_map: int | None = None  # set only for NLineInputFormat
    combines_files: bool = False  # as CombineTextInputFormat does
    largest_split: int | None = None  # only for that
    whole_files: bool = False

    @property
    def has_lines(self) -> bool:
        return not (self.long_delimiter or self.tags)

    @property
    def may_be_cut_anywhere(self) -> bool:
        return not (self.whole_files or self.tags or self.lines_per_map)


@dataclass(frozen=True)
class StreamSettings:
    """What the commands read and write. A combiner goes by the reducer's formats."""

    map_input: RecordFormat
    map_output: RecordFormat
    reduce_input: RecordFormat
    reduce_output: RecordFormat
    ignore_key: bool  # the mapper is given values alone


@dataclass(frozen=True)
class TaskSettings:
    may_fail: bool  # a command's exit status is ignored
    reporter_prefix: str
    variable_limit: int | None  # on the length of a property's value in the environment
    most_unique_values: int | None  # for `aggregate`
    files: tuple[str, ...]  # to ship, as lists with commas
    archives: tuple[str, ...]
    map_variables: Mapping[str, str]
    reduce_variables: Mapping[str, str]


@dataclass(frozen=True)
class Concurrency:
    """How many tasks of one kind run at a time."""

    wanted: int | None
    limit: int | None

    def on(self, cores: int) -> int:
        count = self.wanted or cores
        return min(count, self.limit or count)


@dataclass(frozen=True)
class OutputSettings:
    separator: bytes | None
    suffix: str  # of each part file, which also names its codec
    mark_success: bool


class JobSettings:
    """`input_class` and `output_class` are the values of -inputformat and -outputformat."""

    def __init__(
        self, properties: Properties, input_class: str | None, output_class: str | None
    ) -> None:
        input_class = known_class(input_class or names.TEXT_INPUT, "-inputformat", _INPUT_CLASSES)
        known_class(output_class or names.TEXT_OUTPUT, "-outputformat", [names.TEXT_OUTPUT])
        audit.refuse_unsupported(properties)
        self._properties = properties
        self.warnings = audit.job_warnings(properties)

        self.ordering = Ordering.read(properties)
        self.tuning = Tuning.read(properties)
        self.reducers = 1 if self.ordering.reducers is None else self.ordering.reducers
        self.input = self._read_input(input_class)
        self.streams = self._read_streams(input_class)
        self.tasks = self._read_tasks()
        self.maps_at_once = self._read_concurrency(names.LOCAL_MAPS, names.RUNNING_MAPS)
        self.reduces_at_once = self._read_concurrency(names.LOCAL_REDUCES, names.RUNNING_REDUCES)
        self.output = self._read_output()
        if self.reducers == 0:
            self._ignore(names.COMPARATOR, "a job with no reducers does not sort")
        if self.ordering.sort_fields is None and self.ordering.partition_fields is None:
            reason = f"it is for KeyFieldBased classes; did you mean {names.SEPARATOR}?"
            self._ignore(names.KEY_FIELD_SEPARATOR, reason)
        self.warnings += properties.ignored

    def _ignore(self, name: str, reason: str) -> None:
        if name in self._properties:
            self.warnings.append(audit.ignored_by_hadoop(name, reason))

    def _limit(self, name: str) -> int | None:
        """A number where -1 means that there is no limit."""
        limit = self._properties.integer(name, least=-1)
        return None if limit == -1 else limit

    def _read_input(self, input_class: str) -> InputSettings:
        properties = self._properties
        lines_per_map = None
        if input_class == names.N_LINE_INPUT:
            lines_per_map = properties.integer(names.LINES_PER_MAP, least=1) or 1
        else:
            self._ignore(names.LINES_PER_MAP, f"add -inputformat {names.N_LINE_INPUT}")
        if input_class != names.COMBINED_INPUT:
            self._ignore(names.LARGEST_SPLIT, f"set {names.MAPS} or {names.BLOCK_SIZE}")
        delimiter = self._read_delimiter(input_class)
        return InputSettings(
            lines=self._read_lines(input_class, delimiter),
            long_delimiter=delimiter if len(delimiter) > 1 else b"",
            tags=self._read_tags(input_class),
            line_limit=properties.integer(names.LINE_LIMIT),
            more_paths=properties.get(names.INPUT_PATHS, ""),
            recursive=properties.boolean(names.RECURSIVE),
            ignore_subfolders=properties.boolean(names.IGNORE_SUBFOLDERS),
            maps=properties.integer(names.MAPS) or 1,
            most_maps=self._limit(names.MOST_MAPS),
            smallest_split=properties.integer(names.SMALLEST_SPLIT) or 1,
            block_size=properties.integer(names.BLOCK_SIZE, least=1),
            lines_per_map=lines_per_map,
            combines_files=input_class == names.COMBINED_INPUT,
            largest_split=properties.integer(names.LARGEST_SPLIT),
        )

    def _read_delimiter(self, input_class: str) -> bytes:
        if input_class in (names.TEXT_INPUT, names.COMBINED_INPUT):
            return self._properties.separator(names.RECORD_DELIMITER) or b""
        self._ignore(names.RECORD_DELIMITER, "only TextInputFormat takes it")
        return b""

    def _read_tags(self, input_class: str) -> tuple[bytes, bytes] | None:
        if input_class != names.STREAM_INPUT or names.RECORD_READER not in self._properties:
            self._ignore(names.RECORD_READER, "give -inputreader, and no -inputformat")
            return None
        begin, end = map(self._properties.separator, (names.BEGIN_TAG, names.END_TAG))
        if not (begin and end):
            raise UsageError("write -inputreader 'StreamXmlRecordReader,begin=TEXT,end=TEXT'")
        return begin, end

    def _read_lines(self, input_class: str, delimiter: bytes) -> RecordFormat:
        lines = WHOLE_LINES
        if len(delimiter) == 1:
            lines = lines.replace(terminator=delimiter, line_ends=LineEnds.EXACT)
        has_no_reader = (
            input_class == names.STREAM_INPUT and names.RECORD_READER not in self._properties
        )
        if input_class != names.KEY_VALUE_INPUT and not has_no_reader:
            self._ignore(names.KEY_VALUE_SEPARATOR, "add -inputformat KeyValueTextInputFormat")
            return lines
        text = self._properties.get(names.KEY_VALUE_SEPARATOR, "\t")
        separator = text.encode("utf-16-le", "surrogatepass")[:1]  # Java's first char, as a byte
        if len(text) > 1 or not text.isascii():
            self.warnings.append(
                f"as in Hadoop, {names.KEY_VALUE_SEPARATOR} is cut to one byte, {quoted(separator)}"
            )
        return lines.replace(separator=separator)

    def _read_streams(self, input_class: str) -> StreamSettings:
        map_input = self._read_stream(names.MAP_INPUT)
        if map_input.is_text and map_input.separator:
            ignore_key = self._properties.boolean(names.IGNORE_KEY, input_class == names.TEXT_INPUT)
        else:
            self._ignore(names.IGNORE_KEY, f"it needs {names.MAP_INPUT}=text")
            ignore_key = False
        return StreamSettings(
            map_input,
            self._read_stream(names.MAP_OUTPUT),
            self._read_stream(names.REDUCE_INPUT),
            self._read_stream(names.REDUCE_OUTPUT),
            ignore_key,
        )

    def _read_stream(self, stream: str) -> RecordFormat:
        properties = self._properties
        kind = properties.get(stream, "text").lower()
        separator_name, count_name = _KEY_ENDS[stream]
        if kind not in ("text", "typedbytes", "rawbytes", "keyonlytext"):
            choices = "text, typedbytes, rawbytes or keyonlytext"
            self.warnings.append(
                f"Hadoop takes the format {quoted(kind)} for text; -io takes {choices}"
            )
            kind = "text"
        if kind == "text":
            key_fields = read_key_fields(properties, count_name) if count_name else None
            return WHOLE_LINES.replace(
                separator=properties.separator(separator_name) or b"\t", key_fields=key_fields or 1
            )
        for name in filter(None, (separator_name, count_name)):
            self._ignore(name, f"{kind} records have no fields")
        return WHOLE_LINES if kind == "keyonlytext" else RecordFormat(kind)

    def _read_tasks(self) -> TaskSettings:
        properties = self._properties
        return TaskSettings(
            may_fail=not properties.boolean(names.EXIT_IS_FAILURE, True),
            reporter_prefix=properties.get(names.REPORTER_PREFIX, "reporter:"),
            variable_limit=self._limit(names.VARIABLE_LIMIT),
            most_unique_values=properties.integer(names.MOST_UNIQUE_VALUES),
            files=tuple(filter(None, map(properties.get, names.SHIPPED_FILES))),
            archives=tuple(filter(None, map(properties.get, names.SHIPPED_ARCHIVES))),
            map_variables=self._read_variables(names.MAP_VARIABLES),
            reduce_variables=self._read_variables(names.REDUCE_VARIABLES),
        )

    def _read_variables(self, name: str) -> dict[str, str]:
        """From a list like `A=1,PATH=$PATH:bin`, and from properties like `NAME.A`."""
        properties = self._properties
        listed = properties.get(name, properties.get(names.TASK_VARIABLES, ""))
        variables = dict(re.findall(r"(?:^|,)\s*(\w+)\s*=([^,]*)", listed))
        for each in properties:
            if each.startswith(f"{name}."):
                variables[each.removeprefix(f"{name}.")] = properties[each]
        return {
            variable: re.sub(r"\$(\w+)", lambda used: os.environ.get(used[1], ""), value)
            for variable, value in variables.items()
        }

    def _read_concurrency(self, in_local_mode: str, on_a_cluster: str) -> Concurrency:
        return Concurrency(
            self._properties.integer(in_local_mode, least=1), self._limit(on_a_cluster)
        )

    def _read_output(self) -> OutputSettings:
        properties = self._properties
        suffix = ""
        if properties.boolean(names.COMPRESS_OUTPUT):
            codec = properties.java_class(names.OUTPUT_CODEC, tuple(_CODEC_SUFFIXES))
            suffix = _CODEC_SUFFIXES[codec] if codec else ".deflate"
        else:
            self._ignore(names.OUTPUT_CODEC, f"add -D {names.COMPRESS_OUTPUT}=true")
        return OutputSettings(
            properties.separator(names.OUTPUT_SEPARATOR),
            suffix,
            properties.boolean(names.MARK_SUCCESS, True),
        )
