"""The `streamsort-run` command: the command line of `mapred streaming`, on this machine."""

from __future__ import annotations

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from tempfile import gettempdir
from typing import NoReturn

from streamsort import __version__
from streamsort.base.errors import UsageError, quoted
from streamsort.cli import exits
from streamsort.hadoop import ordering
from streamsort.hadoop.properties import Properties
from streamsort.runner import counters
from streamsort.runner.check import check_combiner
from streamsort.runner.console import Console
from streamsort.runner.engine import run_job
from streamsort.runner.splits import MissingInput, local_path
from streamsort.runner.streaming import INPUT_FORMAT, IO_NAMES, MAPRED, OUTPUT_FORMAT, Streaming
from streamsort.runner.workspace import Shipped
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
    def status(error: Exception) -> int:
        return 5 if isinstance(error, MissingInput | OutputExists) else 1

    exits.run_command("streamsort-run", lambda: run(sys.argv[1:]), status)


def run(words: Sequence[str]) -> int:
    options = _parse(words)
    if options.keys() & {"help", "info", "version"}:
        print(f"streamsort-run {__version__}" if "version" in options else _HELP.rstrip())
        return 0
    job = _streaming(options).job()
    exits.clean_up_before_dying()
    console = Console(lambda line: exits.say(f"{line}\n"), os.isatty(2), "verbose" in options)
    if "check-combiner" in options:
        with scratch_folder(gettempdir()) as scratch:
            check_combiner(
                lambda vary, to: run_job(vary(job)._replace(output=to), console), scratch
            )
    exits.say(f"{counters.table(run_job(job, console))}\nOutput directory: {job.output}\n")
    return 0


def _parse(words: Sequence[str]) -> dict[str, list[str]]:
    """Hadoop's own rules: one dash or two, no `=`, and lists that run to the next option."""
    options: dict[str, list[str]] = defaultdict(list)
    rest, name = iter(words), ""
    for word in rest:
        if not word.startswith("-") and name in _LISTS:
            options[name].append(_unquoted(word))
            continue
        attached = word[2:] if word.startswith("-D") else ""
        name = "D" if attached else word.removeprefix("-").removeprefix("-")
        if not word.startswith("-") or name not in _GENERIC + _LISTS + _VALUES + _FLAGS:
            problem = "is not supported" if name in _UNSUPPORTED else "is not an option"
            raise UsageError(f"{quoted(word)} {problem}; try streamsort-run -help")
        if name in _GENERIC and options.keys() - _GENERIC - {"check-combiner"}:
            raise UsageError(f"Hadoop reads -{name} only before the other options; move it forward")
        value = "" if name in _FLAGS else attached or next(rest, None)
        if value is None:
            raise UsageError(f"{word} needs a value")
        options[name].append(_unquoted(value))
    return dict(options)


def _unquoted(value: str) -> str:
    return re.sub(r'\A"([^"]*)"\Z', r"\1", value)


def _streaming(options: dict[str, list[str]]) -> Streaming:
    def only(name: str) -> str | None:
        if len(set(options.get(name, []))) > 1:
            raise UsageError(f"-{name} is given twice, and Hadoop would ignore the second")
        return options[name][0] if name in options else None

    if "input" not in options or not (output := only("output")):
        raise UsageError("-input and -output are required; try streamsort-run -help")
    properties = Properties()
    for definition in options.get("D", []) + options.get("jobconf", []):
        properties.define(definition)
    input_format, reducer = only("inputformat"), only("reducer")
    settings = {
        ordering.REDUCERS: "0" if reducer == "NONE" else only("numReduceTasks"),
        ordering.PARTITIONER: only("partitioner"),
        INPUT_FORMAT: input_format and MAPRED * ("." not in input_format) + input_format,
        OUTPUT_FORMAT: only("outputformat"),
        **dict.fromkeys(IO_NAMES, only("io")),
    }
    properties.update((name, value) for name, value in settings.items() if value is not None)
    return Streaming(
        [pattern for paths in options["input"] for pattern in _split_at_commas(paths)],
        output,
        properties,
        only("mapper"),
        only("combiner"),
        None if reducer == "NONE" else reducer,
        dict(map(_variable, options.get("cmdenv", []))),
        list(_shipped(options)),
        "lazyOutput" in options,
    )


def _split_at_commas(paths: str) -> list[str]:
    return [paths] if os.path.exists(paths) else re.split(",(?![^{]*})", paths)


def _variable(definition: str) -> tuple[str, str]:
    name, equals, value = definition.partition("=")
    if not (name and equals):
        raise UsageError(f"-cmdenv takes NAME=VALUE, not {quoted(definition)}")
    return name, value


def _shipped(options: dict[str, list[str]]) -> Iterator[Shipped]:
    for option in ("file", "files", "archives"):
        for paths in options.get(option, []):
            for uri in _split_at_commas(paths):
                path, _, name = (uri, "", "") if os.path.exists(uri) else uri.partition("#")
                path = local_path(path)
                name = name or os.path.basename(os.path.abspath(path))
                yield Shipped(path, name, is_archive=option == "archives")
