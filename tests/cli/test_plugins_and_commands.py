"""Combiner functions, sorter classes and shell commands."""

import gzip
import subprocess
from pathlib import Path

import pytest
from support import (
    STREAMSORT,
    TINY,
    lines,
    numbered,
    refusal,
    run,
    streaming_sorted,
    streamsort,
    with_stats,
)

RECORDS = numbered(30_000)
DATA = lines(RECORDS)
AWK_SUM = (
    "awk '$1 != k && NR > 1 {print k FS s; s = 0} {k = $1; s += $2} END {print k FS s}' FS='\t'"
)
PLUGINS = """
import streamsort

def joined(key, values):
    print("noise")
    yield key, ",".join(values)

@streamsort.repeatable
def total(key, values):
    yield key, sum(map(int, values))

@streamsort.repeatable
def forgiving(key, values):
    try:
        count = sum(1 for _ in values)
    except BaseException:
        count = 0
    yield key, count

def renames(key, values):
    yield key + "x", 1

def breaks_lines(key, values):
    yield key, "1\\n2"

def raises(key, values):
    yield key, 1 / 0

class Unstable(streamsort.SorterBase):
    def sort(self):
        for place, offset in enumerate(sorted(self.offsets[::-1], key=self.key)):
            self.offsets[place] = offset

class Idle(streamsort.SorterBase):
    def sort(self): pass

class Repeats(Unstable):
    def sort(self):
        super().sort()
        self.offsets[1] = self.offsets[0]

class Invents(Unstable):
    def sort(self):
        super().sort()
        self.offsets[0] += 1

class Scribbles(Unstable):
    def sort(self):
        super().sort()
        self.data[0] = 255

class Strays(streamsort.SorterBase):
    def sort(self): self.key(10**9)
"""


@pytest.fixture(autouse=True)
def _plugins(_in_own_folder):
    Path("mine.py").write_text(PLUGINS)


def test_a_function_gets_all_values_of_a_key_once():
    groups = {}
    for key, value in map(bytes.split, streaming_sorted(RECORDS)):
        groups.setdefault(key, []).append(value)
    expected = lines(key + b"\t" + b",".join(values) for key, values in groups.items())
    assert streamsort("--combine=mine:joined", *TINY, stdin=DATA) == expected


@pytest.mark.parametrize("option", ["--combine=mine:total", f"--combiner={AWK_SUM}"])
def test_repeatable_combiners_run_before_spills(option):
    data = lines(numbered(30_000, keys=20))
    output, stats = with_stats(option, "-S400K", "--batch-size=2", stdin=data)
    assert output == streamsort("--combine=sum", stdin=data)
    assert 0 < stats["spilled records"] < 1000
    assert stats["combine input records"] > 30_000 > stats["combine output records"]
    assert streamsort(option, "--top=1", stdin=data) == streamsort("--top=1", stdin=output)


def test_a_command_may_hold_back_all_its_output():
    records = numbered(100_000, keys=100_000)
    output = streamsort("--combiner=tac | tac", "-S2M", stdin=lines(records))
    assert output == lines(streaming_sorted(records))


def test_a_command_may_reorder_the_values_of_a_key():
    output = streamsort("--combiner=sort -k1,1 -k2,2nr", "-S400K", stdin=DATA)
    assert output == run("sort", "-k1,1", "-k2,2nr", stdin=DATA).stdout


@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--combine=mine:renames", "changed the key 'a' to 'ax'"),
        ("--combine=mine:breaks_lines", "holds a line end"),
        ("--combine=mine:raises", "on the key 'a', failed: ZeroDivisionError: division by zero"),
        ("--combine=mine:absent", "cannot load 'mine:absent'"),
        ("--combiner=tr ab AB", "the key 'A', which is changed or out of order"),
        ("--combiner=tac", "the key 'a', which is changed or out of order"),
        ("--algorithm=mine:Idle", "left the keys out of order"),
        ("--algorithm=mine:Repeats", "lost one offset and repeated another"),
        ("--algorithm=mine:Invents", "no record's"),
        ("--algorithm=mine:Scribbles", "changed self.data"),
        ("--algorithm=mine:Strays", "no record starts at offset"),
        ("--algorithm=mine:total", "not a subclass"),
    ],
)
def test_broken_contracts_are_errors(option, message):
    assert message in refusal(option, stdin=b"b\t1\na\t2\n")


def test_only_a_repeatable_function_can_be_a_hadoop_combiner():
    assert "repeatable" in refusal("--combine=mine:joined", "--as-combiner")
    output = streamsort("--combine=mine:total", "--as-combiner", stdin=b"b\t1\nb\t2\na\t1\n")
    assert output == b"b\t3\na\t1\n"


@pytest.mark.parametrize(
    "option",
    [
        "--algorithm=mine:Unstable",
        "-Dmap.sort.class=org.apache.hadoop.util.QuickSort",
        "-Dmap.sort.class=org.apache.hadoop.util.HeapSort",
    ],
)
def test_the_engine_settles_ties(option):
    expected = lines(sorted(RECORDS, key=lambda record: record.split()[0]))
    assert streamsort(option, "--key-fields=1", "-s", *TINY, stdin=DATA) == expected


def test_mapper_and_reducer_stream_more_than_a_pipe_holds():
    data = DATA * 20
    output = streamsort("--mapper=cat", "--reducer=cat", "-S1M", stdin=data)
    assert output == lines(streaming_sorted(RECORDS * 20))


def test_commands_need_not_read_everything():
    assert streamsort("--mapper=head -2", stdin=DATA * 20) == lines(RECORDS[:2])
    assert streamsort("--reducer=head -1", stdin=DATA * 20) == b"k0\t0\n"


