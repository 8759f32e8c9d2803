"""Each of mrjob's options is honoured, refused by name, or named in a warning."""

import logging
import os
import sys
from pathlib import Path

import pytest
from mrjob.options import _RUNNER_OPTS
from mrjob_support import OUR_BASE, both_ways, job, ours, pairs
from support import MRJOB, run, succeed

from streamsort.base.errors import UsageError
from streamsort.mrjob import Job

HONOURED = {
    *("bootstrap_mrjob", "cleanup", "cleanup_on_failure", "cmdenv", "hadoop_version", "jobconf"),
    *("label", "local_tmp_dir", "num_cores", "owner", "py_files", "python_bin", "setup", "sh_bin"),
    *("task_python_bin", "upload_archives", "upload_dirs", "upload_files"),
}
ONES = "def mapper(self, _, line): yield from ((word, 1) for word in line.split())\n"
FAILS = "def mapper(self, _, line): yield line, 1 / 0"


class Idle(Job):
    def mapper(self, key, value):
        yield key, value


def said_about(arguments, caplog):
    caplog.clear()
    try:
        with caplog.at_level(logging.WARNING, "mrjob"):
            Idle(["-r", "streamsort", *arguments]).sandbox().make_runner()
    except UsageError as refusal:
        return str(refusal)
    return caplog.text


@pytest.mark.parametrize("name", sorted(_RUNNER_OPTS.keys() - HONOURED))
def test_any_other_option_is_named(name, caplog):
    value = "false" if name in ("check_input_paths", "read_logs") else "[x]"
    Path("conf").write_text(f"runners:\n  streamsort:\n    {name}: {value}\n")
    assert name in said_about(["-c", "conf"], caplog).partition("(from conf)")[0]


@pytest.mark.parametrize(
    "option",
    [
        "--libjars=a.jar",
        "--sort-bin=sort",
        "--max-output-files=1",
        "--no-pool-clusters",
        "--max-mins-idle=0",
        "--no-check-input-paths",
    ],
)
def test_a_warning_names_the_switch(option, caplog):
    warning = said_about(["--no-conf", option], caplog)
    assert "Ignoring" in warning
    assert option.partition("=")[0] in warning


def test_nothing_is_said_of_defaults(caplog):
    Path("conf").write_text("runners:\n  streamsort:\n    num_cores: 1\n")
    assert said_about(["-c", "conf"], caplog) == ""


@pytest.mark.parametrize("option", ["--hadoop-args=-Dx=y", "--num-cores=0"])
def test_refusals(option):
    job(ONES)
    result = run(MRJOB, "job.py", "--quiet", option, "in")
    assert (result.returncode, result.stdout, result.stderr.count(b"\n")) == (1, b"", 1)
    assert option.partition("=")[0].encode() in result.stderr


def test_attributes_that_are_not_used_are_named():
    job("""
        LIBJARS = ["a.jar"]
        HADOOP_INPUT_FORMAT = "com.example.Input"
        def mapper_raw(self, path, uri): yield 1, 1
        """)
    log = succeed(MRJOB, "job.py", "in").stderr
    assert b"Ignoring libjars" in log
    assert b"Ignoring HADOOP_INPUT_FORMAT" in log


@pytest.mark.parametrize(
    "attribute", ["HADOOP_INPUT_FORMAT", "HADOOP_OUTPUT_FORMAT", "PARTITIONER"]
)
def test_a_java_class_is_refused_by_name(attribute):
    job(f"{ONES}{attribute} = 'com.example.Mine'\ndef reducer(self, key, ones): pass")
    result = run(MRJOB, "job.py", "-q", "in")
    assert result.returncode == 1
    assert b"'com.example.Mine'" in result.stderr


def test_bootstrap_mrjob_is_honoured():
    job(
        "def mapper(self, _, line): yield 'mrjob.zip' in sys.modules['mrjob'].__file__, 1", text="x"
    )
    assert pairs(ours("--bootstrap-mrjob", "in")) == [(True, 1)]


def test_a_step_with_no_reducer_may_ask_for_a_shuffle():
    job(ONES + "def combiner(self, key, ones): yield key, sum(ones)")
    assert [key for key, _ in pairs(ours("in"))] == list("bacaba")
    assert pairs(both_ways("-Dmapred.reduce.tasks=1", "in")) == [("a", 3), ("b", 2), ("c", 1)]


@pytest.mark.parametrize(
    ("options", "fails", "is_kept"),
    [
        ((), True, False),
        (("--cleanup=NONE",), False, True),
        (("--cleanup=LOGS",), False, True),
        (("--cleanup=NONE",), True, False),
        (("--cleanup-on-failure=NONE",), True, True),
        (("--cleanup-on-failure=NONE",), False, False),
    ],
)
def test_cleanup_keeps_what_it_was_asked_to(options, fails, is_kept):
    job(f"""
        def divide(self, key, value): yield key, 1 / {0 if fails else 1}
        def steps(self): return [MRStep(mapper_cmd="cat"), MRStep(mapper=self.divide)]
        """)
    result = run(MRJOB, "job.py", *options, "--label=mine", "--local-tmp-dir=tmp", "in")
    assert (result.returncode != 0) == fails
    kept = {"/".join(path.parts[2:]) for path in Path("tmp").glob("mine.*/**/part-*")}
    if not is_kept:
        assert os.listdir("tmp") == []
    elif fails:
        assert kept == {"step-output/0000/part-00000"}
    else:
        assert kept == {"step-output/0000/part-00000", "output/part-00000"}


def test_a_driver_may_keep_the_folder_at_the_last_moment():
    job(ONES, base=OUR_BASE)
    program = (
        "from job import Mine\n"
        "runner = Mine(['-r', 'streamsort', '--local-tmp-dir=tmp', 'in']).make_runner()\n"
        "runner.run(); runner.cleanup('NONE'); print(runner.get_output_dir())"
    )
    output = succeed(sys.executable, "-c", program).stdout.decode().strip()
    assert "part-00000" in os.listdir(output)


@pytest.mark.parametrize(
    ("launcher", "base"),
    [
        ([MRJOB, "job.py"], "from mrjob.job import MRJob as Base"),
        ([MRJOB, "job.py"], OUR_BASE),
        ([sys.executable, "job.py", "-r", "streamsort"], OUR_BASE),
    ],
    ids=["command", "command on a Job", "script"],
)
def test_a_failure_is_shown_once_even_when_quiet(launcher, base):
    job(FAILS, base=base)
    for path, message in ("in", b"ZeroDivisionError"), ("nowhere", b"'nowhere' does not exist"):
        result = run(*launcher, "--quiet", path)
        assert (result.returncode, result.stderr.count(message)) == (1, 1)
