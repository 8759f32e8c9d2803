"""Joins and diffs as people type them. test_join_model.py has the random ones."""

import gzip
import json
from pathlib import Path

import duckdb
import pytest
from support import (
    SANITIZED,
    STREAMSORT,
    TINY,
    lines,
    peak_mib,
    refusal,
    streamsort,
    succeed,
    with_stats,
)

import streamsort as library

LOG = b"""\
192.0.2.1 - - [03/Nov/2026:23:59:00 +0100] "GET /a HTTP/1.1" 200 5
192.0.2.2 - - [04/Nov/2026:00:01:00 +0100] "GET /b HTTP/1.1" 404 -
"""


@pytest.fixture
def join():
    def join(left, right, *options, names=("l.csv", "r.csv"), run=streamsort, verb="--join"):
        for name, text in zip(names, (left, right), strict=True):
            Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
        output = run(verb, names[1], *options, names[0])
        return output.decode() if isinstance(output, bytes) else output

    return join


def test_keys_may_have_other_names_and_a_repeated_name_gets_a_number(join):
    found = join(
        "cust,name\n2,tea\n1,jam\n", "name,id\nAnn,1\nBo,3\n", "--on=cust=id", "--how=full"
    )
    assert found == "cust,name,name_2\n1,jam,Ann\n2,tea,\n3,,Bo\n"


def test_keys_match_by_their_text_in_any_format(join):
    right = '{"id":7,"a":[1]}\n{"id":"7","b":null}\n{"id":"8"}\n'
    found = join("id\n7\n", right, "--on=id", names=("l.csv", "r.jsonl"))
    assert found == "id,a,b\n7,[1],\n7,,\n"


def test_rows_of_json_keep_their_own_members(join):
    left = '{"id":1,"a":null}\n{"id":2,"x":{"y":"\\u00e9"}}\n'
    found = join(left, "id,x\n1,007\n", "--on=id", "--how=left", names=("l.jsonl", "r.csv"))
    assert found == '{"id":1,"a":null,"x_2":"007"}\n{"id":2,"x":{"y":"\\u00e9"},"x_2":null}\n'
    rows = library.table("l.jsonl", join="r.csv", on="id", how="left")
    assert list(rows) == list(map(json.loads, found.splitlines()))


def test_a_member_that_comes_late_in_a_pipe_is_still_the_left_s():
    Path("r.csv").write_text("id,tag\n1,right\n")
    left = b'{"id":1}\n' * 50_000 + b'{"id":1,"tag":"left"}\n'
    found = streamsort("--join=r.csv", "--on=id", "--combine=last(tag),last(tag_2)", stdin=left)
    assert found == b'{"last_tag":"left","last_tag_2":"right"}\n'


def test_paths_lead_into_either_side(join):
    left, right = '{"u":{"id":1,"n":5}}\n', '{"id":1,"u":{"land":"no"}}\n'
    options = "--on=u.id=id", "--columns=u.n,u_2.land", "--to=csv"
    assert join(left, right, *options, names=("l.jsonl", "r.jsonl")) == "u.n,u_2.land\n5,no\n"


def test_a_log_gives_tsv_with_a_header_and_its_time_is_still_a_time(join):
    options = "--on=status", "--where=time>=2026-11-04", "--columns=path,meaning"
    found = join(LOG, "status,meaning\n200,ok\n404,gone\n", *options, names=("log", "r.csv"))
    assert found == "path\tmeaning\n/b\tgone\n"


@pytest.mark.parametrize(
    ("function", "key"),
    [
        ("day", "2026/11/03"),
        ("month", "2026-11"),
        ("year", "2026"),
        ("year", "2026.0"),
        ("hour", "2026-11-03T14"),
    ],
)
def test_a_function_on_one_side_is_meant_of_both(join, function, key):
    left, right = "t\n2026-11-03 14:05\n2025-01-01\n", f"k,name\n{key},found\n"
    assert join(left, right, f"--on={function}(t)=k") == "t,name\n2026-11-03 14:05,found\n"


