"""Quoted CSV under the filter's options, against Python's csv module and GNU sort."""

import csv
import gzip
import io
import random
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import SANITIZED, STREAMSORT, TINY, parts, refusal, run, streamsort, succeed

from streamsort.engine.chunks import BOM, pairs_of, read_chunks
from streamsort.records.dialect import Dialect
from streamsort.records.formats import RecordFormat

AWKWARD = ["", "a", "a,b", "a b", "a-", "b", '"', 'a"b', "a\nb", "a\r\n", ",", "b,", "é", "a\n\n,"]


def written(rows, quoting=csv.QUOTE_MINIMAL, **options):
    text = io.StringIO()
    csv.writer(text, quoting=quoting, **options).writerows(rows)
    return text.getvalue().encode()


def parsed(data, **options):
    return list(csv.reader(io.StringIO(data.decode(), newline=""), strict=True, **options))


def table(count=6000, texts=AWKWARD):
    """Writes t.csv, in which some rows have every field quoted."""
    chance = random.Random(count)
    rows = [[*chance.choices(texts, k=2), str(chance.randint(-50, 50))] for _ in range(count)]
    styles = [csv.QUOTE_MINIMAL, csv.QUOTE_ALL]
    Path("t.csv").write_bytes(b"".join(written([row], chance.choice(styles)) for row in rows))
    return rows


@given(
    st.lists(st.lists(st.text('a,"\r\n', max_size=4), min_size=2, max_size=3), max_size=6),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from([b"", BOM]),
    st.integers(4, 20),
)
def test_rows_are_found_wherever_a_read_ends(rows, quoting, bom, size):
    format = RecordFormat(separator=b",", dialect=Dialect(b","))
    source = io.BytesIO(bom + written(rows, quoting))
    chunks = list(read_chunks(source.readinto, format, "in", size, drop_bom=True))
    assert sum(chunk.records for chunk in chunks) == len(rows)
    found = [(parsed(b"," + key), parsed(b"," + value)) for key, value in pairs_of(chunks)]
    assert found == [([["", row[0]]], [["", *row[1:]]]) for row in rows]


@pytest.mark.parametrize(
    ("keys", "key"),
    [
        ("-k1,1", lambda row: row[0].encode()),
        ("-k2,2 -k3,3nr", lambda row: (row[1].encode(), -int(row[2]))),
        ("-k2", lambda row: ",".join(row[1:]).encode()),
        ("-k1.2,1.3", lambda row: ",".join(row).encode()[1:3]),
        ("--key-fields=1", lambda row: row[0].encode()),
    ],
)
@pytest.mark.parametrize("resources", [(), TINY])
def test_keys_see_the_unquoted_values(keys, key, resources):
    rows = table()
    output = streamsort("-t,", "-s", *keys.split(), *resources, "t.csv")
    assert parsed(output) == sorted(rows, key=key)
    assert Counter(output) == Counter(Path("t.csv").read_bytes())
    Path("sorted.csv").write_bytes(output)
    assert run(STREAMSORT, "-c", "-t,", "-s", *keys.split(), "sorted.csv").returncode == 0
    merged = streamsort("-m", "-t,", "-s", *keys.split(), *resources, "sorted.csv", "sorted.csv")
    assert parsed(merged) == sorted(rows * 2, key=key)


@pytest.mark.parametrize(
    "options",
    [
        *("-t,", "-t, -r", "-t, -u", "-t, -k2,2 -u", "-t, -k3n", "-t, -k2,2f --limit=2 --per=1"),
        *("", "-k2", "--key-fields=2 -t,", "--key-fields=2 -t, -r"),
        *("--key-fields=2 -t, --top=2 --per=1", "--key-fields=2 -t, --combine=mean"),
        "--key-fields=2 -t, --combine=sum --top=3",
    ],
)
def test_needless_quotes_change_nothing(options):
    rows = table(texts=["", "a", "a b", "A", "a!", "b", "é"])
    Path("plain").write_bytes(written(rows, lineterminator="\n"))
    expected = streamsort(*options.split(), "plain")
    assert parsed(streamsort(*options.split(), *TINY, "t.csv")) == parsed(expected)
    assert streamsort(*options.split(), Path("plain").rename("plain.csv")) == expected


@pytest.mark.parametrize("combiner", ["sum", "mine:total"])
@pytest.mark.parametrize("resources", [(), TINY])
def test_a_key_is_its_values_however_they_are_spelt(combiner, resources):
    Path("mine.py").write_text(
        "import streamsort\n@streamsort.repeatable\n"
        "def total(key, values): yield key, sum(map(int, values))"
    )
    totals = Counter()
    for first, second, number in table():
        totals[first, second] += int(number)
    options = ("-t,", "--key-fields=2", f"--combine={combiner}", *resources, "t.csv")
    expected = sorted([*key, str(total)] for key, total in totals.items())
    assert sorted(parsed(streamsort(*options))) == expected
    streamsort("--partitions=3", "--output-dir=out", *options)
    assert sorted(parsed(b"".join(parts("out").values()))) == expected


