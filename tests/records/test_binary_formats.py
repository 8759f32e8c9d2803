import io
import math
import random
import struct
import subprocess
from fractions import Fraction
from pathlib import Path

import msgpack
import pytest
from support import ENVIRONMENT, STREAMSORT, TINY, parts, refusal, streamsort

from streamsort.records import typedbytes


def packed(pairs):
    return b"".join(map(msgpack.packb, pairs))


def unpacked(data):
    return list(msgpack.Unpacker(io.BytesIO(data), strict_map_key=False))


def typed(pairs):
    return b"".join(typedbytes.encode(key) + typedbytes.encode(value) for key, value in pairs)


def raw(pairs):
    return b"".join(len(part).to_bytes(4) + part for pair in pairs for part in pair)


def ints(pairs):
    return b"".join(struct.pack(">ii", *pair) for pair in pairs)


def random_value(rng, depth=0):
    edge = rng.choice([0, 1, 2**7, 2**8, 2**16, 2**31, 2**53, 2**63 - 2]) + rng.randint(-1, 1)
    makers = [
        lambda: rng.choice([None, True, False, math.inf, -math.inf, math.nan, 5e-324, -0.0]),
        lambda: rng.choice([edge, -edge, 2 * edge, float(edge), -float(edge), edge + 0.5]),
        lambda: "".join(rng.choices("\0\1aé", k=rng.choice([0, 1, 2, 40, 300]))),
        lambda: rng.randbytes(rng.choice([0, 1, 300])),
        lambda: msgpack.ExtType(rng.randrange(3), b"x" * rng.choice([0, 1, 2, 4, 8, 16, 300])),
        lambda: [random_value(rng, depth + 1) for _ in range(rng.choice([0, 1, 2, 17]))],
        lambda: {key: random_value(rng, depth + 1) for key in rng.sample("abc", rng.randrange(3))},
    ]
    return rng.choice(makers if depth < 2 else makers[:3])()


def documented_order(value):
    match value:
        case None:
            return (0,)
        case bool():
            return (1, value)
        case int() | float():
            return (3,) if value != value else (2, value, isinstance(value, float))
        case str():
            return (4, value.encode())
        case bytes():
            return (5, value)
        case list():
            return (6, list(map(documented_order, value)))
        case dict():
            return (7, sorted(tuple(map(documented_order, item)) for item in value.items()))
    return (8, value.code, value.data)


@pytest.mark.parametrize("seed", range(4))
def test_msgpack_keys_order_by_value(seed):
    rng = random.Random(seed)
    pairs = [[random_value(rng), random_value(rng, 1)] for _ in range(3000)]
    expected = sorted(pairs, key=lambda pair: documented_order(pair[0]))
    assert streamsort("--format=msgpack", *TINY, stdin=packed(pairs)) == packed(expected)


def test_one_msgpack_value_is_one_key_however_it_is_spelt():
    spellings = [
        b"\xd3" + bytes(7) + b"\5",
        b"\xcc\5",
        b"\5",
        b"\xca\x40\xa0\0\0",
        msgpack.packb(5.0),
    ]
    spellings += [b"\xd9\1a", b"\xa1a", b"\x82\1\2\3\4", b"\xde\0\2\3\4\1\2"]
    data = b"".join(b"\x92" + key + b"\1" for key in spellings)
    totals = streamsort("--format=msgpack", "--combine=sum", stdin=data)
    assert totals == b"\x92\5\3\x92\xca\x40\xa0\0\0\2\x92\xa1a\2\x92\x82\1\2\3\4\2"
    streamsort("--format=msgpack", "--combine=sum", "--partitions=7", "--output-dir=o", stdin=data)
    assert len(b"".join(parts("o").values())) == len(totals)


def test_msgpack_groups_are_leading_elements():
    pairs = [[["b", "x"], 1], [["a", "x"], 1], [["a", "y"], 2.5]]
    output = streamsort("--format=msgpack", "--top=1", "--per=1", stdin=packed(pairs))
    assert unpacked(output) == [pairs[2], pairs[0]]


@pytest.mark.parametrize(
    ("format", "write", "make_key", "order"),
    [
        (
            "typedbytes",
            typed,
            lambda r: r.choice(
                [r.randint(-9, 9), "a" * r.randrange(4), (1, [2.0]), {1: b"x"}, 2**40]
            ),
            typedbytes.encode,
        ),
        ("rawbytes", raw, lambda r: r.randbytes(r.randrange(3)), None),
        ("intwritable", ints, lambda r: r.randrange(-(2**31), 2**31) >> r.randrange(32), None),
    ],
)
def test_hadoop_formats_sort_stably(format, write, make_key, order):
    rng = random.Random(1)
    pairs = [(make_key(rng), b"%d" % i if format == "rawbytes" else -i) for i in range(9000)]
    expected = sorted(pairs, key=lambda pair: order(pair[0]) if order else pair[0])
    assert streamsort("--format", format, *TINY, stdin=write(pairs)) == write(expected)


