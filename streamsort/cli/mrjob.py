"""The `streamsort-mrjob` command: an unmodified mrjob script, on our runner.

The script runs in this process as `python SCRIPT` would run it, and parses its own options. All
that changes is the runner that its jobs get when they name none.
"""

from __future__ import annotations

import sys

from streamsort import __version__
from streamsort.base.errors import quoted, reporting
from streamsort.cli import exits

_HELP = """\
Example:
  streamsort-mrjob word_count.py --output-dir counts books/

Usage: streamsort-mrjob JOB.py [MRJOB OPTION]... [INPUT]...
Run an mrjob script on this machine's cores, with the answers that a cluster gives.

  --check-combiner   first check that combiners do not change the answer
  --num-cores N      tasks at a time (default: the usable CPUs)

streamsort-mrjob JOB.py --help lists the job's and mrjob's options.
"""


def main() -> None:
    script, *arguments = sys.argv[1:] or [""]
    if script in ("-h", "--help", "--version"):
        print(f"streamsort-mrjob {__version__}" if script == "--version" else _HELP.rstrip())
        return
    if not script or script.startswith("-"):
        exits.say("streamsort-mrjob: the job's script comes first; try streamsort-mrjob --help\n")
        sys.exit(2)
    exits.clean_up_before_dying()
    from streamsort.mrjob.job import failing_briefly, make_default_runner  # --help needs no mrjob
    from streamsort.mrjob.script import run_as_main

    make_default_runner()
    with failing_briefly():
        with reporting(f"read {quoted(script)}"):
            open(script, "rb").close()
        run_as_main(script, arguments)