@pytest.mark.parametrize("function", ["year", "month", "day", "hour"])
def test_so_it_is_of_whole_times_which_are_then_kept(join, function):
    left, right = "t\n2026-11-03 14:05\n", "k\n2026-11-03 14:00:00\n"
    assert (
        join(left, right, f"--on={function}(t)=k") == "t,k\n2026-11-03 14:05,2026-11-03 14:00:00\n"
    )


def test_a_right_key_stands_in_for_a_path_and_can_be_named(join):
    left, right, names = '{"u":{"id":5}}\n', "uid,n\n5,x\n6,y\n", ("l.jsonl", "r.csv")
    found = join(left, right, "--on=u.id=uid", "--how=right", "--columns=u.id", names=names)
    assert found == '{"u.id":5}\n{"u.id":6}\n'
    assert join("k\n5\n7\n", right, "--on=k=uid", "--how=left", "--where=uid=") == "k,n\n7,\n"


@pytest.mark.parametrize("names", [("l.csv", "r.jsonl"), ("l.jsonl", "r.csv")])
def test_a_column_from_two_formats_has_one_group_for_each_text(join, names):
    texts = {".csv": "id,g\n1,a\n2,7\n", ".jsonl": '{"id":3,"g":"a"}\n{"id":4,"g":7}\n'}
    sides = (texts[Path(name).suffix] for name in names)
    options = "--on=id", "--by=g", "--combine=count", "--to=csv"
    assert join(*sides, *options, names=names, verb="--diff") == "g,count\n7,2\na,2\n"


def test_only_a_side_that_is_converted_has_its_formulas_guarded(join):
    left, right = "k,x\n1,=A1\n", '{"k":1,"y":"+cmd|x"}\n'
    join(left, right, "--on=k", "-o", "out.csv", names=("l.csv", "r.jsonl"))
    assert Path("out.csv").read_text() == "k,x,y\n1,=A1,'+cmd|x\n"


def test_json_s_numbers_get_the_decimal_mark_of_the_rest(join):
    sides, names = ("k;a\n1;2,5\n", '{"k":1,"a":2.5}\n'), ("l.csv", "r.jsonl")
    assert join(*sides, "--on=k", "--decimal-mark=,", names=names) == "k;a;a_2\n1;2,5;2,5\n"
    assert join(*sides, "--on=k", "--decimal-mark=,", names=names, verb="--diff") == "change;k;a\n"


@pytest.mark.parametrize("names", ["Lee, Ann\nKay, Bo\n", "a,b\nc,d,e\nf,g\n"])
def test_a_list_whose_keys_may_hold_commas_must_say_so(join, names):
    left, options = f'name\n"{names.splitlines()[0]}"\n', ("--on=name=1", "--how=semi")
    message = join(left, names, *options, names=("l.csv", "r.txt"), run=refusal)
    assert "r.txt:1: ',' may separate fields or be part of a key" in message
    assert join(left, names, *options, names=("l.csv", "r.tsv")) == left


def test_a_diff_with_no_header_goes_by_position(join):
    assert (
        join("b\nc\n", "a\nb\n", "--on=1", "--where=change=removed", verb="--diff") == "removed,a\n"
    )
    found = join("id,x\n1,a\n2,b\n", "1,a\n2,c\n", "--on=id=1", verb="--diff")
    assert found == "change,id,x\nchanged,2,b\n"


def test_a_column_that_says_more_than_its_key_stays(join):
    found = join(
        "d\n2026-11-03\n", "t\n2026-11-03 09:00\n2026-11-04 10:00\n", "--on=d=day(t)", "--how=full"
    )
    assert found == "d,t\n2026-11-03,2026-11-03 09:00\n2026-11-04,2026-11-04 10:00\n"


