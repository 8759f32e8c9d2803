"""The command line of `mapred streaming`, as a description of a job.

Words are parsed by Hadoop's rules. Every option is honoured, refused by name, or, where Hadoop
would drop it too, named in a warning.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from streamsort.base.errors import UsageError, quoted
from streamsort.hadoop import conf_files, globs, names
from streamsort.hadoop.properties import Properties, known_class
from streamsort.runner.streaming import Streaming
from streamsort.runner.workspace import Shipped, parse_shipped

_GENERIC = ("D", "files", "archives", "conf", "libjars", "fs", "jt")
_LISTS = ("input", "file")
_SINGLE = (
    *("output", "mapper", "combiner", "reducer", "numReduceTasks", "partitioner", "io"),
    *("inputformat", "outputformat", "inputreader", "mapdebug", "reducedebug"),
    *("dfs", "additionalconfspec"),
)
_REPEATED = ("cmdenv", "jobconf", "cacheFile", "cacheArchive")
_OUR_VALUES = ("parallel", "task")
_OUR_FLAGS = ("stats", "check-order", "check-combiner")
_FLAGS = ("lazyOutput", "verbose", "debug", "background", "help", "info", "version", *_OUR_FLAGS)
_ALL = (*_GENERIC, *_LISTS, *_SINGLE, *_REPEATED, *_OUR_VALUES, *_FLAGS)

_FOR_PROPERTIES = {
    "numReduceTasks": names.REDUCERS,
    "partitioner": names.PARTITIONER,
    "mapdebug": "mapreduce.map.debug.script",
    "reducedebug": "mapreduce.reduce.debug.script",
    "fs": "fs.defaultFS",
    "dfs": "fs.defaultFS",
}
_NEVER_NEEDED = {
    "libjars": "no Java runs here",
    "debug": "-verbose shows the tasks' stderr",
    "background": "for that, end the command with &",
}


class Options:
    """Hadoop's own rules: one dash or two, `=` only in generic options, and open-ended lists."""

    def __init__(self, words: Sequence[str]) -> None:
        self._values: dict[str, list[str]] = {}
        rest = iter(words)
        name = ""
        for word in rest:
            if name in _LISTS and not word.startswith("-"):
                self._add(name, word)
            elif word.startswith("-D") and word != "-D":
                name = "D"
                self._add(name, word.removeprefix("-D"))
            elif joined := re.fullmatch(f"--?({'|'.join(_GENERIC + _OUR_VALUES)})=(.*)", word):
                name = joined[1]
                self._add(name, joined[2])
            else:
                name = _option_name(word)
                value = "" if name in _FLAGS else next(rest, None)
                if value is None:
                    raise UsageError(f"{word} needs a value")
                self._add(name, value)

    def __contains__(self, name: str) -> bool:
        return name in self._values

    def all(self, *option_names: str) -> list[str]:
        return [value for name in option_names for value in self._values.get(name, [])]

    def first(self, name: str) -> str | None:
        return next(iter(self.all(name)), None)

    def streaming(self) -> Streaming:
        output, reducer = self.first("output"), self.first("reducer")
        if "input" not in self or not output:
            raise UsageError("-input and -output are required; try streamsort-run -help")
        input_class = self.first("inputformat")
        if input_class and "." not in input_class:
            input_class = names.MAPRED + input_class
        variables = (definition.partition("=") for definition in self.all("cmdenv"))
        return Streaming(
            inputs=[path for paths in self.all("input") for path in globs.split_list(paths)],
            output=output,
            properties=self._properties(),
            mapper=self.first("mapper"),
            combiner=self.first("combiner"),
            reducer=None if reducer == "NONE" else reducer,
            environment={name: value for name, equals, value in variables if name and equals},
            shipped=self._shipped(),
            lazy_output="lazyOutput" in self,
            input_class=input_class or (names.STREAM_INPUT if "inputreader" in self else None),
            output_class=self.first("outputformat"),
            parallel=self._parallel(),
        )

    def warnings(self, has_reducers: bool) -> Iterator[str]:
        for name in _SINGLE:
            for later in dict.fromkeys(self.all(name)[1:]).keys() - {self.first(name)}:
                yield f"-{name} is given twice, and Hadoop ignores the second, {quoted(later)}"
        for definition in self.all("cmdenv"):
            if definition.find("=") < 1:
                yield f"Hadoop ignores -cmdenv {quoted(definition)}; write NAME=VALUE"
        for name, reason in _NEVER_NEEDED.items():
            if name in self:
                yield f"-{name} is ignored; {reason}"
        if self.first("jt") not in (None, "local"):
            yield "-jt is ignored; the job runs on this machine"
        if self.first("reducer") == "NONE" and self.first("numReduceTasks") not in (None, "0"):
            yield "-numReduceTasks is ignored, since -reducer NONE means no reduce tasks"
        if "partitioner" in self and not has_reducers:
            yield "-partitioner is ignored, since the job has no reduce tasks"

    def _add(self, name: str, value: str) -> None:
        if name in _GENERIC and self._values.keys() - {*_GENERIC, *_OUR_VALUES, *_OUR_FLAGS}:
            raise UsageError(f"Hadoop reads -{name} only before the other options; move it forward")
        without_outer_quotes = re.sub(r'\A"([^"]*)"\Z', r"\1", value)
        self._values.setdefault(name, []).append(without_outer_quotes)

    def _properties(self) -> Properties:
        """An option that stands for a property wins over a -D, and that over a file."""
        properties = Properties()
        conf_files.read_into(properties, self.all("conf", "additionalconfspec"))
        for definition in self.all("D", "jobconf"):
            properties.define(definition)
        for option, name in _FOR_PROPERTIES.items():
            if value := self.first(option):
                properties[name] = value
        if self.first("reducer") == "NONE":
            properties[names.REDUCERS] = "0"
        if io_format := self.first("io"):
            properties.update(dict.fromkeys(names.STREAMS, io_format))
        if reader := self.first("inputreader"):
            properties.update(_reader_properties(reader))
        return properties

    def _shipped(self) -> list[Shipped]:
        for uri in self.all("cacheFile", "cacheArchive"):
            if "#" not in uri:
                raise UsageError(f"-cacheFile and -cacheArchive need a name; write {uri}#NAME")
        return [
            *parse_shipped(self.all("file", "files", "cacheFile"), is_archive=False),
            *parse_shipped(self.all("archives", "cacheArchive"), is_archive=True),
        ]

    def _parallel(self) -> int | None:
        if not (given := self.all("parallel")):
            return None
        text = given[-1]
        if not (text.isdecimal() and int(text) > 0):
            raise UsageError(f"--parallel takes a whole number of at least 1, not {quoted(text)}")
        return int(text)


def _option_name(word: str) -> str:
    name = word.removeprefix("-").removeprefix("-")
    if word.startswith("-") and name in _ALL:
        return name
    from difflib import get_close_matches

    name, equals, value = name.partition("=")
    if not word.startswith("-"):
        advice = "if it is part of a command, put quotes around the whole command"
    elif equals and name in _ALL:
        advice = f"write -{name} {quoted(value)}"
    elif near := get_close_matches(name, _ALL, n=1, cutoff=0.7):
        advice = f"did you mean -{near[0]}?"
    else:
        advice = "try streamsort-run -help"
    raise UsageError(f"{quoted(word)} is not an option; {advice}")


def _reader_properties(reader: str) -> Iterator[tuple[str, str]]:
    """From a value like `StreamXmlRecordReader,begin=<p>,end=</p>`."""
    java_class, *settings = reader.split(",")
    if java_class == names.XML_READER.rpartition(".")[2]:
        java_class = names.XML_READER
    yield names.RECORD_READER, known_class(java_class, "-inputreader", [names.XML_READER])
    for setting in settings:
        name, _, value = setting.partition("=")
        yield f"stream.recordreader.{name}", value
