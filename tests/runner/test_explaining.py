"""A job explains itself: its failures, --task, --stats and --check-order, under both commands."""

import os
import re
import sys
from pathlib import Path

import pytest
from mrjob_support import OUR_BASE, PLAIN, job, pairs
from support import (
    COMPARATOR,
    ENVIRONMENT,
    MRJOB,
    RUN,
    defines,
    lines,
    numbered,
    parts,
    run,
    succeed,
)

IO = ("-input", "in", "-output", "out")
NUMBERS = "".join(f"{number} needle\n" for number in range(-700, 300))
ONES = "def mapper(self, _, line): yield int(line.split()[0]), 1\n"


@pytest.fixture(autouse=True)
def _own_temporary_folder(_in_own_folder, monkeypatch):
    os.mkdir("tmp")
    monkeypatch.setitem(ENVIRONMENT, "TMPDIR", os.path.abspath("tmp"))


def failure(*command, **options):
    result = run(*command, **options)
    assert result.returncode == 1, result.stderr
    assert os.listdir("tmp") == []
    return result.stderr.decode()


def rerun(message, stdin=b""):
    command = re.search(r"as for a debugger:\n  (.*)", message)[1]
    return run("bash", "-c", command, stdin=stdin)


@pytest.mark.parametrize("options", [(), ("-Dmapreduce.job.maps=7",), ("--setup", "true")])
@pytest.mark.parametrize("combiner", ["", "def combiner(self, key, values): yield key, 1"])
def test_a_mapper_fails_on_a_line(options, combiner):
    job(f"def mapper(self, _, line): yield 1 / int(line.split()[0]), 1\n{combiner}", text=NUMBERS)
    message = failure(MRJOB, "job.py", *options, "in")
    assert f"It was on line 701 of '{Path.cwd()}/in': '0 needle'" in message
    assert "ZeroDivisionError" in message
    again = rerun(message)
    assert again.returncode == 1
    assert b"ZeroDivisionError" in again.stderr


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (ONES + "def reducer(self, key, values): yield 1 / key, 1", "on the key 0."),
        (ONES + "def combiner(self, k, v): yield 1 / k, 1\nreducer = print", "on the key 0."),
        (ONES + "def reducer(self, k, v): yield k, {k} if k == 5 else 1", "on the key 5."),
        (ONES + "def mapper_final(self): 1 / 0", "not on any record"),
        ("def mapper(self, _, line): return line, 1", "on line 1 of"),
        ("def mapper(self, _, line): sys.exit(3)", "on line 1 of"),
        ("def mapper(self, _, line): os.abort()", "given the records from line 1 of"),
        ("def mapper_raw(self, path, uri): 1 / 0", "on the file"),
        ("INPUT_PROTOCOL = JSONValueProtocol\n" + ONES, "on line 1 of"),
        (
            "def mapper_pre_filter(self): return 'grep ^0'\ndef mapper(self, _, line): 1 / 0",
            "on the record '0 needle'",
        ),
        (
            ONES
            + "def mapper_final(self): print('stray')\ndef reducer(self, k, v): yield k, sum(v)",
            "on the record 'stray\\t'",
        ),
    ],
)
def test_other_places(body, expected):
    job(body, text=NUMBERS)
    message = failure(MRJOB, "job.py", "in")
    assert expected in message
    assert rerun(message).returncode not in (0, 2)


def test_a_script_that_takes_no_shortcuts_gives_a_range():
    job(ONES + "def reducer(self, key, values): yield 1 / key, 1", text=NUMBERS)
    assert "records 1 to 1000, with keys from '-1' to '99'" in failure(
        MRJOB, "job.py", *PLAIN, "in"
    )


DRIVER = "for Mine.zero in 1, 0:\n with Mine(['in']).make_runner() as runner: runner.run()"


