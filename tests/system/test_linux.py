"""The filter and a job, with every call that only Linux has turned off."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from support import (
    ENVIRONMENT,
    RUN,
    STREAMSORT,
    TINY,
    eventually,
    is_running,
    lines,
    numbered,
    parts,
    streaming_sorted,
    succeed,
    with_stats,
)

RECORDS = numbered(30_000)


@pytest.fixture
def posix(_in_own_folder):
    os.mkdir("tmp")
    Path("in").write_bytes(lines(RECORDS))
    return {"STREAMSORT_POSIX": "1", "TMPDIR": os.path.abspath("tmp")}


def test_spills_merge_passes_commands_and_an_output_in_place(posix):
    Path("in").chmod(0o640)
    options = (*TINY, "--batch-size=3", "--mapper=cat", "--reducer=cat", "-o", "in", "in")
    _, stats = with_stats(*options, env=posix)
    assert stats["merge passes"] > 1
    assert Path("in").read_bytes() == lines(streaming_sorted(RECORDS))
    assert Path("in").stat().st_mode & 0o777 == 0o640
    assert (sorted(os.listdir()), os.listdir("tmp")) == (["in", "tmp"], [])


def test_a_job(posix):
    succeed(RUN, "-input", "in", "-output", "out", "-mapper", "cat", "-reducer", "wc -l", env=posix)
    assert (parts("out"), os.listdir("tmp")) == ({"part-00000": b"30000\t\n"}, [])


def test_a_kill_leaves_neither_the_staged_output_nor_a_command(posix):
    reducer = "--reducer=sleep 100 & echo $! > tmp/new; mv tmp/new tmp/pid; wait"
    command = [STREAMSORT, reducer, "-o", "out", "in"]
    with subprocess.Popen(command, env={**ENVIRONMENT, **posix}) as process:
        eventually(Path("tmp/pid").exists)
        assert len(list(Path().glob(".streamsort-*"))) == 1
        process.send_signal(signal.SIGKILL)
    eventually(lambda: not is_running(Path("tmp/pid").read_text().strip()))
    eventually(lambda: sorted(os.listdir()) == ["in", "tmp"])
