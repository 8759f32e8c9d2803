"""Choosing columns and converting rows: by round trips, and as other programs read the output."""

import csv
import gzip
import json
import random
from pathlib import Path

import pytest
from support import SANITIZED, STREAMSORT, TINY, lines, refusal, run, streamsort
from table_writers import python_csv

CELLS = [
    *(
        "",
        "a",
        " a ",
        "é",
        "\U0001f600",
        "a,b",
        "a\tb",
        'say "hi"',
        '"',
        "two\nlines",
        "cr\r\nlf",
        "\r",
    ),
    *("C:\\dir", "\\", "=1+2", "@bob", "+47 123", "#tag", "# x", "NA", "null", "true", "\1"),
    *("0", "007", "-0", "1.50", "1e5", "1E+400", "12e4567", ".5", "+1", "inf", "9" * 30),
]
NAMES = ["id", "a b", 'c"d', "e,f"]
PEOPLE = b"name,born,fare\nAnn,2026-11-03 09:15,012\nBo,NA,1.50\n"


def random_table(seed):
    rng = random.Random(seed)
    rows = [[str(number), *rng.choices(CELLS, k=3)] for number in range(rng.choice([30, 3000]))]
    Path("a.csv").write_text(python_csv([NAMES, *rows], ","), newline="")
    return rows


def read_csv(path, separator=","):
    with open(path, newline="") as file:
        return list(csv.reader(file, delimiter=separator, strict=True))


@pytest.mark.parametrize("seed", range(6))
def test_a_round_trip_loses_nothing(seed):
    rows = random_table(seed)
    options = ("--keep-formulas", *TINY[: seed % 2 * 2])
    streamsort(*options, "--to=tsv", "-o", "b.tsv", "a.csv")
    streamsort(*options, "--to=jsonl", "-o", "c.jsonl", "b.tsv")
    streamsort(*options, "--columns", 'id,a b,"c""d","e,f"', "-o", "d.csv", "c.jsonl")
    assert read_csv("b.tsv", "\t") == read_csv("d.csv") == [NAMES, *rows]
    decode = json.JSONDecoder(parse_int=str, parse_float=str).decode
    objects = map(decode, Path("c.jsonl").read_text().split("\n")[:-1])
    assert [[cell or "" for cell in each.values()] for each in objects] == rows


@pytest.mark.skipif(SANITIZED, reason="they are not built for a sanitizer's runtime")
@pytest.mark.parametrize(("format", "separator"), [("csv", ","), ("tsv", "\t")])
def test_pandas_and_duckdb_read_the_same_cells(format, separator):
    import duckdb
    import pandas

    rows = random_table(1)
    streamsort("--keep-formulas", "--columns=1,2,3,4", "--header", "-o", f"b.{format}", "a.csv")
    frame = pandas.read_csv(f"b.{format}", sep=separator, dtype=str, keep_default_na=False)
    assert [list(frame.columns), *frame.values.tolist()] == [NAMES, *rows]
    relation = duckdb.read_csv(f"b.{format}", all_varchar=True, header=True)
    assert [[cell or "" for cell in row] for row in relation.fetchall()] == rows

    streamsort("--columns", "id,x=a b:s", "-o", "c.jsonl", "a.csv")
    expected = [(int(row[0]), row[1] or None) for row in rows]
    assert duckdb.read_json("c.jsonl").fetchall() == expected
    assert pandas.read_json("c.jsonl", lines=True, dtype=False)["id"].tolist() == list(
        range(len(rows))
    )


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--columns=fare,who=NAME", "fare,who\n012,Ann\n1.50,Bo\n"),
        ("--columns=name --by=fare --where=born!=x", "name\nBo\nAnn\n"),
        ("--columns=name,name,day(born)", "name,name_2,day\nAnn,Ann,2026-11-03\nBo,Bo,\n"),
        ("--columns=day(born)", 'day\n2026-11-03\n""\n'),
        ("--columns=born --missing=NA --to=jsonl", '{"born":"2026-11-03 09:15"}\n{"born":null}\n'),
        (
            "--columns=a=fare,b=fare:s,c=fare:n --to=jsonl --limit=1",
            '{"a":"012","b":"012","c":12}\n',
        ),
        ("--columns=fare:s --to=jsonl --by=name:r --limit=1", '{"fare":"1.50"}\n'),
        ("--combine=total=sum(fare),n=count", "total,n\n13.5,2\n"),
        ("--by=name --combine=count,t=sum(fare) --columns=t,name --top=1", "t,name\n12,Ann\n"),
        ("--to=csv", PEOPLE.decode()),
    ],
)
def test_columns_are_chosen_ordered_and_renamed(options, expected):
    assert streamsort(*options.split(), stdin=PEOPLE).decode() == expected


