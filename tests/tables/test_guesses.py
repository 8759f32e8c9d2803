"""What is guessed of a file's layout is right, or an error names the option that settles it."""

from pathlib import Path

import pytest
from support import SANITIZED, STREAMSORT, TINY, peak_mib, refusal, streamsort

COUNT = "--combine=count"
PLAIN_ROWS = "".join(f"{n}\tplain\n" for n in range(10, 30_000))


def saved(text, name):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, newline="")
    return name


def answer(text, name, *options):
    return streamsort(*options, saved(text, name)).decode()


@pytest.mark.parametrize(
    ("text", "column", "expected"),
    [
        ('k,v\nb,"x:\nk\tv\nlate\tann"\na,y\n', "k", "k,count\na,1\nb,1\n"),
        (
            "Region,Total,\nEast,5,x\nTotal,12,y\nWest,7,z\n",
            "Total",
            "Total,count\n5,1\n7,1\n12,1\n",
        ),
        (",name\nx,name\ny,bo\n", "name", "name,count\nbo,1\nname,1\n"),
        ("Sales,Total\nRegion,Total,n\nEast,5,1\n", "Total", "Total,count\n5,1\n"),
        ("# word,n\nword,5\nthe,3\n", "word", "word,count\nthe,1\nword,1\n"),
        ("#fields\tts\tway\n#types\ttime\tstring\n1\tGET\n", "way", "way,count\nGET,1\n"),
    ],
)
def test_the_header_is_the_first_row_with_the_names_that_is_no_title(text, column, expected):
    assert answer(text, "t", "--by", column, COUNT, "--to=csv") == expected


def test_a_long_quoted_field_is_no_rows():
    text = 'id,body\n100,"attached:\nid,name,score' + "\n7,ann,3" * 170_000 + '"\n200,short\n'
    assert answer(text, "t.csv", "--combine=count,sum(id)") == "count,sum_id\n2,300\n"


@pytest.mark.parametrize(
    ("name", "rows"),
    [
        ("t.csv", ['9,"c",7\n', '10,"a\tb",5\n']),
        ("t", ['9,"c\td"\n', '10,"a\tb"\n']),
        ("t.csv", ["9,c|d\n", "10,a|b\n"]),
        ("t", ["9\tc,d\n", "10\ta,b\n"]),
        ("t", ["9|c\n", "10|a, b\n"]),
        ("t.tsv", ["10,b\n", "9,a\n"]),
    ],
)
def test_the_separator_of_a_file_with_no_header(name, rows):
    assert answer("".join(reversed(rows)), name, "--by=1") == "".join(rows)


@pytest.mark.parametrize(
    "text",
    [
        "Lee, Ann;Oslo\nKay, Bo;Oslo\n",
        "Lee, Ann\nCher\nSting\n",
        "Report\na,1\nb,2\n",
        "a,1\n" * 200 + "b;2\n",
        "a\n" * 200 + "b\t2\n",
    ],
)
def test_a_doubtful_separator_names_the_option(text):
    assert " -t" in refusal("--by=1", COUNT, "--skip-bad", saved(text, "t"))


def test_files_with_no_header_share_a_separator_whichever_shows_it():
    saved("tea|black, loose|7\n", "p/0")
    saved("tea|green|5\n", "p/1")
    assert streamsort("--by=1", COUNT, "p") == b"tea|2\n"


def test_numbers_with_decimal_commas_may_be_one_column():
    assert answer("1,5\n2,5\n", "t", "--combine=sum(1)", "--decimal-mark=,") == "4\n"


def test_a_header_that_was_not_declared_is_not_sorted_as_a_row():
    assert "add --header, and if it is a row, --no-header" in refusal("--by=2", stdin=b"k,n\na,1\n")
    assert streamsort("--by=2", "--no-header", stdin=b"k,n\na,1\n") == b"a,1\nk,n\n"


@pytest.mark.parametrize(
    ("written", "text"),
    [
        ('"first\nsecond"', "first\\nsecond"),
        ('"a\tb"', "a\\tb"),
        ('"say ""hi"""', 'say \\"hi\\"'),
        ('"say \\"hi\\""', 'say \\"hi\\"'),
        ("first\\\nsecond", "first\\nsecond"),
        ('"Weird" Al', '\\"Weird\\" Al'),
        ('"never closed', '\\"never closed'),
        ("C:\\temp\\new", "C:\\\\temp\\\\new"),
        ("C:\\Users\\", "C:\\\\Users\\\\"),
    ],
)
@pytest.mark.parametrize("before", ["", PLAIN_ROWS], ids=["early", "late"])
def test_tsv_shows_its_quotes(written, text, before):
    row = f"1\t{written}\n"
    table = f"id\tnote\n{before}{row}2\tok\n"
    assert answer(table, "t.tsv", "--by=id", *TINY) == f"id\tnote\n{row}2\tok\n{before}"
    first = answer(table, "t.tsv", "--where=id=1", "--combine=first(note)", "--to=jsonl")
    assert first == f'{{"first_note":"{text}"}}\n'


@pytest.mark.parametrize(
    ("rows", "column"),
    [
        ('1\t"x\n2\ty"\n', "id"),
        ('1\t"Heroes"\n2\tLow\n', "note"),
        ("1\ta\\\\b\n", "note"),
        (f'1\t"a""b"\n{PLAIN_ROWS}2\t5" disk\n', "id"),
        (f'1\t"Weird" Al\n{PLAIN_ROWS}2\t"first\nsecond"\n', "id"),
        (f"1\ta\\nb\n{PLAIN_ROWS}2\tfirst\\\nsecond\n", "id"),
    ],
    ids=range(6),
)
def test_doubtful_quotes_name_the_option(rows, column):
    path = saved(f"id\tnote\n{rows}", "t.tsv")
    assert "--quotes" in refusal("--by", column, "--skip-bad", path)


