"""Differential tests against the installed GNU sort."""

import os
import random
from pathlib import Path

import pytest
from support import STREAMSORT, TINY, limited, lines, refusal, run, streamsort, with_stats

PIECES = [
    *"0 1 2 9 00 007 10 -1 -0 - . .5 1.50 -.25 +3 1e3 1E-2 0x1f 1,000 99999999999999999999".split(),
    *"inf -inf 1K 2k 3M 1m 1.5G 0K -2K 1Y 1Q jan FEB Dec may marx a B b A z ~ _ .a .tar.gz".split(),
    *"a1 a01 1a v1.2.10 v1.2.9 ~rc1 .. , : :: é É".split(),
    *[" ", " ", "  ", "\t", "\t", "\0", "\1", "\x7f", "\r", "\udcff", "\udc80", "\ufeff"],
]


def agree(*arguments, stdin=b"", ours=()):
    theirs = run("sort", *arguments, stdin=stdin)
    result = run(STREAMSORT, "--order", "gnu", *ours, *arguments, stdin=stdin)
    assert (result.returncode, result.stdout) == (theirs.returncode, theirs.stdout), arguments
    return result, theirs


def random_input(rng, count, terminator=b"\n"):
    pieces = [*rng.sample(PIECES, rng.choice([6, 20, len(PIECES)])), " ", ",", "\t"]
    pieces += ["\n"] * (terminator == b"\0")
    records = ("".join(rng.choices(pieces, k=rng.randrange(7))) for _ in range(count))
    return terminator.join(map(os.fsencode, records))


def random_options(rng):
    """Some that GNU sort accepts together."""
    while True:
        options = any_options(rng)
        if run("sort", *options).returncode == 0:
            return options


def any_options(rng):
    def letters():
        return "".join(rng.sample("bbdfgiMhnnrrV", rng.choice([0, 0, 1, 1, 2])))

    def position(least):
        return f"{rng.randint(1, 3)}{rng.choice(['', '', f'.{rng.randint(least, 4)}'])}{letters()}"

    keys = [
        f"-k{position(1)}{rng.choice(['', f',{position(0)}'])}" for _ in range(rng.randrange(3))
    ]
    separator = rng.choice([[], [], ["-t,"], ["-t", " "], ["-t\t"], ["-t", "\\0"], ["-t."]])
    return keys + separator + [f"-{c}" for c in letters() + rng.choice(["", "", "s", "u"])]


@pytest.mark.parametrize("seed", range(int(os.environ.get("STREAMSORT_GNU_CASES", 250))))
def test_random_options(seed):
    rng = random.Random(seed)
    zero = rng.random() < 0.15
    spills = seed % 5 == 0
    data = random_input(rng, 6000 if spills else 300, b"\0" if zero else b"\n")
    agree(*random_options(rng), *["-z"] * zero, stdin=data, ours=TINY if spills else ())


def test_options_that_gnu_sort_refuses_are_refused():
    rng = random.Random(1)
    drawn = [any_options(rng) for _ in range(250)]
    refused = [options for options in drawn if run("sort", *options).returncode != 0]
    assert refused
    for options in refused:
        agree(*options)


@pytest.mark.parametrize("seed", range(40))
def test_merging_and_checking(seed):
    rng = random.Random(seed)
    options, names = random_options(rng), []
    for number in range(rng.randint(1, 5)):
        data = random_input(rng, rng.choice([0, 5, 3000]))
        if seed % 2:
            data = run("sort", *options, stdin=data).stdout
        names.append(Path(f"in{number}"))
        names[-1].write_bytes(data)
    agree("-m", *options, *names, ours=(*TINY, "--batch-size=2"))
    ours, theirs = agree("-c", *options, names[0])
    if theirs.returncode == 1:
        assert ours.stderr == b"stream" + theirs.stderr


