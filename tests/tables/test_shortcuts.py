"""The core's shortcuts for tables, each against a plain way to the same answer."""

import json
import random
from decimal import Context, Decimal
from fractions import Fraction
from pathlib import Path

import pytest
from support import TINY, lines, streamsort

EXACT = Context(prec=200)


def rounded(number):
    """At 17 digits, but never within the whole part."""
    places = max(0, 16 - number.adjusted())
    return number.quantize(Decimal(1).scaleb(-places), context=EXACT)


def as_decimal(fraction):
    return EXACT.divide(fraction.numerator, fraction.denominator)


def test_results_of_numbers_of_every_size_are_those_of_exact_arithmetic(rng):
    def group():
        digits, places = rng.randint(1, 21), rng.choice([0, 0, 1, 2, 6, 18, 19, 30])
        base = rng.choice([0, 0, 10**digits])
        spread = rng.choice([2, 10**digits])
        units = (base + rng.randrange(-spread, spread) for _ in range(rng.choice([2, 3, 4, 8, 41])))
        return [Decimal(each).scaleb(-places, EXACT) for each in units]

    # The deviation of these is their step, which lies halfway between two roundings.
    steps = [Decimal(f"1.000000000000000{end}") for end in ("05", "15", "25", "35")]
    groups = [[-step, Decimal(0), step] for step in steps] + [group() for _ in range(3000)]
    table = lines(["k,v", *(f"{k},{v:f}" for k, values in enumerate(groups) for v in values)])
    found = streamsort("--by=k", "--combine=sum(v),mean(v),stddev(v),p30(v)", stdin=table)
    for values, row in zip(groups, found.decode().splitlines()[1:], strict=True):
        exact = sorted(map(Fraction, values))
        mean = sum(exact) / len(exact)
        variance = sum((each - mean) ** 2 for each in exact) / (len(exact) - 1)
        lower, weight = divmod(Fraction(3, 10) * (len(exact) - 1), 1)
        expected = [
            as_decimal(sum(exact)),
            rounded(as_decimal(mean)),
            rounded(as_decimal(variance).sqrt(EXACT)),
            as_decimal(exact[lower] + weight * (exact[lower + 1] - exact[lower])),
        ]
        assert row.split(",")[1:] == [f"{EXACT.plus(each).normalize(EXACT):f}" for each in expected]


@pytest.mark.parametrize("key", ["t", "time(t)", "month(t)", "day(t)", "week(t)", "minute(t)"])
def test_a_plain_time_is_read_as_one_after_a_blank_is(rng, key):
    def time():
        year = rng.choice([1900, 2024, 2026])
        date = f"{year}-{rng.randint(0, 13):02}-{rng.randint(0, 32):02}"
        clock = ":".join(f"{rng.randint(0, most):02}" for most in (24, 60, 61))
        ending = rng.choice(["", "Z", ".5", ".25Z", "+01:00", "-0530", ".", "+", "Zx", ".1 UTC"])
        text = date + rng.choice(["", f"T{clock}{ending}", f" {clock}{ending}"])
        at = rng.randrange(len(text) * 10)
        return text[:at] + rng.choice("/:-x9é") + text[at + 1 :] if at < len(text) else text

    times = [time() for _ in range(3000)]

    def answer(before):
        rows = lines(json.dumps({"n": n, "t": before + each}) for n, each in enumerate(times))
        if key == "t":  # what is no time is text, and fails the condition
            return streamsort("--where=t>1000-01-01", "--skip-bad", "--columns=n", stdin=rows)
        shown = "n" if key == "time(t)" else f"n,{key}"
        return streamsort(f"--by={key}", f"--columns={shown}", "--skip-bad", stdin=rows)

    assert answer("") == answer(" ")
    assert 1000 < len(answer("").splitlines()) < len(times)


def test_names_that_change_from_line_to_line_are_read_as_python_reads_them(rng):
    def value(depth):
        if depth == 2 or (depth == 1 and rng.random() < 0.6):
            return rng.randrange(10 ** rng.randint(1, 20))
        return {name: value(depth + 1) for name in rng.sample(["a", "ab", "b"], rng.randint(0, 3))}

    rows = [value(0) for _ in range(2000)]
    text = lines(json.dumps(row, separators=(",", rng.choice([":", ": ", " :  "]))) for row in rows)
    found = streamsort("--columns=b,x=a.a,y=ab.b", stdin=text)

    def inner(row, outer, name):
        return row[outer].get(name) if isinstance(row.get(outer), dict) else None

    expected = [(row.get("b"), inner(row, "a", "a"), inner(row, "ab", "b")) for row in rows]
    shown = map(json.loads, found.splitlines())
    assert [(row.get("b"), row.get("x"), row.get("y")) for row in shown] == expected


@pytest.mark.parametrize("limit", [1, 2, 7, 500])
@pytest.mark.parametrize("buffer", [(), TINY], ids=["large", "tiny"])
def test_the_cutoff_keeps_what_a_whole_sort_would(rng, limit, buffer):
    def word(number):  # later ones are longer than any that the cutoff has made room for
        return "w" * rng.randint(1, 1 + number // 2000 * 150) + rng.choice("abc")

    rows = [(rng.randrange(rng.choice([3, 900])), word(n), n) for n in range(6000)]
    table = lines(["g,w,n", *(",".join(map(str, row)) for row in rows)])
    found = streamsort("--by=g,w:r", f"--limit={limit}", "--per=1", *buffer, stdin=table)
    kept = {}
    for row in sorted(rows, key=lambda row: row[1], reverse=True):
        kept.setdefault(row[0], []).append(row[2])
    expected = [number for group in sorted(kept) for number in kept[group][:limit]]
    assert [int(row.split(b",")[2]) for row in found.splitlines()[1:]] == expected


@pytest.mark.parametrize("ranking", [(), ("--top=40",)])
def test_groups_of_every_size_fold_on_threads_as_on_one(ranking):
    rng = random.Random(1)
    keys = (int(rng.paretovariate(0.3)) * 7919 % 100_003 for _ in range(400_000))
    rows = (f"{key},{rng.random():.6f},w{rng.randrange(10**9)}" for key in keys)
    Path("in.csv").write_bytes(lines(["k,v,w", *rows]))
    question = ("--by=k", "--combine=count,p90(v),distinct(w),last(w)", *ranking, "in.csv")
    expected = streamsort("--parallel=1", *question)
    assert streamsort("--parallel=4", "-S32M", *question) == expected
