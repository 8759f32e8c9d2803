"""Input that is hard on memory or on a sort algorithm."""

import random
import sys
from base64 import b64encode
from pathlib import Path

import pytest
from support import (
    RUN,
    SANITIZED,
    STREAMSORT,
    TINY,
    limited,
    lines,
    peak_mib,
    refusal,
    run,
    streamsort,
    succeed,
    with_stats,
)

from streamsort.records.sorters import BUILT_IN

unsanitized = pytest.mark.skipif(SANITIZED, reason="a sanitizer has its own use for memory")


def median_of_three_killer(count):
    """Musser's sequence."""
    half = count // 2
    first = [i if i % 2 else half + i - 1 for i in range(1, half + 1)]
    return first + list(range(2, count + 1, 2))


COUNT = 150_000  # a quadratic sort of this many would take minutes
SHAPES = {
    "equal": lambda: [7] * COUNT,
    "sorted": lambda: range(COUNT),
    "reversed": lambda: range(COUNT, 0, -1),
    "organ pipe": lambda: [*range(COUNT // 2), *range(COUNT // 2, 0, -1)],
    "killer": lambda: median_of_three_killer(COUNT),
}


@pytest.mark.parametrize("algorithm", BUILT_IN)
def test_no_order_is_quadratic_or_deep(algorithm):
    inputs = [[b"%07d" % n for n in shape()] for shape in SHAPES.values()]
    inputs.append([b"p" * 4000 + b"%d" % (n * 7919 % 2000) for n in range(2000)])
    inputs.append([b"p" * n for n in range(5000, 0, -1)])
    for records in inputs:
        options = ("--algorithm", algorithm, "-S1G")
        output = streamsort(
            *options, stdin=lines(records), timeout=60, preexec_fn=limited(stack=1 << 20)
        )
        assert output == lines(sorted(records))


@pytest.mark.parametrize("options", [(), ("--combine=count",), ("-r", "-k1,1"), ("--limit=3",)])
def test_lines_larger_than_the_buffer(options):
    rng = random.Random(1)
    records = [b"%d" % rng.randrange(99) * rng.choice([1, 1, 20_000, 900_000]) for _ in range(40)]
    expected = streamsort(*options, stdin=lines(records))
    assert streamsort(*options, *TINY, stdin=lines(records)) == expected
    assert options or expected == lines(sorted(records))


def distinct(count=1_500_000):
    return b"".join(b"%d\tx\t%d\n" % (n * 7919 % count, n) for n in range(count))


def skewed(count=1_500_000):
    """A few groups are huge, and between them lie many that fit in one slice of a merge."""
    groups = (n % 3 * 20 if n % 2 else n % 61 for n in range(count))
    return b"".join(b"%d\tvalue number %d\t%d\n" % (k, n, n) for n, k in enumerate(groups))


def long_versions():
    rng, as_version = random.Random(1), bytes(b"a1.\0"[n % 4] for n in range(256))
    return lines(rng.randbytes(250_000).translate(as_version) for _ in range(130))


MEMORY_CASES = {
    "empty records": (lambda: b"\n" * 8_000_000, ()),
    "empty records with keys": (lambda: b"\n" * 3_000_000, ("-k1V", "-k2g", "-k3R")),
    "large records": (lambda: lines(b"%d" % (n % 9) * 400_000 for n in range(250)), ()),
    "long keys on many threads": (long_versions, ("-V", "--parallel=64", "--compress=zstd")),
    "long totals on many threads": (long_versions, ("--combine=count", "--parallel=64")),
    "long lines through a command": (
        lambda: long_versions().replace(b"\0", b"z"),
        ("--combiner=cat", "--parallel=1"),
    ),
    "64 threads": (distinct, ("--parallel=64",)),
    "distinct keys": (distinct, ("--key-fields=2", "--combine=sum", "--parallel=64")),
    "many groups": (distinct, ("--key-fields=2", "--top=1", "--per=1")),
    "a large top": (distinct, ("--key-fields=2", "--combine=sum", "--top=1000000")),
    "a hot key": (lambda: b"k\t1\n" * 4_000_000, ("--combine=mine:total",)),
    "a table's rows": (distinct, ("--by=2:r,1",)),
    "a table's groups": (distinct, ("--by=1,2", "--combine=count,last(2),p90(3)", "--top=900000")),
    "a table's one group": (distinct, ("--combine=median(3),distinct(1),distinct(2)",)),
    "a table's skewed groups": (skewed, ("--by=1", "--combine=p90(3),distinct(2)", "--parallel=8")),
    "a table's wide results": (
        lambda: lines(b"%d\t1e300" % (n * 7919 % 400_009) for n in range(400_000)),
        ("--by=1", "--combine=sum(2),mean(2)", "--parallel=64"),
    ),
    "a table's chosen rows": (distinct, ("--where=3>0", "--parallel=64")),
    "objects": (distinct, ("--algorithm=objects",)),
    "compression": (distinct, ("--compress=zstd", "-oout.gz")),
    **{
        f"a bar and {suffix}": (
            lambda: distinct(300_000),
            ("--progress", "--compress=zstd", "--parallel=8", f"-oout.{suffix}"),
        )
        for suffix in ("bz2", "xz", "zst", "deflate")
    },
}


@unsanitized
@pytest.mark.parametrize("size", [1, 30])
@pytest.mark.parametrize("case", MEMORY_CASES)
def test_the_memory_bound(case, size):
    make, options = MEMORY_CASES[case]
    Path("in").write_bytes(make())
    Path("mine.py").write_text("def total(key, values):\n    yield key, sum(1 for _ in values)")
    assert peak_mib(STREAMSORT, f"-S{size}M", *options, "in") <= size + 24


@unsanitized
@pytest.mark.parametrize(
    "question",
    [("--by=1", "--combine=count,sum(3)"), ("--combine=median(3),distinct(1)", "--compress=zstd")],
    ids=["many groups", "one group"],
)
def test_aggregates_keep_the_memory_bound_on_the_most_threads(question):
    Path("in").write_bytes(distinct(3_000_000))
    assert peak_mib(STREAMSORT, "-S64M", "--parallel=16", *question, "in", "in") <= 64 + 24


@unsanitized
def test_a_task_with_one_huge_key_stays_small():
    Path("in").write_bytes(b"k\t" + b"v" * 60 + b"\n")
    mapper = "sh -c 'read line; yes \"$line\" | head -1500000'"
    options = ("-Dio.sort.mb=10", "-input", "in", "-output", "out", "-mapper", mapper)
    assert peak_mib(RUN, *options, "-reducer", "wc -l") < 50
    assert Path("out/part-00000").read_bytes() == b"1500000\t\n"


@unsanitized
def test_a_buffer_that_cannot_be_had_becomes_a_smaller_one():
    data = distinct(300_000)
    expected = streamsort(stdin=data)
    assert streamsort("-S1E", stdin=data) == expected
    assert (
        streamsort("-S8G", "--parallel=64", stdin=data, preexec_fn=limited(**{"as": 300 << 20}))
        == expected
    )


@unsanitized
def test_a_record_that_memory_cannot_hold_is_an_error():
    assert "out of memory" in refusal("/dev/zero", preexec_fn=limited(**{"as": 300 << 20}))


@unsanitized
def test_a_record_past_the_limit_is_refused_within_it():
    assert peak_mib(STREAMSORT, "/dev/zero", status=2) < 1024 + 24
    assert (
        b"/dev/zero:1: the record is past the limit of 1 GiB" in run(STREAMSORT, "/dev/zero").stderr
    )


@unsanitized
def test_a_merge_of_trickling_input_stays_small():
    Path("other").write_bytes(b"z\n")
    trickle = "import os\nfor n in range(30000): os.write(1, b'%06d\\n' % n); sum(range(2000))"
    pipeline = f'{sys.executable} -c "$0" | {STREAMSORT} -m - other'
    assert peak_mib("/bin/sh", "-c", pipeline, trickle) < 30


@unsanitized
@pytest.mark.parametrize("options", [(), ("-u",), ("-k1,1", "-k1V", "--parallel=16")])
def test_a_merge_of_many_files_with_long_lines(options):
    for number in range(60):
        Path(f"f{number}").write_bytes(lines(b"%d" % n * 250_000 for n in range(4)))
    assert peak_mib(STREAMSORT, "-m", "-S10M", *options, *Path().glob("f*")) <= 34


def random_lines(count, lengths):
    rng = random.Random(1)
    return [b64encode(rng.randbytes(rng.choice(lengths) * 3 // 4)) for _ in range(count)]


def test_one_merge_takes_as_many_long_records_as_memory_holds():
    records = random_lines(12, [2_000_000])
    output, stats = with_stats("-S10M", "--parallel=2", stdin=lines(records))
    assert output == lines(sorted(records))
    assert (stats["spills"], stats["merge passes"]) == (12, 2)


@unsanitized
@pytest.mark.parametrize(
    ("size", "option"), [(10, ""), (10, "-u"), (60, "-f"), (60, "--compress=zstd")]
)
@pytest.mark.parametrize("lengths", [[1_000_000], [20, 2000, 200_000, 300_000, 1_000_000]])
def test_long_records_from_a_pipe_take_a_few_times_their_size(size, option, lengths):
    records = random_lines(100_000_000 * len(lengths) // sum(lengths), lengths)
    Path("in").write_bytes(lines(records))
    pipeline = f"cat in | {STREAMSORT} --parallel=4 -S{size}M {option}"
    assert peak_mib("/bin/sh", "-c", pipeline) <= size + 24 + 6
    key = bytes.upper if option == "-f" else None
    assert Path("output").read_bytes() == lines(sorted(records, key=key))


@unsanitized
@pytest.mark.parametrize(
    ("size", "options", "count", "length"),
    [(48, "--parallel=12", 1700, 300_000), (1, "--parallel=2 --combiner=cat", 200, 260_000)],
)
def test_compressed_spills_of_long_lines_keep_the_memory_bound(size, options, count, length):
    Path("in").write_bytes(lines(random_lines(count, [length])))
    pipeline = f"cat in | {STREAMSORT} -S{size}M --compress=zstd {options} | wc -l"
    assert peak_mib("/bin/sh", "-c", pipeline) < size + 24
    assert int(Path("output").read_bytes()) == count


@unsanitized
@pytest.mark.parametrize("tool", ["gzip", "bzip2", "xz", "zstd"])
def test_compressed_inputs_fit_too(tool):
    packed = succeed(tool, stdin=lines(b"%099d" % n for n in range(90_000))).stdout
    for number in range(8):
        Path(f"f{number}").write_bytes(packed)
    assert peak_mib(STREAMSORT, "-S1M", "f0") <= 25
    assert peak_mib(STREAMSORT, "-m", "-S20M", *Path().glob("f*")) <= 44


@unsanitized
@pytest.mark.parametrize(("size", "options"), [(1, []), (1, ["-c"]), (16, ["-c"])])
def test_keys_that_enlarge_long_lines_keep_within_the_memory_bound(size, options):
    Path("in").write_bytes(b"".join(b"%04d" % n + b"\1" * 1700 * n + b"\n" for n in range(150)))
    keys = "-k1", "-k1f", "-k1r"
    assert peak_mib(STREAMSORT, f"-S{size}M", "--parallel=16", *keys, *options, "in") <= size + 24


@unsanitized
@pytest.mark.parametrize("options", [(), ("--combine=count",), ("--combine=count", "--limit=9")])
def test_a_large_buffer_takes_only_what_the_input_needs(options):
    Path("in").write_bytes(lines(b"%d" % n for n in range(400_000)))
    assert peak_mib(STREAMSORT, "-S8G", "--parallel=2", *options, "in") < 60


def test_a_long_line_is_not_copied_for_every_block_after_it():
    Path("in").write_bytes(lines([b"z" * (1 << 20), *(b"%d" % n for n in range(200_000))]))
    Path("other").write_bytes(b"a\n")
    output, stats = with_stats("-m", *TINY, "--batch-size=2", "in", "other", "other")
    assert output == run("sort", "-m", "in", "other", "other").stdout
    assert 0 < stats["spilled bytes"] < 3 * len(output)
