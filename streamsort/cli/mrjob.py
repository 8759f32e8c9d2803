"""The `streamsort-mrjob` command: an unmodified mrjob script, on our runner.

The script runs in this process as `python SCRIPT` would run it, and parses its own options. All
that changes is the runner that its jobs get when they name none.
"""

from __future__ import annotations

import atexit
import sys
from collections import deque

from streamsort import __version__
from streamsort.base.errors import UsageError, quoted, reporting
from streamsort.mrjob import ending, server
from streamsort.mrjob.extras import FLAGS, Extras

_HELP = """\
Example:
  streamsort-mrjob word_count.py --output-dir counts books/

Usage: streamsort-mrjob [OPTION]... JOB.py [OPTION or MRJOB OPTION]... [INPUT]...
   or: streamsort-mrjob [OPTION]... -m MODULE ...
Run an mrjob script on this machine's cores, with the answers that a cluster gives.

  --stats            report what each step did, and what held it back
  --check-order      first check that the order of values and the splits do not matter
  --check-combiner   first check that combiners do not change the answer
  --parallel N       the most tasks at a time (default: as the CPUs and memory allow)
  --task NAME        before the script: run alone the task that a failure named

streamsort-mrjob JOB.py --help lists the job's and mrjob's options.
"""


def main() -> None:
    words = deque(sys.argv[1:])
    if words and words[0] in ("-h", "--help", "--version"):
        print(f"streamsort-mrjob {__version__}" if words[0] == "--version" else _HELP.rstrip())
        return
    try:
        extras = _take_extras(words)
    except UsageError as error:
        print(f"streamsort-mrjob: {error}; try streamsort-mrjob --help", file=sys.stderr)
        sys.exit(2)
    server.start_early()
    _launch(list(words), extras)


def _launch(command: list[str], extras: Extras) -> None:
    """These imports load mrjob, which the server is doing on another core."""
    import streamsort.mrjob.preload
    import streamsort.mrjob.runner  # noqa: F401  (so that the ending need not look at its objects)
    from streamsort.cli import exits
    from streamsort.mrjob.job import failing_briefly, make_default_runner
    from streamsort.mrjob.script import run_as_main, run_module_as_main

    exits.clean_up_before_dying()
    make_default_runner(extras, command)
    end = ending.Ending()
    atexit.register(server.stop_early)
    script, *arguments = command
    with failing_briefly():
        if script == "-m":
            run_module_as_main(arguments[0], arguments[1:])
        else:
            with reporting(f"read {quoted(script)}"):
                open(script, "rb").close()
            run_as_main(script, arguments)
        if extras.task:
            raise UsageError(f"no job has a task called {quoted(extras.task)}")
    end.has_succeeded = True


def _take_extras(words: deque[str]) -> Extras:
    """Leaves the script, or -m and a module, and what follows."""
    extras = Extras()
    while words and words[0].startswith("--"):
        option, equals, value = words.popleft().partition("=")
        if option in FLAGS and not equals:
            extras.flags |= {option}
            continue
        if option not in ("--parallel", "--task"):
            raise UsageError(f"write {quoted(option)} after the job's script")
        if words and not equals:
            value = words.popleft()
        if option == "--task":
            extras.task = value
        elif value.isdecimal() and int(value) > 0:
            extras.parallel = int(value)
        else:
            raise UsageError(f"--parallel takes a whole number of at least 1, not {quoted(value)}")
    is_module = len(words) > 1 and words[0] == "-m"
    if not words or (words[0].startswith("-") and not is_module):
        raise UsageError("the job's script comes first")
    return extras