@pytest.mark.parametrize(
    "command",
    [
        *"-k0|-k1.0|-k1,0|-k1x|-k1,|-k1.|-k1.2.3|-k1n.2|-k1,1.0|-k+1|-k99999999999999999999".split(
            "|"
        ),
        *"-ng|-nM|-dn|-in|-Vn|-nR|-hV|-k1nR|-fn|-dV|-di|-n -g -k1,1r|-k +2".split("|"),
        *"-t ab|-ta -tb|-ta -ta|-t= -k2|-c -C|-c -o x|-c f f|-cm|-oa -ob|-C|-cu|--check f".split(
            "|"
        ),
        "-m --batch-size=18446744073709551616",
        *"--batch-size=1|--batch-size=x|--parallel=0|--par=2|--files0-from=f f|missing|.".split(
            "|"
        ),
        *"-S1x|-S1e|-S1.5M|-S1MB|-S1Z|-S10%|-S1b|-S1E|-S1t|-SM|-S0|-S|--bogus|-X".split("|"),
        *"--re|--st -k1,1|--me f f|--k=2|--p=1|--t=.|--co=gzip|--u|--nu|--r|--s|--c|--b".split("|"),
        *"--check=q|--ch=silent|--check=diagnose-first|--check=x|--check=|--sort=n|--sort=x".split(
            "|"
        ),
        *"--sort=version --sort=month|f -rn|-rnk2 f|f - f|- -|-- f|-- -r|-m - -".split("|"),
    ],
)
def test_command_lines(command):
    data = b"b 10\na=3 9\na 9\nb 1\n10 x\n9 y\nb 1\n"
    Path("f").write_bytes(data)
    ours, _ = agree(*command.split(), stdin=data)
    assert ours.stderr.count(b"\n") <= 1


@pytest.mark.parametrize("names", [b"a\0b\0", b"a\0b", b"", b"a\0\0b", b"a\0c"])
def test_files0_from(names):
    Path("a").write_bytes(b"2\n4")
    Path("b").write_bytes(b"3\n1\n")
    agree("--files0-from=-", stdin=names)


def test_numbers_are_exact_at_any_length():
    digits = [b"9" * n + tail for n in (124, 125, 126, 127, 300, 70_000) for tail in (b"", b".1")]
    agree("-n", stdin=lines(digits + [b"-" + number for number in digits]))


def test_general_numbers_include_the_odd_ones():
    agree("-g", stdin=lines("nan -nan x inf -inf 1e-4950 1e4933 0x1p3 -0 0 1e-4000 .1e1".split()))


def test_an_ordering_option_alone_chooses_gnu_order():
    data = b"a\tz\na\1\tb\n"
    assert streamsort("-s", stdin=data) == run("sort", "-s", stdin=data).stdout != data
    assert streamsort(stdin=data) == data


def test_random_order_keeps_equal_keys_together():
    Path("seed").write_bytes(b"sixteen bytes or more")
    data = lines(b"%d" % (i % 50) for i in range(500))
    first, second = (streamsort("-R", stdin=data).split() for _ in range(2))
    assert first != second
    assert sorted(first) == sorted(data.split())
    assert all(len(set(first[i : i + 10])) == 1 for i in range(0, 500, 10))
    seeded = ("-R", "--random-source=seed")
    output, stats = with_stats(*seeded, *TINY, stdin=data * 100)
    assert stats["spills"] > 0
    assert output == streamsort(*seeded, stdin=data * 100)


def test_merge_takes_more_files_than_descriptors():
    names = [f"f{i}" for i in range(300)]
    for i, name in enumerate(names):
        Path(name).write_bytes(lines(b"%d %s" % (n, name.encode()) for n in range(i, 900, 100)))
    expected = run("sort", "-sn", *names).stdout
    assert streamsort("-msn", *names, preexec_fn=limited(nofile=32)) == expected


def test_backslash_t_is_a_tab():
    assert streamsort("-t", "\\t", "-k2n", stdin=b"a b\t10\nc\t9\n") == b"c\t9\na b\t10\n"


@pytest.mark.parametrize(
    ("old", "new"), [("+1 -2", "-k2,2"), ("+0.2n", "-k1.3n"), ("+1 -2.3r", "-k2,3.3r")]
)
def test_obsolete_keys_get_their_spelling(old, new):
    assert refusal(*old.split()).endswith(f"write {new}\n")
