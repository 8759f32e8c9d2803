"""A file gives the clean file's result however it was saved, or else an error that says why."""

import gzip
import os
import threading
from pathlib import Path

import pytest
from support import STREAMSORT, TINY, refusal, run, streamsort

HEADER = "name,fare,class\n"
ROWS = '"Ward, Anna",512,1\n"Moran\nJames",8,3\nAllen,35,1\n'
SORTED = '"Moran\nJames",8,3\nAllen,35,1\n"Ward, Anna",512,1\n'
TOTALS = b"class,count,sum_fare\n1,2,547\n3,1,8\n"
SUM_UP = ("--by", "class", "--combine", "count,sum(fare)")


def saved(text, name="t.csv"):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return name


@pytest.mark.parametrize(
    "top",
    [
        "",
        "\ufeff",
        "\n\n",
        ",,\n",
        '## made by "hand, or not\n# a,b,c\n',
        "sep=,\n",
        "Passengers\nSource: a ship, 1912\n\n",
        'fare,,\n"class",,\n,,\n',
        "#no space\n",
        '"Two\nlines",,\n',
        "#",
        "# ",
    ],
)
def test_what_comes_before_the_header_stays_on_top_and_out_of_totals(top):
    path = saved(top + HEADER + ROWS)
    assert streamsort("--by", "fare", path) == (top + HEADER + SORTED).encode()
    assert streamsort(*SUM_UP, path) == TOTALS
    assert streamsort("--by", "name", "--combine", "count", path).startswith(b"name,count\n")


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", "\r\r\n"])
@pytest.mark.parametrize("has_last_end", [True, False])
def test_line_ends(end, has_last_end):
    def with_ends(text):
        return text.replace("\n", end).replace(f"n{end}J", "n\nJ").encode()

    path = saved(with_ends(HEADER + ROWS).removesuffix(b"" if has_last_end else end.encode()))
    assert streamsort("--by", "fare", path) == with_ends(HEADER + SORTED)
    assert streamsort(*SUM_UP, path) == TOTALS


def test_the_first_line_end_that_counts_is_outside_quotes():
    assert streamsort("--by", "k", stdin=b'"a\nb",k\r2,2\r1,1\r') == b'"a\nb",k\r1,1\r2,2\r'
    assert ":3: the first line ends in CR alone" in refusal("--by", "k", stdin=b"k,v\r1,1\r\n2,2\r")
    assert ":2: the first line ends in CR alone" in refusal("--by=1", stdin=b"x\ra\t1\nb\t2\n")


@pytest.mark.parametrize("separator", ";|\t")
def test_the_separator_is_found_and_kept(separator):
    text = (HEADER + ROWS).replace(",", separator).replace(f"{separator} ", ", ")
    assert streamsort(*SUM_UP, saved(text)) == TOTALS.replace(b",", separator.encode())


def test_the_separator_of_numbered_columns_is_the_one_that_splits_evenly():
    assert streamsort("--by", "2", stdin=b"a,b;2\nb;1\n") == b"b;1\na,b;2\n"
    assert "say -t , or -t ';'" in refusal("--by", "2", stdin=b"a,b;2\nb,a;1\n")
    assert streamsort("--by", "2", stdin=b'"x,b";2\n"x,a";3\n') == b'"x,b";2\n"x,a";3\n'
    assert streamsort("--by", "2", "-t", " ", stdin=b"a 2\nb 1\n") == b"b 1\na 2\n"
    by_commas = ("--combine", "sum(2)", "--decimal-mark", ",")
    assert streamsort(*by_commas, stdin=b"1,5;2,5\n1;1\n") == b"3,5\n"


def test_a_space_after_every_separator():
    path = saved('id, city, n\n1, Paris, 2\n2, "Paris", 3\n3, Rome, 4\n')
    output = streamsort("--by=city", "--where=city=Paris", "--combine=sum(n)", path)
    assert output == b"city,sum_n\nParis,5\n"


def test_one_column():
    path = saved('word\nb\n"a, z"\n\nb\n')
    assert streamsort("--by", "word", "--combine", "count", path) == b'word,count\n"a, z",1\nb,2\n'


def test_one_column_with_no_name_for_its_format_is_csv_if_it_has_quoted_values():
    assert streamsort("--by=n", stdin=b'"n"\n"10"\n"a\nb"\n9\n') == b'"n"\n9\n"10"\n"a\nb"\n'
    assert streamsort("--by=1", "--combine=count", stdin=b'b\n"a" b\n') == b'"a" b\t1\nb\t1\n'


def test_quotes_are_data_in_tsv_but_not_around_a_name():
    assert streamsort("--by", "k", stdin=b'"k"\t"v"\na\t"\n"b\t1\n') == b'"k"\t"v"\n"b\t1\na\t"\n'