@pytest.mark.parametrize(
    ("launcher", "start"),
    [
        ([MRJOB, "job.py", "in"], "Mine.run()"),
        ([sys.executable, "job.py", "-r", "streamsort", "in"], "Mine.run()"),
        ([MRJOB, "job.py"], DRIVER),
    ],
    ids=["command", "script", "driver"],
)
def test_a_debugger_works_in_the_task_of_a_later_step(launcher, start):
    body = """
        zero = 0
        def first(self, _, line): yield from ((word, 1) for word in line.split())
        def second(self, word, ones):
            if word == "b" and not self.zero: breakpoint()
            if word == "b": yield word, 1 / self.zero
        def steps(self): return [MRStep(mapper=self.first), MRStep(reducer=self.second)]
        """
    job(body, OUR_BASE, start=start)
    message = failure(*launcher, env={"PYTHONBREAKPOINT": "0"})
    assert "step2-reducer-0" in message
    assert b"(Pdb) ['b', 1, 1]\n" in rerun(message, stdin=b"p [word, *ones]\nq\n").stdout


def test_a_streaming_program_is_told_by_its_range_and_can_be_run_again():
    Path("in").write_bytes(lines(f"{number:04}" for number in range(1000)))
    Path("m.sh").write_text('echo "$A $mapreduce_task_partition"; ! grep 0700')
    options = ("-Dmapreduce.job.maps=4", "-files", "m.sh", *IO, "-cmdenv", "A=it's $HOME")
    message = failure(RUN, *options, "-mapper", "sh m.sh")
    assert f"from line 502 of '{Path.cwd()}/in' to line 751 of" in message
    again = rerun(message)
    assert (again.returncode, again.stdout) == (1, b"it's $HOME 2\n0700\n")
    kept = re.search(r"To run it again: (.*)", again.stderr.decode())[1]
    assert run("bash", "-c", kept).stdout == again.stdout
    assert not Path("out").exists()


@pytest.mark.parametrize("role", ["combiner", "reducer"])
def test_so_is_one_after_the_shuffle(role):
    Path("in").write_text("b\t1\nc\t2\na\t3\n")
    message = failure(RUN, *IO, "-mapper", "cat", f"-{role}", "sh -c 'cat; false'")
    assert "records 1 to 3, with keys from 'a' to 'c'" in message
    assert rerun(message).stdout == b"a\t3\nb\t1\nc\t2\n"


@pytest.mark.parametrize("name", ["mapper-1", "reducer-0", "x"])
def test_a_task_that_the_job_does_not_have(name):
    job(ONES, text="1\n")
    assert "--task" in failure(RUN, "--task", name, *IO, "-mapper", "cat")
    assert "--task" in failure(MRJOB, "--task", f"step1-{name}", "job.py", "in")


def report_of(*command):
    log = succeed(*command).stderr.decode()
    return log[re.search(r"^.* took [\d.]+ s", log, re.MULTILINE).start() :]


@pytest.mark.parametrize("combiner", ["", "combiner = reducer"])
@pytest.mark.parametrize("values", ["", "SORT_VALUES = True"])
def test_stats_count_keys_as_the_mapper_wrote_them(combiner, values):
    words = ["hot"] * 750 + [f"k{n}" for n in range(5) for _ in range(40 + 5 * n)]
    body = "def mapper(self, _, line): yield line, len(line) * 2 % 3\n"
    body += f"def reducer(self, key, values): yield key, sum(values)\n{combiner}\n{values}"
    job(body, text=lines(words[::2] + words[1::2]).decode())
    settings = defines(mapreduce_job_maps=3, mapreduce_job_reduces=2)
    report = report_of(MRJOB, "job.py", "-q", "--stats", *settings, "in")
    counts = [("hot", "750"), ("k4", "60"), ("k3", "55"), ("k2", "50"), ("k1", "45")]
    assert re.findall(r"""'"(\w+)"' has (\d+) records""", report) == counts
    assert """One key, '"hot"', has 75% of the records""" in report
    assert re.search(r"In +1,000 records, 3,750 bytes\n +Mapped +1,000 records", report)
    assert ("Combiner    saved 99%" in report) == bool(combiner)