@pytest.mark.parametrize("size", ["64K", "100M"])
@pytest.mark.parametrize(("ours", "theirs"), [("7", "7.0"), ("007", "7"), ("1e3", "1000.00")])
def test_two_spellings_of_one_number_are_an_error(join, ours, theirs, size):
    left, right = f"k,j\na,5\nb,{ours}\n", f"k,j,y\nb,{theirs},1\n"
    right += "".join(f"z,{number},1\n" for number in range(9000))
    message = join(left, right, "--on=k,j", "-S", size, run=refusal)
    assert f"l.csv:3: '{ours}' in column 'j' is spelt '{theirs}' in r.csv:2" in message
    assert "write 'j:n' to match by value, or 'j:s'" in message
    assert join(left, right, "--on=k,j:n") == f"k,j,y\nb,{ours},1\n"
    assert join(left, right, "--on=k,j:s") == "k,j,y\n"


def test_so_are_two_spellings_of_one_time(join):
    left, right = "t\n2026-11-03\n", "t,y\n2026-11-03 00:00:00,1\n"
    assert "write 'time(t)' to match by value" in join(left, right, "--on=t", run=refusal)
    assert join(left, right, "--on=time(t)") == "t,y\n2026-11-03,1\n"


def test_a_marker_on_both_sides_is_an_error(join):
    left, right = "k\nNA\n", "k,y\nNA,1\n"
    message = join(left, right, "--on=k", run=refusal)
    assert "--missing NA if it is missing, or else write 'k:s'" in message
    assert join(left, right, "--on=k:s") == "k,y\nNA,1\n"
    assert join(left, right, "--on=k", "--missing=NA") == "k,y\n"
    assert join(left, "k,y\nb,1\n", "--on=k", "--how=left") == "k,y\nNA,\n"


def test_filtered_rows_keep_their_bytes(join):
    left = b'\xef\xbb\xbf# list\r\nemail;n\r\n"Z@x";1\r\nb@x; 2\r\na@x;"3"\r\n'
    options = "--on=email:f", "--how=anti", "--keep-order"
    found = join(left, "email\nB@X\n", *options)
    assert found.encode() == left.replace(b"b@x; 2\r\n", b"")


def test_a_list_with_no_header_can_be_a_side(join):
    found = join("id,x\nb,1\na,2\n", "a\nc\n", "--on=id=1", "--how=semi", names=("l.csv", "ids"))
    assert found == "id,x\na,2\n"
    assert join("b,x\na,y\n", "a,z\n", "--on=1", "--columns=3,2") == "z,y\n"


def test_files_of_one_side_may_have_their_columns_in_other_orders():
    Path("r").mkdir()
    Path("r/1.csv").write_text("k,y\na,1\n")
    Path("r/2.csv.gz").write_bytes(gzip.compress(b"y,k\n20,a\n"))
    assert streamsort("--join=r", "--on=k", "--combine=sum(y)", stdin=b"k\na\n") == b"sum_y\n21\n"


@pytest.mark.parametrize("options", [TINY, ()])
def test_a_bad_value_names_its_own_side_and_line(join, options):
    left = 'k,x\n1,"two\nlines"\n2,3\n'
    right = "k,y\n" + "".join(f"{number},1\n" for number in range(9000, 2, -1)) + "2,oops\n"
    for call, place in ("sum(x)", "l.csv:2: 'two"), ("sum(y)", "r.csv:9000: 'oops' in column 'y'"):
        assert place in join(
            left, right, "--on=k", "--how=left", "--combine", call, *options, run=refusal
        )
    assert "l.csv:4: '3'" in join(
        left, right, "--on=k", "--by=time(x)", "--time-format=%b", run=refusal
    )


def test_bad_rows_of_both_sides_are_counted_together(join):
    result = join(
        "k,x\n1,1\n2,2,2\n3,?\n",
        "k,y\n1,1\n3,1\n4,4,4\n",
        *("--on=k", "--combine=sum(x)", "--skip-bad"),
        run=lambda *words: succeed(STREAMSORT, *words),
    )
    assert result.stdout == b"sum_x\n1\n"
    assert b"skipped 3 bad rows; the first is l.csv:3" in result.stderr