def test_a_quote_inside_an_unquoted_field_is_data():
    path = saved('size,n\n5" disk,1\n"5"" disk",2\n')
    assert streamsort("--by=size", "--combine=sum(n)", path) == b'size,sum_n\n"5"" disk",3\n'


def test_names_match_loosely_only_if_none_matches_exactly():
    path = saved('Fare,fare, Año ,2026,"a:b,c"\n1,2,3,4,5\n')
    firsts = 'first(fare),first(AÑO),first("2026"),first("a:b,c"),first(1)'
    assert streamsort("--combine", firsts, path).endswith(b"\n2,3,4,5,1\n")
    assert "columns 1 and 2 are both named 'FARE'" in refusal("--by", "FARE", path)
    assert "write '\"2026\"'" in refusal("--by", "2026", "--header", path)


def test_names_are_looked_up_in_the_header_only():
    message = refusal("--by", "x", saved("a,b\n1,2\nx,y\nx,y,z\n"))
    assert "t.csv:1: there is no column 'x'; the columns are 'a', 'b'" in message


def test_a_header_is_no_title_to_another_separator():
    path = saved("id,genres\n1,Comedy|Drama|War\n2,Drama|War|Crime\n")
    assert "there is no column 'Drama'" in refusal("--by", "Drama", path)


def test_commas_that_may_be_decimal_marks_are_not_taken_for_separators():
    assert "say -t , or --decimal-mark ," in refusal("--combine=sum(2)", stdin=b"x;1,5\n")


@pytest.mark.parametrize("options", [("--combine=sum(2)",), ("-t,", "-k2,2n")])
def test_a_comment_with_a_number_is_not_taken_for_the_header(options):
    path = saved("# Source: ONS, 2024\nregion,2023\nNorth,1\n")
    assert "may be the header or a comment" in refusal("--header", *options, path)


def test_skip_says_where_the_header_is():
    path = saved("Report,2026,final\n" + HEADER + ROWS)
    assert "--skip N" in refusal(*SUM_UP, path)
    assert streamsort(*SUM_UP, "--skip", "1", path) == TOTALS
    assert streamsort("--by", "2", "--skip", "2", path).endswith((HEADER + SORTED).encode())


def test_numbers_need_the_header_to_be_declared():
    path = saved("## note\n" + HEADER + ROWS)
    assert "add --header" in refusal("--combine", "sum(2)", path)
    assert streamsort("--by", "3", "--combine", "count,sum(2)", "--header", path) == TOTALS


def test_a_row_that_looks_like_a_comment_is_a_row_if_there_is_no_header():
    assert streamsort("--combine", "sum(2)", stdin=b"# note\n# of a,1\nb,2\n") == b"3\n"


def test_copies_of_the_header_are_dropped():
    path = saved(HEADER + ROWS + '\ufeff"name","fare","class"\r\n' + HEADER)
    assert streamsort("--by", "fare", path) == (HEADER + SORTED).encode()
    assert streamsort(*SUM_UP, path) == TOTALS


def test_copies_of_what_stands_above_the_header_are_dropped_too():
    path = saved(2 * ("\ufeffsep=,\n# note\nTitle,,\n" + HEADER + "a,1,1\n") + "name,fare,class,\n")
    assert streamsort("--by", "name", "--combine", "count", path) == b"name,count\na,2\n"


def test_a_row_like_one_that_was_skipped_is_kept():
    assert streamsort("--skip=1", "--combine=sum(2)", stdin=b"a,1\na,1\na,1\n") == b"2\n"
    assert streamsort("--skip=1", "--combine=sum(n)", stdin=b'a,"1"\nk,n\na,"1"\n') == b"sum_n\n1\n"


def test_empty_rows_sort_last_and_are_in_no_group():
    path = saved(HEADER + '\n,,\nx,,\n"","",""\n' + ROWS)
    assert streamsort("--by", "fare:r", path).endswith(b'8,3\nx,,\n\n,,\n"","",""\n')
    assert streamsort(*SUM_UP, path) == TOTALS + b",1,\n"
    assert streamsort("--where", "fare=", path) == (HEADER + "x,,\n").encode()


def test_rows_may_be_padded_or_short():
    path = saved(HEADER + "a,2,1,,\nb,1\n")
    assert streamsort("--by", "fare", path) == (HEADER + "b,1\na,2,1,,\n").encode()
    assert "t.csv:3: the row has 2 fields, too few to reach column 3" in refusal(*SUM_UP, path)