@pytest.mark.parametrize("role", ["mapper", "combiner", "reducer"])
@pytest.mark.parametrize(
    ("command", "status"),
    [("cat; exit 3", "status 3"), ("false | cat", "status 1"), ("kill -9 $$", "signal 9")],
)
def test_a_failing_command_fails_the_run(role, command, status):
    Path("out").write_bytes(b"old")
    message = refusal(f"--{role}={command}", "-o", "out", stdin=DATA)
    assert f"the {role} '{command}'" in message
    assert status in message
    assert Path("out").read_bytes() == b"old"


def test_a_reducer_never_takes_a_failure_for_the_end_of_its_input():
    options = ("--combine=sum", "--as-combiner", "--reducer=wc -l")
    result = run(STREAMSORT, *options, stdin=DATA * 9 + b"k\tx\n")
    assert (result.returncode, result.stdout) == (2, b"")
    assert b"is not a number" in result.stderr


@pytest.mark.parametrize("delay", [0, 0.7])
def test_a_mapper_that_exits_early_hides_neither_a_header_nor_an_error(delay):
    Path("cut").write_bytes(gzip.compress(DATA)[:-4])
    late = f"(sleep {delay}; cat $0) | streamsort --header --mapper 'echo z'"
    Path("whole").write_bytes(b"name\nb\n")
    assert run("bash", "-c", late, "whole").stdout == b"name\nz\n"
    result = run("bash", "-c", late, "cut")
    assert (result.returncode, result.stdout) == (2, b"")
    assert b"cannot decompress" in result.stderr


@pytest.mark.parametrize(
    ("options", "tail", "cause"),
    [
        (("-m", "--combine=count"), b"0\n", b"not sorted"),
        (("--combine=sum", "--as-combiner"), b"k\tx\n", b"is not a number"),
        (("--combine=mine:total",), b"k\tx\n", b"on the key 'k'"),
    ],
)
def test_a_reducer_that_exits_early_hides_no_error(options, tail, cause):
    data = lines(b"%07d\t1" % n for n in range(200_000)) + tail
    result = run(STREAMSORT, *options, "--reducer=head -1", stdin=data)
    assert result.returncode == 2
    assert cause in result.stderr


def test_endless_or_silent_input_does_not_keep_a_finished_command_waiting():
    assert run("bash", "-c", "yes | streamsort --mapper 'head -1'").stdout == b"y\n"
    assert run("bash", "-c", "yes | streamsort --mapper 'head -1' - mine.py").stdout == b"y\n"
    for command, sent, status in ("head -1", b"a\n", 0), ("exit 3", b"", 2):
        arguments = [STREAMSORT, f"--mapper={command}"]
        with subprocess.Popen(arguments, stdin=subprocess.PIPE, bufsize=0) as process:
            process.stdin.write(sent)
            assert process.wait(20) == status


def test_a_function_cannot_swallow_our_errors():
    data = b"b\t1\n" * 200_000 + b"\tnever reached\n"
    Path("cut.gz").write_bytes(gzip.compress(data)[:-4])
    assert "cannot decompress" in refusal("--combine=mine:forgiving", "--as-combiner", "cut.gz")
    assert "not sorted" in refusal("-m", "--combine=mine:forgiving", stdin=data)
    not_utf8 = b"\x92\1\xa1\xff"
    message = refusal("--format=msgpack", "--combine=mine:forgiving", stdin=not_utf8)
    assert "cannot hold a value of the key 1" in message


@pytest.mark.parametrize("option", ["--combine=noisy:first", "--algorithm=noisy:Sorter"])
@pytest.mark.parametrize("files", [(), ("-o", "/dev/stdout", "/dev/stdin"), ("in",)])
def test_a_plug_in_neither_adds_records_nor_takes_them(option, files):
    Path("in").write_bytes(b"b\t1\na\t2\n")
    Path("noisy.py").write_text(
        "import os, sys\nfrom mine import Unstable\n"
        "def disturb(): print('a', file=sys.__stdout__, flush=True); os.system('cat; echo b')\n"
        "def first(key, values): disturb(); yield key, next(values)\n"
        "class Sorter(Unstable):\n    def sort(self): disturb(); super().sort()\n"
        "disturb(); os.chdir('/')\n"
    )
    assert streamsort(option, *files, stdin=b"b\t1\na\t2\n") == b"a\t2\nb\t1\n"


@pytest.mark.parametrize("error", ["SystemExit", "SystemExit(0)", "BaseException", "StopIteration"])
def test_whatever_a_plug_in_raises_is_a_failure(error):
    Path("early.py").write_text(f"raise {error}")
    Path("late.py").write_text(f"def f(key, values): raise {error}")
    assert "cannot load 'early:f'" in refusal("--combine=early:f", stdin=b"a\n")
    assert "the combiner f, on the key 'a'" in refusal("--combine=late:f", stdin=b"a\n")


@pytest.mark.parametrize("mapper", ["cat", "head -1", "echo x; sleep 0.3; cat"])
def test_an_error_in_a_mappers_input_outranks_one_in_its_output(mapper):
    Path("cut.gz").write_bytes(gzip.compress(b"a\toops\n" + DATA * 9)[:-4])
    assert "cannot decompress" in refusal(f"--mapper={mapper}", "--combine=sum", "cut.gz")


def test_keys_that_fit_do_not_wait_on_disk_for_a_command():
    data = lines(b"%06d" % n for n in range(300_000))
    assert streamsort("--combiner=tac | tac", "-Tmissing", stdin=data) == data
