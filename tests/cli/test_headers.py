"""A header labels what is under it."""

from pathlib import Path

import pytest
from support import refusal, streamsort

from streamsort.engine.chunks import BOM


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ((), b"name\tn\r\n\r\na\t1\nb\t2\r\nb\t3\n"),
        (("-m",), b"name\tn\r\n\r\na\t1\nb\t2\r\nb\t3\n"),
        (("--combine=sum",), b"name\tsum_n\na\t1\nb\t5\n"),
        (("--combine=count",), b"name\tcount\na\t1\nb\t2\n"),
        (("--combiner=cat",), b"name\tn\na\t1\nb\t2\r\nb\t3\n"),
        (("--top=1",), b"name\tn\r\nb\t3\n"),
        (("--mapper=grep b", "--reducer=wc -l"), b"2\n"),
        (("--reducer=tail -1",), b"name\tn\r\nb\t3\n"),
        (("--mapper=grep -o [0-9]", "--combine=count", "--limit=1"), b"key\tcount\n1\t1\n"),
    ],
)
def test_header(options, expected):
    Path("empty").touch()
    Path("one").write_bytes(BOM + b"\r\nname\tn\r\nb\t2\r\n")
    Path("two").write_bytes(b"name\tn\na\t1\nb\t3\n")
    assert streamsort("--header", *options, "empty", "one", "two") == expected


@pytest.mark.parametrize(
    ("options", "data", "expected"),
    [
        ("--combine=count", b"city,day,n\nx,1,2\n,,\n\n", b"city,count\nx,1\n"),
        ("--combine=count --key-fields=2", b"city,day,n\nx,1,2\n", b"city,day,count\nx,1,1\n"),
        ("--combine=max", b'"a, b","c, d"\nx,1\n,\n', b'"a, b","max_c, d"\nx,1\n'),
        ("--combine=sum", b'"",""\nk,sum_n\nx,1\n"",""\n', b"k,sum_n\nx,1\n"),
        ("--combine=mean", b',\n"a","b"\nx,1\n', b'"a",mean_b\nx,1\n'),
    ],
)
def test_totals_are_named_and_empty_rows_are_no_key(options, data, expected):
    assert streamsort("--header", "-t,", *options.split(), stdin=data) == expected


@pytest.mark.parametrize("options", [(), ("-m",), ("--combine=count",), ("-k1,1",)])
def test_headers_that_differ_are_an_error(options):
    Path("one").write_bytes(b"name\tn\na\t1\n")
    Path("two").write_bytes(b"\nn\tname\n2\tb\n")
    message = refusal("--header", *options, "one", "two")
    assert "two:2: the header 'n\\tname' differs from 'name\\tn' in one" in message


def test_headers_may_differ_in_their_marks_quotes_and_line_ends():
    Path("one").write_bytes(b"name,n\nb,1\n")
    Path("two").write_bytes(BOM + b'"name","n"\r\na,2\n')
    assert streamsort("--header", "-t,", "one", "two") == b"name,n\na,2\nb,1\n"


def test_comments_stay_above_the_header():
    Path("one").write_bytes(b"##format=4\n# by hand\n#CHROM\tPOS\n2\t5\n")
    Path("two").write_bytes(b"##format=4\n##more\n#CHROM\tPOS\n1\t7\n")
    top = b"##format=4\n# by hand\n##more\n#CHROM\tPOS\n"
    assert streamsort("--header", "-k1,1n", "one", "two") == top + b"1\t7\n2\t5\n"
    assert streamsort("--header", "--combine=count", "one") == b"#CHROM\tcount\n2\t1\n"


@pytest.mark.parametrize(
    ("options", "top", "rows"),
    [
        ("-t,", b"# id,n\n", [b"b,1\n", b"a,2\n"]),
        ("", b"# made by hand\n# of items\tname\n", [b"9\tb\n", b"3\ta\n"]),
        ("-k2,2g", b"# x y\n", [b"1.0e+00 5.0e+00\n", b"2.0e+00 -1.0e+00\n"]),
        ("-t,", b"# one\n#\n# two\nk,v\n", [b"b,1\n", b"a,2\n"]),
        ("-t,", b'## a,"x\nk,v\n', [b"c,1\n", b'b,y"\n']),
        ("-t;", b"sep=;\nk;v\n", [b"b;1\n", b"a;2\n"]),
    ],
)
def test_the_header_is_told_from_comments(options, top, rows):
    output = streamsort("--header", *options.split(), stdin=top + b"".join(rows))
    assert output == top + b"".join(reversed(rows))


def test_a_doubtful_comment_is_an_error():
    message = refusal("--header", "-t,", stdin=b"# name,city\nbo,x\n")
    assert "-:1: '# name,city' may be the header or a comment" in message