@pytest.mark.parametrize(("format", "write"), [("msgpack", packed), ("typedbytes", typed)])
def test_binary_numbers_combine_exactly(format, write):
    rng = random.Random(2)
    floats = [rng.uniform(-1, 1) * 10 ** rng.randint(-20, 20) for _ in range(3000)]
    whole = [2**31 - 1, 1, -40]
    pairs = [("f", value) for value in floats] + [("i", value) for value in whole]
    exact = sum(map(Fraction, floats))
    for aggregate, results in [
        ("sum", (float(exact), sum(whole))),
        ("mean", (float(exact / len(floats)), sum(whole) / 3)),
        ("min", (min(floats), -40)),
    ]:
        options = ("--format", format, "--combine", aggregate, *TINY)
        expected = write(zip("fi", results, strict=True))
        assert streamsort(*options, stdin=write(pairs)) == expected
        for how in ("--partial", "--as-combiner"):
            partial = streamsort(*options, how, stdin=write(pairs[::2]))
            assert streamsort(*options, stdin=partial + write(pairs[1::2])) == expected


def test_msgpack_results_take_the_shortest_form():
    edges = [
        s * 2**n + d for n in (0, 5, 7, 8, 15, 16, 31, 32, 62) for s in (1, -1) for d in (-1, 0)
    ]
    data = packed(enumerate([*edges, -(2**63), 2**64 - 1]))
    assert streamsort("--format=msgpack", "--combine=sum", stdin=data) == data


@pytest.mark.parametrize(
    ("format", "aggregate", "data", "message"),
    [
        (
            "intwritable",
            "sum",
            ints([(1, 2**31 - 1), (1, 1)]),
            "2147483648, which intwritable cannot",
        ),
        ("intwritable", "mean", ints([(1, 1), (1, 2)]), "1.5, which intwritable cannot hold"),
        ("msgpack", "sum", packed([(1, 2**64 - 1), (1, 1)]), "msgpack cannot hold"),
        ("msgpack", "sum", packed([(1, 1e308), (1, 1e308)]), "msgpack cannot hold"),
        (
            "msgpack",
            "sum",
            packed([(1, 1), (1, "2")]),
            "byte offset 3: the value '2' is not a number",
        ),
        ("msgpack", "max", packed([(1, math.nan)]), "not a finite number"),
        ("typedbytes", "sum", typed([(1, 2**63 - 1), (1, 1)]), "typedbytes cannot hold"),
        ("rawbytes", "sum", b"", "rawbytes has none"),
    ],
)
def test_impossible_results_are_errors(format, aggregate, data, message):
    assert message in refusal("--format", format, "--combine", aggregate, stdin=data)


@pytest.mark.parametrize(
    ("format", "write"), [("msgpack", packed), ("typedbytes", typed), ("intwritable", ints)]
)
def test_functions_get_decoded_values(format, write):
    Path("mine.py").write_text(
        "def spread(k, vs):\n    vs = list(vs)\n    yield k, max(vs) - min(vs)"
    )
    output = streamsort("--format", format, "--combine=mine:spread", stdin=write([(1, 9), (1, -2)]))
    assert output == write([(1, 11)])


GOOD = {"msgpack": packed([(1, 2)]), "typedbytes": typed([(1, 2)]), "rawbytes": raw([(b"k", b"v")])}


@pytest.mark.parametrize(
    ("format", "bad", "message"),
    [
        ("msgpack", b"\x93\1\2\3", "not a msgpack [key, value] array"),
        ("msgpack", b"\x92\xc1", "0xc1"),
        ("msgpack", b"\x92\xdb\xff\xff\xff\xff", "the limit is 1 GiB"),
        ("msgpack", b"\x92\xdd\xff\xff\xff\xff", "the limit is 1 GiB"),
        ("msgpack", b"\x92" + b"\x91" * 257, "256 levels"),
        ("typedbytes", b"\x0b", "11 is not a typedbytes type code"),
        ("typedbytes", b"\7\xff\xff\xff\xff", "negative length"),
        ("typedbytes", b"\x08\x7f\xff\xff\xff", "the limit is 1 GiB"),
        ("typedbytes", b"\x09" * 257, "256 levels"),
        ("rawbytes", b"\x7f\xff\xff\xff", "the limit is 1 GiB"),
    ],
)
def test_malformed_streams_are_refused_without_waiting_for_more(format, bad, message):
    pipes = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([STREAMSORT, "--format", format], env=ENVIRONMENT, **pipes) as process:
        process.stdin.write(GOOD[format] + bad)
        process.stdin.flush()
        assert process.wait(20) == 2
        error = process.stderr.read().decode()
    assert f"byte offset {len(GOOD[format])}: " in error
    assert message in error


@pytest.mark.parametrize(("format", "record"), [*GOOD.items(), ("intwritable", bytes(8))])
def test_truncated_streams_are_refused(format, record):
    message = refusal("--format", format, *TINY, stdin=record * 20_000 + record[:-1])
    assert f"byte offset {len(record) * 20_000}: the input ends in the middle" in message


def test_nesting_up_to_the_limit_passes():
    record = b"\x92" + b"\x91" * 256 + b"\1\2"
    assert streamsort("--format=msgpack", stdin=record) == record


def test_groups_of_totals_need_keys_with_more_elements():
    options = ("--format=msgpack", "--combine=sum", "--top=1", "--per=1")
    assert "one total in each group" in refusal(*options, stdin=packed([("a", 1), (["b"], 1)]))


@pytest.mark.parametrize(("format", "write"), [("msgpack", packed), ("typedbytes", typed)])
def test_errors_show_values_and_not_their_bytes(format, write):
    options = ("--format", format, "--combine=sum")
    assert "the value [1, 'é'] is not" in refusal(*options, stdin=write([(1, [1, "é"])]))
    assert "the key {'k': 1} is" in refusal(*options, stdin=write([({"k": 1}, 1e308)] * 2))
