from pathlib import Path

import pytest
from support import MRJOB, ROOT, access_log, hadoop_counters, lines, run, succeed, top_lines


def job(name, *arguments, stdin, launch=succeed):
    return launch(MRJOB, ROOT / "jobs" / f"{name}.py", "--no-conf", *arguments, stdin=stdin)


@pytest.mark.parametrize("runner", ["streamsort", "inline", "local"])
def test_top_per_day(runner):
    log, hits = access_log(3000)
    output = job("top_per_day", "-r", runner, "--top=7", stdin=log).stdout
    assert sorted(output.splitlines(), key=lambda line: line[:10]) == top_lines(hits, 7)


def test_top_per_day_reports_unreadable_lines():
    log = [
        b'h - a b [01/Jan/2020:00:00:00 +0000] "GET /\xff\\"q HTTP/1.0" 200 1 "-" "cut short',
        b'h - - [01/Jan/2020:00:00:00 +0000] "GET /old" 200 1',
        b'h - - [01/Jan/2020:00:00:00 +0000] "-" 408 0',
        b'h - - [01/Foo/2020:00:00:00 +0000] "GET / HTTP/1.0" 200 1',
        b"",
    ]
    result = job("top_per_day", stdin=lines(log))
    assert result.stdout == b'2020-01-01\t/old\t1\n2020-01-01\t/\xff\\"q\t1\n'
    assert hadoop_counters(result.stderr)["unreadable lines"] == 2
    result = job("top_per_day", stdin=lines(log[2:]), launch=run)
    assert result.returncode == 1
    assert b"no line of the input is in Common" in result.stderr


@pytest.mark.parametrize(("option", "reduced"), [("--no-combiner", 4), ("--check-combiner", 2)])
def test_mean_per_key(option, reduced):
    result = job("mean_per_key", option, stdin=b"\xef\xbb\xbfa\t0.1\r\nb\t5\n\na\t0.2\na\t0.6")
    assert result.stdout == b"a\t0.3\nb\t5\n"
    assert hadoop_counters(result.stderr)["Reduce input records"] == reduced


def test_mean_per_key_names_a_bad_line():
    result = job("mean_per_key", stdin=b"a\tx\n", launch=run)
    assert result.returncode == 1
    assert b"expected key<TAB>number, not 'a\\tx'" in result.stderr


def test_word_count():
    assert job("word_count", stdin=b"It's a b\nA!\n").stdout == b'"a"\t2\n"b"\t1\n"it\'s"\t1\n'


def test_secondary_sort():
    Path("in").write_bytes(b"u\t10000\nv\t5\nu\t900\nu\t20\n")
    assert (
        job("secondary_sort", "in", stdin=b"").stdout == b"u\t20\t900\nu\t10000\t10000\nv\t5\t5\n"
    )


def test_secondary_sort_names_a_line_with_no_time():
    result = job("secondary_sort", stdin=b"alice\n", launch=run)
    assert b"expected user<TAB>seconds, not 'alice'" in result.stderr
