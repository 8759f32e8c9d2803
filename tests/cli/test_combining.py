import random
from collections import Counter
from pathlib import Path

import pytest
from support import COMPARATOR, TINY, lines, numbered, parts, refusal, run, streamsort, with_stats


@pytest.mark.parametrize(
    ("aggregate", "values", "result"),
    [
        ("sum", "0.1 0.2", "0.3"),
        ("sum", "9223372036854775807 1", "9223372036854775808"),
        ("sum", "9e-05 1E+2 +.5 5.", "105.50009"),
        ("sum", "1.50 -1.5 -0", "0"),
        ("sum", "1e30 1e-30 -1e30", "0." + "0" * 29 + "1"),
        ("min", "10 9.5 -1e1", "-10"),
        ("max", "007 6.99", "7"),
        ("mean", "1 2", "1.5"),
        ("mean", "0 1 1", "0.66666666666666667"),
        ("mean", "1e30 2", "500000000000000000000000000001"),
        ("mean", "sum=3;n=4 7", "2"),
        ("count", "x y z", "3"),
    ],
)
def test_arithmetic(aggregate, values, result):
    data = lines(f"k\t{value}" for value in values.split())
    assert streamsort("--combine", aggregate, stdin=data) == f"k\t{result}\n".encode()


@pytest.mark.parametrize(
    "saved",
    [
        b"b\t2\r\na\t1\r\nb\t3\r\n",
        b"\xef\xbb\xbfb\t2\na\t1\nb\t3",
        b"\nb\t2\n\r\n  \na\t1\n\t\nb\t3\n\n",
        b"b\t 2 \na\t1\t\nb\t\t3\n",
    ],
)
def test_files_as_people_save_them(saved):
    assert streamsort("--combine=sum", stdin=saved) == b"a\t1\nb\t5\n"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (
            b"word\tcount\n",
            "in:1: the value 'count' is not a number; if this line is a header, add --header",
        ),
        (b"a\t1\nb\t1,5\n", "in:2: the value '1,5' is not a number; a number has no commas"),
        (
            b'a\t1\nb\t"2"\n',
            "in:2: the value '\"2\"' is not a number; quotes are removed only in CSV",
        ),
        (
            b"a\t1\rb\r",
            "in:1: the value '1\\rb' is not a number; if lines end in CR alone, "
            "pipe the file through tr '\\r' '\\n'",
        ),
        (b"a\t1\nb\t\n", "in:2: the value '' is not a number"),
        (b"a\t1\nb\tnan\n", "in:2: the value 'nan' is not a number"),
        (b"a,1\n", "in:1: 'a,1' has no value after '\\t'; name the separator with -t"),
        (
            b"a\t1\na\t1e999999999999999999999\n",
            "in:2: the value '1e999999999999999999999' has more than 2000 places "
            "before or after the point",
        ),
    ],
)
@pytest.mark.parametrize("option", ["--combine=sum", "--top=1"])
def test_bad_values_are_named(data, message, option):
    Path("in").write_bytes(data)
    assert refusal(option, "in") == f"streamsort: {message}\n"


def test_the_first_of_many_bad_values_is_reported():
    data = lines(numbered(20_000) + [b"k\tx"] * 50_000)
    assert "-:20001:" in refusal("--combine=sum", "--parallel=4", "-S8M", stdin=data)


def test_count_agrees_with_uniq():
    data = b"b\n\na\nb\n\n \n"
    counted = run("sh", "-c", "sort | uniq -c", stdin=data).stdout.splitlines()
    expected = [line[8:] + b"\t" + line[:7].strip() for line in counted]
    assert streamsort("--combine=count", stdin=data) == lines(expected)


@pytest.mark.parametrize("value", [b"1", b"1e-40"])
def test_few_keys_never_spill(value):
    data = lines(b"k%d\t%b" % (i % 10, value) for i in range(100_000))
    _, stats = with_stats("--combine=sum", "-S1M", "-Tmissing", stdin=data)
    assert stats["spills"] == 0
    assert (stats["combine input records"], stats["combine output records"]) == (100_000, 10)


@pytest.mark.parametrize("aggregate", ["sum", "min", "max", "mean"])
@pytest.mark.parametrize("how", ["--partial", "--as-combiner"])
def test_partial_results_combine_to_the_whole(aggregate, how):
    rng = random.Random(1)
    records = [b"k%d\t%.2f" % (rng.randrange(5), rng.uniform(-9, 9)) for _ in range(300)]
    once = streamsort("--combine", aggregate, how, stdin=lines(records[:100]))
    twice = streamsort("--combine", aggregate, how, stdin=once + lines(records[100:200]))
    whole = streamsort("--combine", aggregate, stdin=twice + lines(records[200:]))
    assert whole == streamsort("--combine", aggregate, stdin=lines(records))


