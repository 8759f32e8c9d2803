"""The `streamsort-run` command: the command line of `mapred streaming`, on this machine."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from tempfile import gettempdir
from typing import NoReturn

from streamsort import __version__
from streamsort.cli import exits
from streamsort.cli.run_options import Options
from streamsort.runner import alone, checks, counters
from streamsort.runner.console import Console
from streamsort.runner.discovery import MissingInput
from streamsort.runner.engine import Finished, run_job
from streamsort.runner.failures import TaskFailed
from streamsort.runner.job import Job
from streamsort.runner.report import report
from streamsort.system.folders import OutputExists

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
  -conf FILE             set the properties in an XML file

Options:
  -input PATH...         files, folders or globs
  -output DIR            a new folder for the part files
  -mapper CMD            a command; as in Hadoop, there is no shell
  -combiner CMD
  -reducer CMD           a command, NONE or aggregate
  -numReduceTasks N      default 1; with 0 there is no sort
  -partitioner CLASS     HashPartitioner or KeyFieldBasedPartitioner, by full name
  -inputformat CLASS     TextInputFormat, KeyValueTextInputFormat, or by full name
                         NLineInputFormat or CombineTextInputFormat
  -inputreader SPEC      StreamXmlRecordReader,begin=TEXT,end=TEXT
  -outputformat CLASS    TextOutputFormat, by full name
  -io NAME               text, typedbytes, rawbytes or keyonlytext
  -file PATH...          like -files
  -cmdenv NAME=VALUE     set a variable in the tasks
  -lazyOutput            write no empty part files
  -verbose               show the tasks' stderr
  -help, -version

Options that Hadoop does not have:
  --stats                report what the job did, and what held it back
  --check-order          first check that the order of values and the splits do not matter
  --check-combiner       first check that the combiner does not change the answer
  --parallel N           the most tasks at a time (default: as the CPUs and memory allow)
  --task NAME            run alone the task that a failure named

Exit status: 0 on success, 5 for a missing input or an existing output, 1 otherwise.
"""


def main() -> NoReturn:
    def status(error: BaseException) -> int:
        return 5 if isinstance(error, MissingInput | OutputExists) else 1

    exits.run_command("streamsort-run", lambda: run(sys.argv[1:]), status)


def run(words: Sequence[str]) -> int:
    options = Options(words)
    if "version" in options:
        print(f"streamsort-run {__version__}")
        return 0
    if "help" in options or "info" in options:
        print(_HELP, end="")
        return 0
    job = options.streaming().job()
    exits.clean_up_before_dying()
    console = Console(lambda line: exits.say(f"{line}\n"), os.isatty(2), "verbose" in options)
    for warning in options.warnings(has_reducers=job.reducers > 0):
        console.warn(warning)
    if task := options.first("task"):
        return alone.save(job, alone.TaskName.parse(task), console).run(console.say)

    def run_trial(vary: checks.Variation | None, output: str) -> None:
        if vary:
            run_job(vary(job)._replace(output=output), console)
        else:
            _run_with_advice(job._replace(output=output), console, words)

    wanted = [check for flag, check in checks.BY_OPTION.items() if flag[2:] in options]
    if checks.COMBINER in wanted and not job.combiner:
        console.warn("--check-combiner has nothing to check, since the job runs no combiner")
        wanted.remove(checks.COMBINER)
    checks.run_checks(wanted, run_trial, console.say, gettempdir())
    finished = _run_with_advice(job._replace(is_measured="stats" in options), console, words)
    console.say(f"{counters.table(finished.counters)}\nOutput directory: {job.output}")
    if "stats" in options:
        console.say(report("The job", job, finished))
    return 0


def _run_with_advice(job: Job, console: Console, words: Sequence[str]) -> Finished:
    try:
        return run_job(job, console)
    except TaskFailed as failure:
        raise alone.with_advice(failure, "streamsort-run", "", words) from None
