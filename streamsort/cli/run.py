"""The `streamsort-run` command: the command line of `mapred streaming`, on this machine.

Words are parsed by Hadoop's rules. Every option is honoured, refused by name, or, where Hadoop
would drop it too, named in a warning.
"""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Sequence
from tempfile import gettempdir
from typing import NoReturn

from streamsort import __version__
from streamsort.base.errors import UsageError, quoted
from streamsort.cli import exits
from streamsort.hadoop import globs, names
from streamsort.hadoop.properties import Properties
from streamsort.runner import counters
from streamsort.runner.check import Variation, check_combiner
from streamsort.runner.console import Console
from streamsort.runner.discovery import MissingInput
from streamsort.runner.engine import run_job
from streamsort.runner.job import Job
from streamsort.runner.streaming import Streaming
from streamsort.runner.workspace import parse_shipped
from streamsort.system.folders import OutputExists, scratch_folder

_HELP = """\
Example:
  streamsort-run -files map.py,reduce.py -input logs -output counts \\
      -mapper map.py -combiner reduce.py -reducer reduce.py -numReduceTasks 4

Usage: streamsort-run [GENERIC OPTION]... -input PATH... -output DIR [OPTION]...
Run a Hadoop Streaming job on this machine's cores, with no JVM.

Generic options, which come first:
  -D NAME=VALUE          set a property
  -files A,B#NAME        put files or folders in each task's folder
  -archives A,B#NAME     unpack zip, jar, tar or tar.gz files there

Options:
  -input PATH...         files, folders or globs
  -output DIR            a new folder for the part files
  -mapper CMD            a command; as in Hadoop, there is no shell
  -combiner CMD
  -reducer CMD           a command, NONE or aggregate
  -numReduceTasks N      default 1; with 0 there is no sort
  -partitioner CLASS     HashPartitioner or KeyFieldBasedPartitioner, by full name
  -inputformat CLASS     TextInputFormat, KeyValueTextInputFormat or NLineInputFormat
  -outputformat CLASS    TextOutputFormat, by full name
  -io NAME               text, typedbytes, rawbytes or keyonlytext
  -file PATH...          like -files
  -cmdenv NAME=VALUE     set a variable in the tasks
  -lazyOutput            write no empty part files
  -verbose               show the tasks' stderr
  --check-combiner       first check that the combiner does not change the answer
  -help, -version

Exit status: 0 on success, 5 for a missing input or an existing output, 1 otherwise.
"""
_GENERIC = ("D", "files", "archives")
_LISTS = ("input", "file")
_VALUES = (
    *("output", "mapper", "combiner", "reducer", "numReduceTasks", "partitioner"),
    *("inputformat", "outputformat", "io", "cmdenv", "jobconf"),
)
_FLAGS = ("lazyOutput", "verbose", "check-combiner", "help", "info", "version")
_UNSUPPORTED = (
    *("libjars", "conf", "fs", "jt", "inputreader", "mapdebug", "reducedebug", "background"),
    *("debug", "cacheFile", "cacheArchive", "dfs", "additionalconfspec"),
)


def main() -> NoReturn:
    def status(error: BaseException) -> int:
        return 5 if isinstance(error, MissingInput | OutputExists) else 1

    exits.run_command("streamsort-run", lambda: run(sys.argv[1:]), status)


def run(words: Sequence[str]) -> int:
    options = _Options(words)
    if "version" in options:
        print(f"streamsort-run {__version__}")
        return 0
    if "help" in options or "info" in options:
        print(_HELP, end="")
        return 0
    job = _streaming(options).job()
    exits.clean_up_before_dying()
    console = Console(lambda line: exits.say(f"{line}\n"), os.isatty(2), "verbose" in options)
    for warning in _idle_options(options, job):
        console.warn(warning)
    if "check-combiner" in options and job.combiner:
        _check_combiner(job, console)
    totals = run_job(job, console)
    exits.say(f"{counters.table(totals)}\nOutput directory: {job.output}\n")
    return 0


class _Options:
    """Hadoop's own rules: one dash or two, no `=`, and lists that run to the next option."""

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

    def only(self, name: str) -> str | None:
        values = self.all(name)
        if len(set(values)) > 1:
            raise UsageError(f"-{name} is given twice, and Hadoop would ignore the second")
        return values[0] if values else None

    def _add(self, name: str, value: str) -> None:
        if name in _GENERIC and self._values.keys() - {*_GENERIC, "check-combiner"}:
            raise UsageError(f"Hadoop reads -{name} only before the other options; move it forward")
        without_outer_quotes = re.sub(r'\A"([^"]*)"\Z', r"\1", value)
        self._values.setdefault(name, []).append(without_outer_quotes)


def _option_name(word: str) -> str:
    name = word.removeprefix("-").removeprefix("-")
    if word.startswith("-") and name in _GENERIC + _LISTS + _VALUES + _FLAGS:
        return name
    problem = "is not supported" if name in _UNSUPPORTED else "is not an option"
    raise UsageError(f"{quoted(word)} {problem}; try streamsort-run -help")


def _streaming(options: _Options) -> Streaming:
    output = options.only("output")
    if "input" not in options or not output:
        raise UsageError("-input and -output are required; try streamsort-run -help")
    reducer = options.only("reducer")
    input_class = options.only("inputformat")
    if input_class and "." not in input_class:
        input_class = names.MAPRED + input_class
    return Streaming(
        inputs=[path for paths in options.all("input") for path in globs.split_list(paths)],
        output=output,
        properties=_properties(options),
        mapper=options.only("mapper"),
        combiner=options.only("combiner"),
        reducer=None if reducer == "NONE" else reducer,
        environment=dict(map(_variable, options.all("cmdenv"))),
        shipped=[
            *parse_shipped(options.all("file", "files"), is_archive=False),
            *parse_shipped(options.all("archives"), is_archive=True),
        ],
        lazy_output="lazyOutput" in options,
        input_class=input_class,
        output_class=options.only("outputformat"),
    )


def _properties(options: _Options) -> Properties:
    """An option that stands for a property wins over a -D."""
    properties = Properties()
    for definition in options.all("D", "jobconf"):
        properties.define(definition)
    if reducers := options.only("numReduceTasks"):
        properties[names.REDUCERS] = reducers
    if options.only("reducer") == "NONE":
        properties[names.REDUCERS] = "0"
    if partitioner := options.only("partitioner"):
        properties[names.PARTITIONER] = partitioner
    if io_format := options.only("io"):
        properties.update(dict.fromkeys(names.STREAMS, io_format))
    return properties


def _variable(definition: str) -> tuple[str, str]:
    name, equals, value = definition.partition("=")
    if not (name and equals):
        raise UsageError(f"-cmdenv takes NAME=VALUE, not {quoted(definition)}")
    return name, value


def _idle_options(options: _Options, job: Job) -> Iterator[str]:
    if options.only("reducer") == "NONE" and options.only("numReduceTasks") not in (None, "0"):
        yield "-numReduceTasks is ignored, since -reducer NONE means no reduce tasks"
    if "partitioner" in options and not job.reducers:
        yield "-partitioner is ignored, since the job has no reduce tasks"
    if "check-combiner" in options and not job.combiner:
        yield "--check-combiner has nothing to check, since the job runs no combiner"


def _check_combiner(job: Job, console: Console) -> None:
    def run_varied(vary: Variation, output: str) -> None:
        run_job(vary(job)._replace(output=output), console)

    with scratch_folder(gettempdir()) as scratch:
        check_combiner(run_varied, scratch)