def test_a_log_becomes_a_table():
    log = lines(['::1 - - [03/Nov/2026:23:30:00 -0800] "GET /a,b HTTP/1.1" 500 - "-" "=cmd"'])
    chosen = ("--where=status=500", "--columns=time,client=host,path,agent")
    assert streamsort(*chosen, "--to=csv", stdin=log) == lines(
        ["time,client,path,agent", '03/Nov/2026:23:30:00 -0800,::1,"/a,b",\'=cmd']
    )
    assert streamsort("--columns=path,agent", stdin=log) == b"/a,b\t=cmd\n"
    row = json.loads(streamsort("--to=jsonl", stdin=log))
    assert (len(row), row["status"], row["bytes"]) == (10, 500, None)


def test_converting_implies_a_header_unless_something_says_otherwise():
    rows = b"a,b\nc,d\n"
    assert streamsort("--to=jsonl", stdin=rows) == b'{"a":"c","b":"d"}\n'
    numbered = b'{"1":"a","2":"b"}\n{"1":"c","2":"d"}\n'
    assert streamsort("--to=jsonl", "--no-header", stdin=rows) == numbered
    assert streamsort("--to=jsonl", "--by=2", stdin=rows) == numbered
    assert streamsort("--to=tsv", "--no-header", stdin=rows) == b"a\tb\nc\td\n"
    assert "and most rows only 2" in refusal("--to=tsv", "--by=1", stdin=rows + b"e,f,g\n")


@pytest.mark.parametrize(
    ("table", "kind", "option", "expected"),
    [
        (b"1,a\n2,b\n", "a row", "--no-header", b'{"1":1,"2":"a"}\n{"1":2,"2":"b"}\n'),
        (b"k,2026\na,1\n", "a row", "--header", b'{"k":"a","2026":1}\n'),
        (b"Report,,\nk,v,w\na,1,2\n", "a title", "--skip=1", b'{"k":"a","v":1,"w":2}\n'),
    ],
)
def test_an_implied_header_must_look_like_one(table, kind, option, expected):
    assert f"-:1: this line looks like {kind}" in refusal("--to=jsonl", stdin=table)
    assert streamsort("--to=jsonl", option, stdin=table) == expected


def test_a_file_is_only_decoded():
    Path("a.csv").write_bytes(b"k;v\n\xe9;1\n")
    streamsort("--encoding=cp1252", "-o", "a.csv", "a.csv")
    assert Path("a.csv").read_text() == "k;v\né;1\n"


def test_no_header_is_not_about_the_output():
    options = "--columns=k", "--to=csv", "--no-header", "--format=jsonl"
    assert "--no-header is for CSV and TSV" in refusal(*options, stdin=b'{"k":1}\n')


@pytest.mark.parametrize("name", ["b.jsonl", "b.tsv.gz", "b.parquet"])
def test_sorted_lines_get_no_name_of_another_format(name):
    Path("a.csv").write_bytes(b"b,1\na,2\n")
    assert "not what its name promises" in refusal("-o", name, "a.csv")
    assert not Path(name).exists()
    streamsort("--format=text", "-o", name, "a.csv")
    streamsort("-o", "b.txt", "a.csv")
    assert streamsort("--order=gnu", name) == Path("b.txt").read_bytes() == b"a,2\nb,1\n"


def test_short_and_empty_rows_are_converted_and_comments_are_not():
    table = b"# note\nk,k,\n1\n\n,,\n# end\n"
    empty = '{"k":null,"k_2":null,"":null}'
    assert streamsort("--to=jsonl", stdin=table) == lines([empty.replace("null", "1", 1), empty])


