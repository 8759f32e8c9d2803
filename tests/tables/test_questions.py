"""Lists, wildcards and other columns in conditions; conditions on results; and buckets."""

import fnmatch
import random
from datetime import datetime, timedelta
from decimal import Decimal
from math import floor

import pytest
from support import lines, refusal, streamsort

import streamsort as library

ROWS = b"""\
n,status,agent,due,paid,checked in
1,200,Googlebot,2026-11-03,2026-11-03T01:00,yes
2,500.0,"curl, too",2026-11-04,2026-11-01,no
3,,,2026-12-01,,
4,503,R\xc3\xa9,,,yes
"""


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("status in 500,503", [2, 4]),
        ("status IN (200, 404)", [1]),
        ("status in [200, 404]", [1]),
        ("agent in ('Googlebot',)", [1]),
        ("agent not like '*=*'", [1, 2, 3, 4]),
        ("status not in 500,503", [1, 3]),
        ('status in 200,""', [1, 3]),
        ('agent in "curl, too",Googlebot', [1, 2]),
        ("agent:f in googlebot,x", [1]),
        ("paid in 2026-11-03,2026-10", [1]),
        ("agent:f!~BOT", [2, 3, 4]),
        ("agent like *bot", [1]),
        ("agent like R?", [4]),
        ("status like 5*", [2, 4]),
        ("agent not like *o*", [3, 4]),
        ("paid>column(due)", [1]),
        ("day(paid)=column(due)", [1, 4]),
        ("paid!=column(due)", [1, 2, 3]),
        ("status>=column(n)", [1, 2, 4]),
        ("due~column(n)", [1, 2]),
        ("checked in=yes", [1, 4]),
        ('"checked in" in no,maybe', [2]),
    ],
)
def test_conditions(condition, kept):
    assert streamsort("--where", condition, "--columns=n", stdin=ROWS) == lines(
        ["n", *map(str, kept)]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--where=status in 4xx,5xx"], "'4xx' cannot be compared"),
        (["--where=agent like %bot"], "only * and ?"),
        (["--where=agent not like '%bot'"], "only * and ?"),
        (["--where=agent like *bot,*too"], "takes one pattern"),
        (["--where=status in 200,5xx"], "'5xx' cannot be compared"),
        (["--where=n in 1,column(status)"], "cannot hold a column"),
        (["--where=n<column(due)"], "holds numbers and the other times"),
        (["--by=week(due)", "--combine=count", "--having=week(due)=45"], "like 2026-W45"),
        (["--where=agent!~^G"], "regular expression"),
        (["--where=status in 1,,2"], "empty item"),
        (["--where=paid>due"], "write column(NAME)"),
        (["--where=n=column(zip)"], "no column 'zip'"),
        (["--where=n in 1,2 and agent like x"], "takes one condition"),
        (["--having=n>1"], "needs --combine"),
        (["--header", "--combine=count", "--having=n>1"], "name it in --by or --combine"),
        (["--header", "--combine=count", "--having=count>1k"], "in --having"),
        (["--by=bin(n,0)"], "a width above zero"),
        (["--by=bin(due,5w)"], "s, m, h or d"),
        (["--by=bin(due,5)"], "is not a number"),
        (["--where=week(due)=45"], "write it like 2026-W45"),
    ],
)
def test_mistakes(options, message):
    assert message in refusal(*options, stdin=ROWS)


def test_like_agrees_with_fnmatch():
    rng = random.Random(1)
    rows = [{"w": "".join(rng.choices("abé", k=rng.randrange(1, 7)))} for _ in range(200)]
    for _ in range(60):
        pattern = "".join(rng.choices("abé*?", k=rng.randrange(1, 6)))
        expected = [row for row in rows if fnmatch.fnmatchcase(row["w"], pattern)]
        assert list(library.table(rows, where=f'w like "{pattern}"')) == expected


@pytest.mark.parametrize("result", ["total", "sum(x)", "SUM( x )"])
def test_results_are_tested_before_they_are_ranked(result):
    rows = b"k,x\na,9\nb,1\nb,2\nc,5\nd,4\n"
    options = "--by=k", "--combine=total=sum(x),count", "--top=2"
    found = streamsort(*options, f"--having={result}<9", "--having=count(*)=1", stdin=rows)
    assert found == b"k,total,count\nc,5,1\nd,4,1\n"


def test_results_are_tested_by_their_keys_and_by_each_other():
    options = "--by=month(due)", "--combine=count,count(paid)", "--columns=month"
    for condition in "month(due)=2026-11", "count=column(count_paid)":
        assert streamsort(*options, "--having", condition, stdin=ROWS) == b"month\n2026-11\n"


def test_buckets_of_time_agree_with_datetime():
    rng, start = random.Random(2), datetime(1970, 1, 1)
    times = [start + timedelta(seconds=rng.randrange(-(10**9), 4 * 10**9)) for _ in range(300)]
    times += [
        datetime(year, 1, 1) + timedelta(day) for year in range(2019, 2030) for day in range(-4, 4)
    ]
    widths = {"45s": 45, "5m": 300, "6h": 6 * 3600, "7d": 7 * 86400}
    columns = ["minute(t)", "week(t)", *(f"{name}=bin(t,{name})" for name in widths)]
    found = library.table(({"t": f"{time.isoformat()}+05:30"} for time in times), columns=columns)
    for time, row in zip(times, found, strict=True):
        expected = {"minute": f"{time:%Y-%m-%dT%H:%M}", "week": f"{time:%G-W%V}"}
        for name, seconds in widths.items():
            expected[name] = (time - (time - start) % timedelta(seconds=seconds)).isoformat()
        assert row == expected


@pytest.mark.parametrize("width", ["100", "0.1", "2.50", ".003", "7"])
def test_buckets_of_numbers_are_exact(width):
    rng = random.Random(width)
    values = [Decimal(rng.randrange(-999, 999)).scaleb(rng.randrange(-5, 20)) for _ in range(400)]
    counts = {}
    for value in sorted(values):
        bucket = floor(value / Decimal(width)) * Decimal(width)
        counts[bucket] = counts.get(bucket, 0) + 1
    rows = lines(["x", *map(str, values), "NA"])
    found = streamsort(f"--by=bin(x,{width})", "--combine=count", stdin=rows)
    expected = (f"{bucket.normalize():f}\t{count}" for bucket, count in counts.items())
    assert found == lines(["bin\tcount", *expected, "\t1"])
