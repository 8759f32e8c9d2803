"""A file for each key. test_join_model.py has the random splits."""

import os
from pathlib import Path

import pytest
from support import limited, lines, refusal, streamsort

import streamsort as library
from streamsort.system import folders

LOG = [
    b'192.0.2.1 - - [04/Nov/2026:00:01:00 +0100] "GET /a HTTP/1.1" 200 5\n',
    b'192.0.2.2 - - [03/Nov/2026:23:59:00 +0100] "GET /b HTTP/1.1" 404 -\n',
    b'192.0.2.3 - - [04/Nov/2026:00:00:00 +0100] "GET /a HTTP/1.1" 200 7\n',
]


def files_in(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def split(rows, *options, **settings):
    streamsort("--output-dir=out", *options, stdin=rows, **settings)
    return files_in("out")


def test_a_log_keeps_its_lines_and_their_order():
    assert split(b"".join(LOG), "--split-by=day(time),status") == {
        "day=2026-11-03,status=404.log": LOG[1],
        "day=2026-11-04,status=200.log": LOG[0] + LOG[2],
    }


def test_each_file_has_the_heading():
    found = split(b'## note\r\nk;x\r\nb;"2"\r\nb;1\r\n;3\r\n', "--split-by=k", "--by=x")
    assert found == {
        "k=b.csv": b'## note\r\nk;x\r\nb;1\r\nb;"2"\r\n',
        "k=.csv": b"## note\r\nk;x\r\n;3\r\n",
    }


@pytest.mark.parametrize("key", ["day", "day(time)"])
def test_results_are_split_by_their_keys(key):
    options = "--by=day(time),path", "--combine=count", "--columns=path,count", "--to=jsonl"
    assert split(b"".join(LOG), "--split-by", key, *options) == {
        "day=2026-11-03.jsonl": b'{"path":"/b","count":1}\n',
        "day=2026-11-04.jsonl": b'{"path":"/a","count":2}\n',
    }


def test_joined_rows_are_split_in_the_order_of_their_arrival():
    Path("r.csv").write_text("k,land\na,no\nb,no\n")
    found = split(b"k,x\nb,1\na,2\n", "--join=r.csv", "--on=k", "--split-by=land")
    assert found == {"land=no.csv": b"k,x,land\nb,1,no\na,2,no\n"}


def test_a_key_never_leads_out_of_the_folder():
    keys = [b"../up", b"/etc/x", b"..", b"a=b", b"%2F", b"\xc3\xa9\0\xff", b'"a,\nb"']
    assert sorted(split(lines([b".k", *keys]), "--split-by=.k", "--format=csv", "-t,")) == [
        "%2Ek=%252F.csv",
        "%2Ek=%2Fetc%2Fx.csv",
        "%2Ek=%C3%A9%00%FF.csv",
        "%2Ek=..%2Fup.csv",
        "%2Ek=...csv",
        "%2Ek=a%2C%0Ab.csv",
        "%2Ek=a%3Db.csv",
    ]
    assert os.listdir() == ["out"]


def test_keys_with_one_text_share_a_file():
    rows = [b'{"k":7}', b'{"k":"7"}', b'{"k":""}', b"{}", b'{"k":7.0}']
    assert split(lines(rows), "--split-by=k") == {
        "k=7.jsonl": lines(rows[:2]),
        "k=.jsonl": lines(rows[2:4]),
        "k=7.0.jsonl": lines(rows[4:]),
    }


def test_without_regard_to_case_the_first_spelling_names_the_file():
    assert split(b"k,x\nUa,1\nUA,2\n", "--split-by=k:f") == {"k=Ua.csv": b"k,x\nUa,1\nUA,2\n"}


def test_one_file_is_open_at_a_time():
    rows = lines([b"k", *(b"%d" % number for number in range(500))])
    assert len(split(rows, "--split-by=k", preexec_fn=limited(NOFILE=32))) == 500


@pytest.mark.parametrize(
    ("last", "message"),
    [(b"z" * 250 + b",1", "a name of 256 bytes, and the limit is 255"), (b"z,1,2", "-:3: the row")],
)
def test_a_failure_leaves_nothing_behind(last, message):
    assert message in refusal("--split-by=k", "--output-dir=a/out", stdin=b"k,x\na,1\n" + last)
    assert os.listdir() == []


def test_so_does_a_file_system_that_ignores_case(monkeypatch):
    def open_in_any_case(path, *rest, **options):
        return open(Path(path).with_name(Path(path).name.lower()), *rest, **options)

    monkeypatch.setattr(folders, "open", open_in_any_case, raising=False)
    with pytest.raises(library.StorageError, match=r"k=ua\.jsonl.* differs only in case"):
        library.table([{"k": "UA"}, {"k": "ua"}], split_by="k").write("out")
    assert os.listdir() == []


def test_the_folder_must_be_new_and_named():
    Path("out").mkdir()
    assert "already exists" in refusal("--split-by=k", "--output-dir=out", stdin=b"k\na\n")
    assert "--output-dir" in refusal("--split-by=k", stdin=b"k\na\n")
    assert "needs --split-by" in refusal("--by=k", "--output-dir=new", stdin=b"k\na\n")
    with pytest.raises(library.UsageError, match="write"):
        list(library.table([{"k": 1}], split_by="k"))