def test_the_name_after_o_converts_unless_it_has_the_inputs_suffix():
    Path("a.csv").write_bytes(b"k;v\nb;1\na;2\n")
    streamsort("--by=k", "-o", "b.JSONL.gz", "a.csv")
    assert gzip.decompress(Path("b.JSONL.gz").read_bytes()) == b'{"k":"a","v":2}\n{"k":"b","v":1}\n'
    assert streamsort("--to=csv", "a.csv") == b"k,v\nb,1\na,2\n"
    Path("a.tsv").write_bytes(b'{"k":2}\n{"k": 1}\n')
    streamsort("--by=k", "--format=jsonl", "-o", "a.tsv", "a.tsv")
    assert Path("a.tsv").read_bytes() == b'{"k": 1}\n{"k":2}\n'
    for name in ("b.xlsx", "b.json"):
        assert "what its name promises" in refusal("--by=k", "-o", name, "a.csv")
        assert not Path(name).exists()


def test_files_in_other_orders_are_converted_by_name():
    Path("a.csv").write_bytes(b"k,v\na,1\n")
    Path("b.tsv").write_bytes(b"v\tk\n2\tb\n")
    assert streamsort("--columns=k,v", "a.csv", "b.tsv") == b"k,v\na,1\nb,2\n"
    assert "--columns" in refusal("--to=jsonl", "a.csv", "b.tsv")


def test_json_that_is_composed_is_valid():
    row = '{"a":NaN,"b":-Infinity,"c":[NaN,"NaN",{"d":Infinity}],"e":"\\ud800","f":true}'
    assert streamsort("--columns=a,b,c,e,f", stdin=lines([row])) == lines(
        ['{"a":null,"b":"-Infinity","c":[null,"NaN",{"d":"Infinity"}],"e":"\\ud800","f":true}']
    )
    assert "--columns" in refusal("--to=csv", stdin=lines([row]))


@pytest.mark.parametrize("options", ["", "--by=k --combine=count", "--combine=max(k)"])
def test_text_that_is_not_utf8_is_a_bad_row_in_json(options):
    table, options = "k\nok\nCafé\n".encode("cp1252"), [*options.split(), "--to=jsonl"]
    message = refusal(*options, stdin=table)
    assert "-:3: " in message
    assert "--encoding" in message
    assert b"ok" in run(STREAMSORT, *options, "--skip-bad", stdin=table).stdout
    assert "Café".encode() in streamsort(
        *options, "--encoding=cp1252", "--where=k!=ok", stdin=table
    )


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-32", "shift_jis"])
def test_any_codec_is_read(encoding):
    text = "k\tv\n" + "".join(f"{number}\t表{number}\n" for number in range(60_000))
    data = gzip.compress(text.encode(encoding))
    assert streamsort("--by=k", "--encoding", encoding, stdin=data) == text.encode()


def test_a_wrong_codec_is_named_with_the_line():
    assert "--encoding utf-16" in refusal("--by=k", stdin="k\n1\n".encode("utf-16"))
    assert "-:502: this is not 'ascii'" in refusal(
        "--by=k", "--encoding=ascii", stdin=b"k\n" + b"1\n" * 500 + b"\xe9\n"
    )
    assert "codecs for text" in refusal("--by=k", "--encoding=rot13")


def test_formulas_get_an_apostrophe_unless_they_are_kept():
    cells = ["=1+2", "+47 123", "@bob", "-5"]
    as_csv = lines(["k", *cells])
    as_json = lines(json.dumps({"k": cell}) for cell in cells)

    def column(*options, stdin):
        return streamsort("--columns=k", *options, stdin=stdin).decode().splitlines()[1:]

    assert column("--format=csv", "--to=tsv", stdin=as_csv) == ["'=1+2", *cells[1:]]
    assert column("--to=csv", stdin=as_json) == ["'=1+2", "'+47 123", "'@bob", "-5"]
    assert column("--to=csv", "--keep-formulas", stdin=as_json) == cells
    assert column(stdin=as_csv) == cells