def test_a_member_that_a_bad_line_has_first_is_still_a_column():
    Path("l.jsonl").write_text('{"k":1}\n{"k":1,"x":oops}\n{"k":1,"x":5}\n')
    Path("r.csv").write_text("k,y\n1,b\n")
    joined = streamsort("--join=r.csv", "--on=k", "--skip-bad", "--to=csv", "l.jsonl")
    assert joined == b"k,x,y\n1,,b\n1,5,b\n"


@pytest.mark.parametrize("output", ["l.csv", "r.csv"])
def test_the_output_may_be_either_side(join, output):
    join("k,x\n1,a\n", "k,y\n1,b\n", "--on=k", "-o", output)
    assert Path(output).read_text() == "k,x,y\n1,a,b\n"
    assert "only copy" in refusal("--join=r.csv", "--on=k", "--skip-bad", "-o", output, "l.csv")


def test_an_empty_file_is_a_side_with_no_rows(join):
    assert join("k,x\n1,a\n", "", "--on=k", "--how=left") == "k,x\n1,a\n"
    assert join("", "k,y\n1,b\n", "--on=k", "--how=full") == "k,y\n1,b\n"
    assert join("", "k,y\n1,b\n", "--on=k", verb="--diff") == "change,k,y\nremoved,1,b\n"
    assert join("k,x\n", "k,y\n1,b\n", "--on=k") == "k,x,y\n"
    assert join("k\n1\n", "", "--on=k", "--how=left", "--columns=k,y") == "k,y\n1,\n"
    found = join("", "k,y\n1,b\n", "--on=k", "--how=full", names=("l.jsonl", "r.csv"))
    assert found == '{"k":1,"y":"b"}\n'


def test_a_diff_compares_cells_by_name_without_their_quotes(join):
    new, old = 'id,a,b\n1,"x",y\n2,x,z\n4,n,n\n,,\n', "B\tid\ta\ny\t1\tx\ny\t2\tx\no\t3\to\n"
    found = join(new, old, "--on=id", verb="--diff", names=("new.csv", "old.tsv"))
    assert found == "change,id,a,b\nchanged,2,x,z\nremoved,3,o,o\nadded,4,n,n\n"


def test_a_column_that_is_gone_changes_the_rows_that_had_something_in_it(join):
    found = join("id\n1\n2\n", "id,a\n1,x\n2,\n3,y\n", "--on=id", verb="--diff")
    assert found == "change,id,a\nchanged,1,\nremoved,3,y\n"


def test_a_diff_of_json_minds_neither_order_nor_blanks(join):
    new = '{"id":1,"a":[1,"\\u00e9 b"],"b":null}\n{"id":2,"a":""}\n{"id":3,"a":["a b"]}\n'
    old = '{"a": [1, "é b"], "id": 1}\n{"id":2,"a":null}\n{"id":3,"a":["ab"]}\n'
    found = join(new, old, "--on=id", "--columns=id", verb="--diff", names=("n.jsonl", "o.jsonl"))
    assert found == '{"id":2}\n{"id":3}\n'


@pytest.mark.parametrize(
    ("new", "old", "message"),
    [
        ("1,a\n2,b\n1,a\n", "1,a\n", "l.csv:4: this row has the key of l.csv:2"),
        ("1,a\n", "1,a\n1,b\n1,c\n", "r.csv:3: this row has the key of r.csv:2"),
        ("2,a\n", "1,a\n1,b\n", "r.csv:3: this row has the key of r.csv:2"),
        ("1,a\n,b\n", "1,a\n", "l.csv:3: '' in column 'id' is missing"),
    ],
)
def test_a_diff_needs_each_key_once(join, new, old, message):
    assert message in join(f"id,x\n{new}", f"id,x\n{old}", "--on=id", verb="--diff", run=refusal)