@pytest.mark.parametrize("text", ["", "\ufeff", "\n\n"])
@pytest.mark.parametrize("name", ["t.csv", "t.jsonl", "t"])
def test_empty_input(text, name):
    assert streamsort(*SUM_UP, saved(text, name)) == b""
    assert streamsort(*SUM_UP, name, saved(HEADER + ROWS, "more.csv")) == TOTALS


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("t.csv", (), b"count,sum_x\n0,\n"),
        ("t.jsonl", ("--where=y=a",), b'{"count":0,"sum_x":null}\n'),
        ("t", ("--format=log",), b"0\t\n"),
        ("t.csv", ("--join=t.csv", "--on=k"), b"count,sum_x\n0,\n"),
        ("t.csv", ("--join=t.csv", "--on=k", "--how=full"), b"count,sum_x\n0,\n"),
        ("t.csv", ("--partial",), b""),
    ],
)
def test_empty_input_has_a_count(name, options, expected):
    assert streamsort("--combine=count,sum(x)", *options, saved("", name)) == expected


def test_a_header_with_no_rows():
    assert streamsort("--by", "fare", saved(HEADER.strip())) == HEADER.encode()
    assert streamsort("--combine", "count,sum(fare)", "t.csv") == b"count,sum_fare\n0,\n"


def test_the_name_counts_in_any_case_and_under_compression():
    path = saved(gzip.compress(b'k\tv\n"b\tc"\t1\n'), "T.CSV.GZ")
    assert streamsort("--combine", "sum(v)", path) == b"sum_v\n1\n"


def test_several_files():
    first, second = saved("## a\n" + HEADER + ROWS), saved("class\tfare\n3\t2\n", "u.tsv")
    assert streamsort(*SUM_UP, first, second) == b"class,count,sum_fare\n1,2,547\n3,2,10\n"
    assert "u.tsv is tsv, and t.csv is csv" in refusal("--by", "fare", first, second)
    other = saved("class,fare\n3,2\n", "v.csv")
    assert "v.csv:1: the header 'class', 'fare' differs" in refusal("--by", "fare", first, other)
    same = saved("## a\n## b\n" + HEADER + "z,0,1\n", "w.csv")
    expected = "## a\n## b\n" + HEADER + "z,0,1\n" + SORTED
    assert streamsort("--by", "fare", first, same) == expected.encode()


def test_a_number_must_stand_for_one_column_in_every_file():
    files = saved("a,b\n1,2\n"), saved("b,a\n2,1\n", "u.csv")
    assert "u.csv:1: column 1 is 'b'" in refusal("--combine=sum(1)", "--header", *files)


def test_a_key_from_csv_stays_one_field_of_tsv():
    files = saved("k\tv\nz\t1\n", "t.tsv"), saved('k,v\n"l\nm",1\n', "u.csv")
    assert streamsort("--by=k", "--combine=count", *files) == b'k\tcount\n"l\nm"\t1\nz\t1\n'


@pytest.mark.parametrize("row", ['"a,1,1\n', '"a"b,1,1\n'])
def test_broken_quoting_is_never_skipped(row):
    path = saved(HEADER + ROWS + row + "b,2,2\n")
    assert "t.csv:6: a quote is " in refusal(*SUM_UP, "--skip-bad", path)


def test_an_unclosed_quote_is_reported_before_an_endless_input_ends():
    script = f"""(echo a,b; echo '"x,1'; yes 1,2) | {STREAMSORT} --by a"""
    assert b"-:2: a quote is not closed within 8 MiB" in run("bash", "-c", script).stderr


def test_an_endless_preamble_is_refused():
    script = f"yes '## {'x' * 999}' | {STREAMSORT} --by a"
    assert b"past the limit of 8 MiB" in run("bash", "-c", script).stderr


def test_a_pipe_that_gives_a_byte_at_a_time_gives_the_same():
    def dribble():
        with open("pipe", "wb", buffering=0) as pipe:
            for byte in ("\ufeffTitle\n" + HEADER + ROWS).replace("\n", "\r\n").encode():
                pipe.write(bytes([byte]))

    os.mkfifo("pipe")
    threading.Thread(target=dribble, daemon=True).start()
    assert streamsort(*SUM_UP, "pipe") == TOTALS


@pytest.mark.parametrize("resources", [(), TINY, (*TINY, "--parallel=4")])
def test_the_first_bad_row_is_named_by_its_line(resources):
    path = saved(HEADER + ROWS * 9000 + "a,b,1\n" + ROWS * 9000 + "a,1,1,1\n")
    first = "t.csv:36002: 'b' in column 'fare' is not a number"
    assert first in refusal(*SUM_UP, *resources, path)
    skipping = run(STREAMSORT, *SUM_UP, *resources, "--skip-bad", path)
    assert skipping.stderr.decode() == f"streamsort: skipped 2 bad rows; the first is {first}\n"
    assert skipping.stdout == b"class,count,sum_fare\n1,36000,9846000\n3,18000,144000\n"


def test_skip_bad_never_drops_rows_from_the_only_copy():
    path = saved(HEADER + "a,1,1,1\n")
    os.link(path, "link.csv")
    assert "only copy" in refusal("--by", "fare", "--skip-bad", "-o", "link.csv", path)
    assert Path(path).read_text() == HEADER + "a,1,1,1\n"
