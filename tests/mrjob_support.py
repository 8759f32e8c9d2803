"""Writing small mrjob scripts, and running them with and without our shortcuts."""

import json
import sys
from pathlib import Path
from textwrap import dedent, indent

from support import MRJOB, succeed

PLAIN = ("--python-bin", sys.executable, "--no-bootstrap-mrjob")
STOCK_BASE = "from mrjob.job import MRJob as Base"
OUR_BASE = "from streamsort.mrjob import Job as Base"


def job(body, base=STOCK_BASE, text="b a\nc a b a\n", top="", start="Mine.run()"):
    """Write job.py, whose class has this body, and its input, `in`."""
    Path("in").write_text(text)
    Path("job.py").write_text(
        f"import json, os, sys\n{base}\nfrom mrjob.protocol import *\nfrom mrjob.step import *\n"
        f"{dedent(top)}\n"
        f"class Mine(Base):\n{indent(dedent(body), '    ')}\n"
        f"if __name__ == '__main__':\n{indent(dedent(start), '    ')}\n"
    )


def ours(*arguments, script="job.py", **options):
    return succeed(MRJOB, script, "--no-conf", *arguments, **options).stdout


def local(*arguments, script="job.py"):
    options = ("--no-conf", "-r", "local", "--no-bootstrap-mrjob")
    return succeed(sys.executable, script, *options, *arguments).stdout


def both_ways(*arguments, **options):
    """The output, which must be that of plain mrjob commands."""
    output = ours(*arguments, **options)
    assert output == ours(*PLAIN, *arguments, **options)
    return output


def pairs(output):
    return [tuple(map(json.loads, line.split(b"\t"))) for line in output.splitlines()]