def test_stats_of_a_streaming_job():
    records = numbered(300_000, keys=300_000)
    Path("in").write_bytes(lines([*records, b"k7\tagain"]))
    options = ("-mapper", "cat", "-reducer", "cat", "-numReduceTasks", 3)
    report = report_of(RUN, "--stats", "-Dio.sort.mb=1", *IO, *options)
    sizes = sorted(part.count(b"\n") for part in parts("out").values())
    assert f"smallest {sizes[0]:,} records, largest {sizes[-1]:,} records" in report
    assert "Top keys    'k7' has 2 records (0%)\n              'k0' has 1 record (" in report
    assert int(re.search(r"Spills +(\d+)", report)[1]) > 5
    assert "One key" not in report


@pytest.mark.parametrize(
    ("body", "blamed"),
    [
        ("def mapper(self, _, line): time.sleep(1); yield 1, 1", "user code"),
        (
            "class OUTPUT_PROTOCOL:\n  def write(self, *_): time.sleep(1); return b'x'\n" + ONES,
            "protocols",
        ),
    ],
)
def test_stats_blame_whatever_waits(body, blamed):
    job(body, top="import time", text="1\n")
    assert f"went to {blamed}" in report_of(MRJOB, "job.py", "--stats", "in")


KEYED = "def mapper(self, _, line): yield line[0], int(line[1:])\n"
TOTAL = "def reducer(self, key, values): yield key, sum(values)\n"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (
            KEYED + "def reducer(self, key, values): yield key, next(values)",
            """the order of the values changes the result for the key '"a"': as it is, the job """
            """writes '"a"\\t1'; with each key's values descending, it writes '"a"\\t2'""",
        ),
        (KEYED + TOTAL + "def combiner(self, k, v): yield k, next(v)", "the order of the values"),
        (
            "seen = 0\ndef mapper(self, _, line): self.seen += 1; yield line[0], self.seen\n"
            + TOTAL,
            "the way the input is split changes",
        ),
        ("def mapper(self, _, line): yield line, os.urandom(8).hex()", "chance changes"),
    ],
)
def test_check_order_shows_a_key_with_both_results(body, expected):
    job(body, text="a1\nb5\na2\n")
    assert expected in failure(MRJOB, "job.py", "--check-order", "in")


@pytest.mark.parametrize(
    "body",
    [
        KEYED + TOTAL + "combiner = reducer",
        KEYED + "def reducer(self, key, values): yield key, sum(value / 7 for value in values)",
        KEYED + "SORT_VALUES = True\ndef reducer(self, key, values): yield key, list(values)",
        "def mapper(self, _, line): self.last = line\ndef mapper_final(self): assert self.last",
    ],
)
def test_both_checks_pass_a_right_job(body):
    job(body, text="".join(f"{'ab'[n % 2]}{n * 37 % 101}\n" for n in range(9)))
    checked = succeed(MRJOB, "job.py", "--check-order", "--check-combiner", "in")
    assert pairs(checked.stdout) == pairs(succeed(MRJOB, "job.py", "in").stdout)
    assert checked.stderr.count(b"gives the same answer") == 2


def test_check_order_of_a_streaming_job():
    Path("in").write_text("a\t2\na\t1\nb\t3\n")
    first = ("-mapper", "cat", "-reducer", "awk '!seen[$1]++'")
    assert "writes 'a\\t2'; with each key's values ascending" in failure(
        RUN, "--check-order", *IO, *first
    )
    tied = (
        COMPARATOR,
        "-Dstream.num.map.output.key.fields=2",
        "-Dmapred.text.key.comparator.options=-k1,1",
    )
    assert "the order of the values" in failure(RUN, "--check-order", *tied, *IO, *first)
    Path("times").write_text("a\t1700000000.25\na\t1700000001.5\n")
    assert "1.5" in failure(RUN, "--check-order", "-input", "times", "-output", "out", *first)
    assert "split" in failure(RUN, "--check-order", *IO, "-mapper", "tail -n +2")
    succeed(RUN, "--check-order", "-Dstream.num.map.output.key.fields=2", *IO, *first)
    assert parts("out") == {"part-00000": b"a\t1\t\nb\t3\t\n"}
