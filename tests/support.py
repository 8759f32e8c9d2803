"""Running the installed commands as a user would."""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
STREAMSORT = str(BIN / "streamsort")
ENVIRONMENT = {**os.environ, "LC_ALL": "C", "PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}
SANITIZED = "san." in os.environ.get("LD_PRELOAD", "")
TINY = ("-S", "64K")

COMPARATOR = (
    "-Dmapreduce.job.output.key.comparator.class="
    "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"
)
FIELD_PARTITIONER = "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner"


def limited(**limits):
    def apply():
        for name, value in limits.items():
            resource.setrlimit(getattr(resource, f"RLIMIT_{name.upper()}"), (value, value))

    return apply


def run(*command, stdin=b"", env=None, timeout=120, **options):
    options.setdefault("stdout", subprocess.PIPE)
    return subprocess.run(
        [word if isinstance(word, bytes) else str(word) for word in command],
        input=stdin,
        stderr=subprocess.PIPE,
        env={**ENVIRONMENT, **(env or {})},
        timeout=timeout,
        **options,
    )


def succeed(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 0, result.stderr.decode(errors="replace")[-4000:]
    return result


def streamsort(*arguments, **options):
    """The output of a run that succeeds."""
    return succeed(STREAMSORT, *arguments, **options).stdout


def refusal(*arguments, **options):
    """The one line of a run that fails."""
    result = run(STREAMSORT, *arguments, **options)
    message = result.stderr.decode()
    assert result.returncode == 2, message
    assert message.startswith("streamsort: ")
    assert message.count("\n") == 1, message
    return message


def with_stats(*arguments, **options):
    result = succeed(STREAMSORT, "--stats", *arguments, **options)
    pairs = (line.split(": ") for line in result.stderr.decode().splitlines())
    return result.stdout, {name: float(value) for name, value in pairs}


def lines(records):
    return b"".join((r if isinstance(r, bytes) else r.encode()) + b"\n" for r in records)


def streaming_sorted(records, fields=1, separator=b"\t"):
    def key(record):
        return separator.join(record.split(separator)[:fields]), record

    return sorted(records, key=key)


def numbered(count, keys=1000):
    """Shuffled `key<TAB>number` lines."""
    return [b"k%d\t%d" % (i * 7919 % keys, i) for i in range(count)]


def parts(folder):
    return {path.name: path.read_bytes() for path in sorted(Path(folder).glob("part-*"))}


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.01)
    return result


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