def test_groups_are_unquoted_too():
    best = {}
    for first, _, number in table():
        best[first] = max(best.get(first, -99), int(number))
    output = streamsort("-t,", "--key-fields=2", "--top=1", "--per=1", *TINY, "t.csv")
    assert [(row[0], int(row[2])) for row in parsed(output)] == sorted(best.items())


@pytest.mark.parametrize(
    ("name", "options", "is_csv"),
    [
        ("t.csv", "-t,", True),
        ("t.csv", "", True),
        ("T.CSV.gz", "-t,", True),
        ("t.txt", "-t, --header", True),
        ("t.txt", "-t,", False),
        ("t.txt", "--header", False),
        ("t.csv", "-t, --header --order=gnu", False),
        ("t.csv", "-t, --header --format=text", False),
    ],
)
def test_when_records_are_rows(name, options, is_csv):
    data = b'!,!\n"c\na",1\nb,2\n'
    Path(name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    expected = b'!,!\nb,2\n"c\na",1\n' if is_csv else data
    assert streamsort(*options.split(), name) == expected


def test_a_quote_inside_a_field_is_data():
    Path("t.csv").write_bytes(b'b,5" disk\na,say "hi\n')
    assert streamsort("-t,", "-k1,1", "t.csv") == succeed("sort", "-t,", "-k1,1", "t.csv").stdout


@pytest.mark.parametrize("keys", ["", "-k1", "-k1,2", "-k1,2f"])
def test_rows_that_differ_only_in_where_a_field_ends_are_both_kept(keys):
    Path("t.csv").write_bytes(b'"a,b",c\na,"b,c"\n"a,b","c"\n')
    assert parsed(streamsort("-t,", "-u", *keys.split(), "t.csv")) == [["a,b", "c"], ["a", "b,c"]]


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ("-t@ -k2,2 -u", [b'"bo@z.org",1\n', b'"cy@a.org",2\n']),
        ("-t: -k2,2", [b'a:"x:1":1\n', b'b:"w:\n2":2\n']),
        ("", [b'b;"x\ny";1\n', b'a;"z";2\n']),
        ("", [b"3,a\n", b'2,:|"\n', b"1,b\n", b'0,5"\n']),
    ],
)
def test_the_file_shows_its_own_delimiter(options, rows):
    Path("t.csv").write_bytes(b"".join(rows))
    assert streamsort(*options.split(), "t.csv") == b"".join(reversed(rows))


def test_a_key_cannot_end_inside_quotes():
    Path("t.csv").write_bytes(b'"bo@z.org",1\n')
    assert "t.csv:1: the key would end inside" in refusal("-t@", "--combine=count", "t.csv")


def test_an_export_sorted_in_place_keeps_its_mark_and_its_line_ends():
    header = BOM + b'"last; first";n\r\n'
    Path("t.csv").write_bytes(header + b'"b; x";"10"\r\n"a\nz";9\r\n')
    streamsort("--header", "-t;", "-k2,2n", "-o", "t.csv", "t.csv")
    assert Path("t.csv").read_bytes() == header + b'"a\nz";9\r\n"b; x";"10"\r\n'


@pytest.mark.parametrize(
    ("rest", "message"),
    [
        (b'"open,1\nb,2\n', "t.csv:30003: a quote is never closed"),
        (b'"open,1\n"b",2\n', "t.csv:30003: a quote is not closed, or text follows"),
        (b'a,"b"c\n', "t.csv:30003: a quote is not closed, or text follows"),
        (b'"a","x"\n', "t.csv:30003: the value 'x' is not a number"),
    ],
)
@pytest.mark.parametrize("resources", [(), TINY])
def test_a_bad_row_is_named_by_its_line(rest, message, resources):
    data = b'"a\nb",1\n' * 15_001 + rest
    Path("t.csv").write_bytes(data)
    assert message in refusal("-t,", "--combine=sum", *resources, "-o", "t.csv", "t.csv")
    assert Path("t.csv").read_bytes() == data


def test_an_open_quote_does_not_take_in_an_endless_input():
    command = """(echo 'a,b'; echo '"open'; yes) | /usr/bin/time -f%M streamsort --header -t,"""
    *message, peak = run("bash", "-c", command).stderr.decode().splitlines()
    assert "-:2: a quote is not closed within 8 MiB" in message[0]
    assert SANITIZED or int(peak) < 60 << 10


@pytest.mark.parametrize("data", [b"b,1\ra,2\r", b'"b","1"\r"a","2"\r'])
def test_lines_that_end_in_cr_are_not_taken_for_one_row(data):
    assert "lines end in CR alone" in refusal("--header", "-t,", stdin=data)


def test_whole_rows_that_end_in_a_quote_can_be_counted():
    Path("rows.csv").write_bytes(b'a,"b,c"\nd,e\na,"b,c"\n')
    assert streamsort("--combine=count", "--top=1", "rows.csv") == b'a,"b,c"\t2\n'