def test_quotes_that_are_in_doubt_only_in_another_column_do_no_harm():
    assert answer('id\tx\n2\t"Heroes"\n1\tLow\n', "t", "--by=id") == 'id\tx\n1\tLow\n2\t"Heroes"\n'


@pytest.mark.parametrize(
    ("quotes", "keys"),
    [("none", ['"a"', "b\\\\"]), ("double", ["a", "b\\\\"]), ("backslash", ['"a"', "b\\\\"])],
)
def test_results_are_quoted_as_the_input_is(quotes, keys):
    output = answer('k\tn\n"a"\t1\nb\\\\\t1\n', "t", "--by=k", COUNT, "--quotes", quotes)
    assert output == "k\tcount\n" + "".join(f"{key}\t1\n" for key in keys)


def test_a_space_may_come_before_an_opening_quote():
    assert (
        answer('n, item, x\n6, "a, b", 6.5\n7, "c", 10\n', "t", "--combine=sum(x)")
        == "sum_x\n16.5\n"
    )
    assert answer('"a", "b"\n"2", "y"\n"1", "x"\n', "t", "--where=b=x") == '"a", "b"\n"1", "x"\n'


@pytest.mark.parametrize(
    ("options", "rows"),
    [
        ("-t, -k2,2", ['2,"a \\"x\\", b"\n', "1,c\n"]),
        ("-t, -k2,2", ['2, "a, z"\n', '1, "b"\n']),
        ("-k1,1n", ['1\t"z\n3"\n', "2\tc\n"]),
    ],
)
def test_keys_find_the_same_dialect(options, rows):
    header = "n\tx\n" if "\t" in rows[0] else "n,x\n"
    output = answer(header + "".join(reversed(rows)), "t", "--header", *options.split())
    assert output == header + "".join(rows)


def test_under_keys_a_late_row_of_another_dialect_is_an_error():
    path = saved(f'n\tx\n{PLAIN_ROWS}1\t"a\nb"\n', "t")
    assert "say --quotes double" in refusal("--header", "-k1,1n", path)
    assert streamsort("--header", "-k1,1n", "--quotes=double", path).startswith(b'n\tx\n1\t"a\nb"')


def test_tsv_is_not_torn_in_place_by_a_sort_of_lines():
    path = saved('2\t"a\nb"\n1\tc\n', "t.tsv")
    assert "--quotes double" in refusal("-k1,1", "-o", path, path)
    streamsort("-k1,1", "--quotes=double", "-t", "\t", "-o", path, path)
    assert Path(path).read_text() == '1\tc\n2\t"a\nb"\n'


def test_a_columns_number_can_settle_a_tie():
    assert answer("b,x;y,1\na,p;q,2\n", "t.csv", "--combine=sum(3)") == "3\n"


def test_comments_of_any_kind_stay_on_top_of_a_file_with_no_header():
    assert answer("#!build 38\nb\t1\na\t5\n", "t", "--by=1") == "#!build 38\na\t5\nb\t1\n"


def test_one_column_loses_no_row_that_spells_its_name_or_starts_a_comment():
    assert answer("word\nthe\nword\n# of\n", "t.csv", "--by=word") == "word\n# of\nthe\nword\n"


def test_a_comment_is_kept_by_a_sort_and_is_in_no_group():
    text = "k,v\nb,1\n# note\n#tag,2\n## a,b,c\n# of,3\n#x\n"
    assert answer(text, "t", "--by=v") == "k,v\nb,1\n#tag,2\n# of,3\n# note\n## a,b,c\n#x\n"
    assert answer(text, "t", "--combine=count,sum(v)") == "count,sum_v\n3,6\n"
    assert answer(text, "t", "--by=v", "-u") == answer(text, "t", "--by=v")
    assert streamsort("-c", "--by=v", "t") == b""


def test_a_file_of_rows_that_all_look_like_comments_is_read():
    saved("##ing\t7\n##ed\t1\n", "v/0")
    saved("tea\t5\n", "v/1")
    assert (
        streamsort("--combine=sum(2)", "v")
        == streamsort("--combine=sum(2)", "v/1", "v/0")
        == b"13\n"
    )


unsanitized = pytest.mark.skipif(SANITIZED, reason="a sanitizer has memory of its own")


@unsanitized
@pytest.mark.parametrize("options", ["--by=k", "--by=k -m", "--header -t, -k1,1n"])
def test_memory_does_not_grow_with_the_files(options):
    names = ",".join(f"c{n}" for n in range(30))
    for number in range(12_000):
        comments = "".join(f"# {number} {line} {'x' * 99}\n" for line in range(10))
        saved(f"# all\n{comments}k,{names}\n{number},{names}\n", f"many/{number:05}")
    assert peak_mib(STREAMSORT, "-S1M", *options.split(), "many") <= 25
    lines = Path("output").read_text().splitlines()
    assert len(lines) == 1 + 120_000 + 1 + 12_000
    assert lines[120_002:] == [f"{number},{names}" for number in range(12_000)]


@unsanitized
def test_long_comments_stay_within_the_bound():
    top = "".join(f"##contig=<ID={n},{'x' * 40}>\n" for n in range(100_000)) + "#CHROM\tPOS\n"
    files = saved(top + "2\t7\n", "a.vcf"), saved(top + "1\t5\n", "b.vcf")
    assert peak_mib(STREAMSORT, "-S1M", "--by=POS", files[0]) <= 25
    assert streamsort("--by=POS", *files).decode() == top + "1\t5\n2\t7\n"