def test_as_combiner_keeps_the_order():
    output = streamsort("--combine=mean", "--as-combiner", stdin=b"z\t1\nz\t2\na\t0\nz\t4\n")
    assert output == b"z\tsum=3;n=2\na\tsum=0;n=1\nz\tsum=4;n=1\n"


@pytest.mark.parametrize("how", ["--partial", "--as-combiner"])
def test_what_cannot_be_partial_is_refused(how):
    assert "emit 1" in refusal("--combine=count", how)
    assert "--top" in refusal("--combine=sum", "--top=1", how)


def test_combining_under_a_comparator():
    options = (COMPARATOR, "-Dmapred.text.key.comparator.options=-nr", "--combine=sum")
    data = b"9\t1\n10\t1\n09\t5\n9\t2\n"
    assert streamsort(*options, stdin=data) == b"10\t1\n09\t5\n9\t3\n"


def test_merging_feeds_a_combiner_only_sorted_input():
    Path("a").write_bytes(b"a\t2\na\t1\nc\t1\n")
    Path("b").write_bytes(b"a\t1\n\nb\t9\n\n")
    assert streamsort("-m", "--combine=sum", "a", "b") == b"a\t4\nb\t9\nc\t1\n"
    assert streamsort("-m", "--top=2", "a", "b") == b"b\t9\na\t2\n"
    Path("b").write_bytes(b"\nb\t1\na\t9\n")
    for option in ("--combine=sum", "--top=1", "--limit=1"):
        assert "b:3: the input is not sorted" in refusal("-m", option, "a", "b")


@pytest.mark.parametrize("size", ["64K", "100M"])
def test_top_totals_per_group(size):
    rng = random.Random(2)
    hits = [
        (f"d{rng.randrange(4)}", f"/{int(rng.paretovariate(0.3)) % 9999}") for _ in range(50_000)
    ]
    ranked = sorted(Counter(hits).items(), key=lambda item: (item[0][0], -item[1], item[0]))
    expected = [
        line
        for day in ("d0", "d1", "d2", "d3")
        for line in [f"{d}\t{path}\t{n}" for (d, path), n in ranked if d == day][:50]
    ]
    options = ("--key-fields=2", "--combine=sum", "--top=50", "--per=1", "-S", size)
    assert streamsort(*options, stdin=lines(f"{d}\t{p}\t1" for d, p in hits)) == lines(expected)


def test_top_of_counted_lines_that_lack_key_fields():
    options = ("--key-fields=2", "--combine=count", "--top=1")
    assert streamsort(*options, stdin=b"a\nb\tc\na\n") == b"a\t2\n"


def test_ranking_writes_whole_records_and_ties_go_to_the_smaller_key():
    data = b"c\t1.0\r\nb\t 1\nd\t-2e0\na\t.5\n"
    assert streamsort("--top=2", stdin=data) == b"b\t 1\nc\t1.0\r\n"
    assert streamsort("--bottom=3", stdin=data) == b"d\t-2e0\na\t.5\nb\t 1\n"


def test_losers_are_dropped_before_they_spill():
    records = numbered(200_000)
    random.Random(3).shuffle(records)
    output, stats = with_stats("--top=2", "-S1M", stdin=lines(records))
    assert [line.split()[1] for line in output.splitlines()] == [b"199999", b"199998"]
    assert stats["spills"] == 0


def test_limit_in_both_orders():
    data = b"b 2\na 10\na 9\nb 1\na 9\n"
    assert streamsort("--limit=2", stdin=data) == b"a 10\na 9\n"
    assert streamsort("-k1,1r", "-k2,2n", "--limit=1", "--per=1", stdin=data) == b"b 1\na 9\n"
    assert streamsort("-u", "--limit=3", stdin=data) == b"a 10\na 9\nb 1\n"
    assert streamsort("--combine=count", "-t ", "-r", "--limit=1", stdin=data) == b"b 2\n"


def test_header_ranking_and_reducer_apply_to_each_part():
    options = ("--partitions=3", "--output-dir=out", "--header", "--top=1", "--reducer=cut -f2")
    streamsort(*options, *TINY, stdin=b"name\na\t1\nb\t2\nd\t3\ne\t0\n")
    assert list(parts("out").values()) == [b"name\n2\n", b"name\n", b"name\n3\n"]


@pytest.mark.parametrize("ranking", [("--combine=count", "--top=1"), ("--limit=1",)])
def test_groups_need_a_separator_somewhere(ranking):
    options = (*ranking, "--key-fields=2", "--per=1")
    assert "name the separator with -t" in refusal(*options, stdin=b"\nmon /a\nmon /b\n")
    assert streamsort(*options, stdin=b"") == b""
    assert streamsort(*options, stdin=b"sun\nmon\t/a\nmon\t/b\n").count(b"\n") == 2
