"""The filter as a mapper, a combiner and a reducer on Hadoop."""

import random
import shlex
import sys
from pathlib import Path

import pytest
from support import (
    COMPARATOR,
    FIELD_PARTITIONER,
    HADOOP,
    ROOT,
    SANITIZED,
    defines,
    hadoop_counters,
    lines,
    parts,
    run,
    streamsort,
    succeed,
)

pytestmark = pytest.mark.cluster

SPILLING = defines(io_sort_mb=1, mapred_min_split_size=1)
REVERSED = [COMPARATOR, "-Dmapreduce.partition.keycomparator.options=-nr"]


def hadoop(*options, reducers=3, launch=succeed):
    arguments = ("-input", "in", "-output", "out", "-numReduceTasks", reducers)
    return launch(HADOOP, "streaming", *options, *arguments, timeout=300)


def write_input(row, count=120_000):
    rng = random.Random(1)
    data = lines(row(rng) for _ in range(count))
    Path("in").write_bytes(data)
    return data


def output_lines():
    return sorted(b"".join(parts("out").values()).splitlines())


def test_the_two_command_mean():
    data = write_input(lambda rng: f"k{rng.randrange(50)}\t{rng.uniform(-9, 9):.3f}")
    combiner, reducer = "streamsort --combine mean --as-combiner", "streamsort --combine mean"
    result = hadoop(*SPILLING, "-mapper", "cat", "-combiner", combiner, "-reducer", reducer)
    assert output_lines() == sorted(streamsort("--combine=mean", stdin=data).splitlines())
    counters = hadoop_counters(result.stderr)
    assert counters["Spilled Records"] > 3 * 50
    assert counters["Records in"] > 120_000


def test_a_sum_under_a_reversed_numeric_comparator():
    data = write_input(lambda rng: f"{rng.randrange(1, 300)}\t{rng.randrange(9)}")
    total = "streamsort --combine sum --as-combiner"
    hadoop(*SPILLING, *REVERSED, "-mapper", "cat", "-combiner", total, "-reducer", total)
    streamsort(*REVERSED, "--combine=sum", "--partitions=3", "--output-dir=expected", stdin=data)
    assert parts("out") == parts("expected")


def test_top_fifty_a_day():
    data = write_input(lambda rng: f"d{rng.randrange(5)} /{int(rng.paretovariate(0.2))}")
    Path("map.sh").write_text("sed 's/ /\t/; s/$/\t1/'")
    total = "streamsort --key-fields 2 --combine sum -S 64K"
    hadoop(
        *SPILLING,
        *defines(stream_num_map_output_key_fields=2, stream_num_reduce_output_key_fields=2),
        "-Dmapreduce.partition.keypartitioner.options=-k1,1",
        *("-partitioner", FIELD_PARTITIONER, "-mapper", f"{total} --mapper 'sh map.sh'"),
        *("-combiner", f"{total} --as-combiner", "-reducer", f"{total} --top 50 --per 1"),
    )
    options = (*shlex.split(total)[1:], "--mapper=sh map.sh", "--top=50", "--per=1")
    assert output_lines() == sorted(streamsort(*options, stdin=data).splitlines())
    assert len(output_lines()) == 250


def test_typedbytes():
    write_input(lambda rng: "x" * rng.randrange(3), count=999)
    Path("map.py").write_text(
        "import sys\n"
        "from streamsort.records.formats import RecordFormat\n"
        "for line in RecordFormat('typedbytes').native().split(sys.stdin.buffer.read())[1]:\n"
        "    sys.stdout.buffer.write(line + b'\\3\\0\\0\\0\\2')\n"
    )
    total = "streamsort --format typedbytes --combine sum"
    stages = ("-combiner", f"{total} --as-combiner", "-reducer", total)
    hadoop("-io", "typedbytes", "-mapper", f"{total} --mapper 'python map.py'", *stages)
    counts = streamsort("--combine=count", "in").splitlines()
    assert output_lines() == [
        b"%b\t%d" % (k, 2 * int(n)) for k, n in (c.split(b"\t") for c in counts)
    ]


def test_rawbytes():
    Path("in").write_bytes(b"a\nb\n")
    hadoop("-io", "rawbytes", "-mapper", "streamsort --format rawbytes -r", reducers=0)
    assert (
        parts("out")["part-00000"]
        == b"00 00 00 00 00 00 00 02\t01 62\n00 00 00 00 00 00 00 00\t01 61\n"
    )


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        (["-combiner", "streamsort --combine mean"], b"mean of means"),
        (["-combiner", "streamsort --combine count"], b"emit 1"),
        ([*REVERSED, "-combiner", "streamsort --combine sum"], b"add --as-combiner"),
    ],
)
def test_wrong_combiners_fail_the_job(options, advice):
    Path("in").write_bytes(b"1\t1\n")
    result = hadoop(*options, "-mapper", "cat", reducers=1, launch=run)
    assert result.returncode == 1
    assert advice in result.stderr


@pytest.mark.skipif(SANITIZED, reason="builds its own copy")
def test_the_archive_runs_where_streamsort_is_not_installed():
    Path("built").mkdir()
    shiv = ("shiv", "-c", "streamsort", "-p", "/usr/bin/env python3", "-o", "built/streamsort.pyz")
    succeed(*shiv, ROOT, timeout=900)
    path = f"{sys.base_prefix}/bin:/usr/bin:/bin"
    assert run("python3", "-Ic", "import streamsort", env={"PATH": path}).returncode == 1
    Path("in").write_bytes(b"b\na\nb\n")
    hadoop(
        *(
            "-files",
            "built/streamsort.pyz",
            "-cmdenv",
            f"PATH={path}",
            "-cmdenv",
            "SHIV_ROOT=.shiv",
        ),
        *("-mapper", "./streamsort.pyz --combine count --mapper cat"),
        *("-reducer", "./streamsort.pyz --combine sum"),
    )
    assert output_lines() == [b"a\t1", b"b\t2"]