def test_the_order_is_kept_after_rows_are_chosen():
    rows = b"k,when\nb,11/3/2026\n# note\na,9/1/2026\nb,9/1/2026\n"
    kept = streamsort("--by=when", "-u", "--keep-order", stdin=rows)
    assert kept == b"k,when\nb,11/3/2026\n# note\na,9/1/2026\n"
    best = streamsort(
        "--by=k,n:r", "--limit=1", "--per=1", "--keep-order", stdin=b"k,n\nb,1\nb,3\na,2\n"
    )
    assert best == b"k,n\nb,3\na,2\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--join r.csv", "--join needs the columns to match; name them with --on"),
        ("--by k --on k", "--on needs --join or --diff"),
        ("--diff r.csv --on k --how left", "--how needs --join"),
        ("--join r.csv --on k --how outer", "--how takes anti, full, inner, left, right, semi"),
        ("--join r.csv --diff r.csv --on k", "--join and --diff are incompatible"),
        ("--join r.csv --on k:n=k:s", "are read in different ways"),
        ("--join r.csv --on k=z", "r.csv:1: there is no column 'z'"),
        ("--join r.csv --on k --by z", "the joined rows: there is no column 'z'"),
        ("--join r.csv --on k --by k -m", "-m and --join are incompatible"),
        ("--join - --on k", "standard input can be only one of the two"),
        ("--diff r.csv --on k --where change=new", "added, changed or removed, and never"),
        ("--by k --keep-order", "--keep-order would undo --by"),
        ("--by k --combine count --keep-order", "--keep-order and --combine are incompatible"),
    ],
)
def test_what_cannot_be_meant_is_refused_by_name(options, message):
    Path("r.csv").write_text("k,y\n1,2\n")
    assert message in refusal(*options.split(), stdin=b"k,x\n1,2\n")


def test_dicts_can_be_either_side():
    rows = library.table([{"k": 1, "x": "a"}, {"k": 2}], join=[{"k": "1", "y": 2.5}], on="k")
    assert list(rows) == [{"k": 1, "x": "a", "y": 2.5}]


@pytest.mark.skipif(SANITIZED, reason="DuckDB is not built for a sanitizer's runtime")
@pytest.mark.parametrize("how", ["inner", "left", "right", "full", "semi", "anti"])
def test_duckdb_gives_the_same_rows(how):
    Path("l.csv").write_bytes(lines([b"k,x", *(b"%d,%d" % (n * n % 9973, n) for n in range(9000))]))
    Path("r.csv").write_bytes(lines([b"k,y", *(b"%d,%d" % (n * 7 % 6007, n) for n in range(8000))]))
    order = "k, x" if how in ("semi", "anti") else "k, x, y"
    query = f"FROM 'l.csv' {how} JOIN 'r.csv' USING (k) ORDER BY {order}"
    duckdb.sql(f"COPY ({query}) TO 'expected.csv'")
    for size in (TINY, ()):
        found = streamsort("--join=r.csv", "--on=k", "--how", how, *size, "l.csv")
        assert found == Path("expected.csv").read_bytes()


def test_a_right_side_that_fits_leaves_nothing_large_to_sort():
    Path("r.csv").write_text("k,y\na,1\n")
    left = lines([b"k,x", *[b"a," + b"x" * 100] * 100_000])
    found, stats = with_stats("--join=r.csv", "--on=k", "--combine=sum(y)", "-S1M", stdin=left)
    assert (found, stats["spills"]) == (b"sum_y\n100000\n", 0)


@pytest.mark.skipif(SANITIZED, reason="a sanitizer takes memory of its own")
@pytest.mark.parametrize("options", ["", "--keep-order", "--how=semi", "--by=x:r"])
@pytest.mark.parametrize(("lefts", "rights"), [(2, 400_000), (400_000, 2), (700, 700)])
def test_memory_is_fixed_however_many_rows_one_key_has(lefts, rights, options):
    for name, count in ("l.csv", lefts), ("r.csv", rights):
        Path(name).write_bytes(lines([b"k,x", *(b"key,%0100d" % n for n in range(count))]))
    words = "--join=r.csv", "--on=k", "-S1M", *options.split(), "l.csv"
    assert peak_mib(STREAMSORT, *words) <= 1 + 24
    with open("output", "rb") as output:
        assert sum(1 for _ in output) == 1 + lefts * (1 if "semi" in options else rights)
