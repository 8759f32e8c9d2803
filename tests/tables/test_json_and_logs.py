"""The two formats that have no header."""

import json
import random

import pytest
from support import STREAMSORT, TINY, access_log, lines, refusal, run, streamsort, top_lines

ENTRY = '::1 - ann [03/Nov/2026:23:30:00 -0800] "GET /a?b=1 HTTP/1.1" 200 512'
LOG_FIELDS = "host,user,time,method,path,protocol,status,bytes,referrer,agent"


def values(name, *rows):
    output = streamsort("--format=jsonl", "--by", name, "--combine=count", stdin=lines(rows))
    return [next(iter(json.loads(line).values())) for line in output.splitlines()]


def test_a_member_comes_before_a_path():
    rows = '{"a":{"b":1},"a.b":2}', '{"a":{"b":3}}', '{"a":{"b":4},"a":{}}', '{"\\u0061":{"b":5}}'
    assert values("a.b", *rows) == [2, 3, 5, None]
    assert values("a.b.c", '{"a":{"b.c":1}}', '{"a":{"b":{"c":3}},"a.b":{"c":2}}') == [1, 2]
    assert values("a.b.c.d.e.f", '{"a.b.c.d.e.f":1}', '{"a":{"b":{"c":{"d":{"e":{"f":2}}}}}}') == [
        1,
        2,
    ]
    assert values("tags.1", '{"tags":[[0,1],"x"]}', '{"tags":{"1":"y"}}') == ["x", "y"]


def test_a_key_keeps_its_type():
    keys = ["1", 1, 2.5, "", "NA", [1, 2], "true", True, {"a": None}, "\ud800\U0001f600", None]
    assert values("k", *(json.dumps({"k": key}) for key in reversed(keys))) == keys


def test_a_name_that_no_row_has_lists_those_of_the_first():
    rows = lines(['{"user":{"id":1,"country":"NA"},"ms":2}', '{"late":null}'])
    assert streamsort("--by", "late", stdin=rows) == rows
    message = refusal("--by", "User.id", stdin=rows)
    assert "'User.id'; the columns at -:1 are 'user.id', 'user.country', 'ms'" in message


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"a":1}{"a":2}', "-:1: more follows the JSON object at byte 8"),
        ('{\n  "a": 1\n}', "-:1: the line ends before its JSON object does"),
        ('[{"a":1}]', "jq -c '.[]'"),
        ('{"a":1}\n[1]', "-:2: the line is not a JSON object"),
        ('{"a":' + "[" * 256 + "]" * 256 + "}", "limit of 256 levels"),
    ],
)
def test_broken_json(text, cause):
    assert cause in refusal("--by", "a", stdin=text.encode())


def test_damaged_lines_are_bad_rows_just_where_python_finds_them_so():
    rng = random.Random(1)
    sound = (
        '{"a": [1, -2.5e+3, true, {"b": null}], "c": "x\\n\\u00e9\\"", "d": {}, "e": [], "f": 0}'
    )
    rows = []
    for _ in range(5000):
        at = rng.randrange(len(sound))
        put = rng.choice(["", *'{}[]",:\\ \t0-+.eEux\x01'])
        rows.append(sound[:at] + put + sound[at + rng.randint(0, 2) :])

    def is_sound(row):
        try:
            return isinstance(json.loads(row), dict)
        except ValueError:
            return False

    output = streamsort("--format=jsonl", "--where=f!=x", "--skip-bad", *TINY, stdin=lines(rows))
    assert output == lines(filter(is_sound, rows))


def test_the_top_paths_of_each_day():
    log, hits = access_log(20_000)
    question = ("--by", "day(time),path", "--combine", "count", "--top", "50", "--per", "1")
    assert streamsort(*question, *TINY, stdin=log) == lines(top_lines(hits, 50))


@pytest.mark.parametrize(
    ("entry", "fields"),
    [
        (ENTRY, "::1|ann|GET|/a?b=1|HTTP/1.1|200|512||"),
        (ENTRY + ' "-" "A \\"B\\" c" 0.3 x', '::1|ann|GET|/a?b=1|HTTP/1.1|200|512||A \\"B\\" c'),
        (ENTRY + ' "http://r/" "cut sh', "::1|ann|GET|/a?b=1|HTTP/1.1|200|512|http://r/|cut sh"),
        (ENTRY.replace("ann", "a n").replace("512", "-"), "::1|a n|GET|/a?b=1|HTTP/1.1|200|||"),
        (ENTRY.replace("GET /a?b=1 HTTP/1.1", "-"), "::1|ann||||200|512||"),
        (ENTRY.replace("GET /a?b=1 HTTP/1.1", "\\x16\\x03 \\x01"), "::1|ann||||200|512||"),
        (ENTRY.replace("?b=1 HTTP/1.1", ' b"c'), '::1|ann|GET|/a b"c||200|512||'),
        (ENTRY.replace("?b=1", '\\" 404 1 '), '::1|ann|GET|/a\\" 404 1|HTTP/1.1|200|512||'),
    ],
)
def test_the_fields_of_an_entry(entry, fields):
    keys = LOG_FIELDS.replace("time,", "")
    output = streamsort("--by", keys, "--combine", "count", stdin=lines([entry]))
    assert output.decode() == fields.replace("|", "\t") + "\t1\n"


@pytest.mark.parametrize(
    "bad", [ENTRY[:-4], "web | " + ENTRY, ENTRY[:28] + ENTRY, ENTRY[:50] + ENTRY, "restarting"]
)
def test_a_line_that_is_no_entry(bad):
    log = lines([ENTRY, bad, ""])
    assert "-:2: " in refusal("--by", "path", stdin=log)
    assert run(STREAMSORT, "--by=path", "--skip-bad", stdin=log).stdout == lines([ENTRY, ""])


def test_a_logs_time_goes_by_instant_and_its_day_by_the_zone_as_written():
    later = ENTRY.replace("03/Nov/2026:23:30:00 -0800", "04/Nov/2026:07:00:00 +0000")
    log = lines([ENTRY, later])
    assert streamsort("--by", "time", stdin=log) == lines([later, ENTRY])
    assert streamsort("--by", "day(time)", stdin=log) == log
    assert streamsort("--where", "time>2026-11-04T07:15Z", stdin=log) == lines([ENTRY])
    assert streamsort("--where", "time(time)>2026-11-04T07:15", stdin=log) == lines([ENTRY])
    assert streamsort("--where", 'time>"2026-11-04 06:15"', stdin=log) == lines([later])
    assert streamsort("--where", "time=2026-11-03", stdin=log) == lines([ENTRY])
    assert streamsort("--where", "referrer=-", stdin=log) == log


def test_logs_as_other_servers_leave_them():
    log = lines([ENTRY.replace(":23:30:00 -0800", " 23:30:00"), "\0\0" + ENTRY])
    assert (
        streamsort("--by=host,day(time)", "--combine=count", stdin=log) == b"::1\t2026-11-03\t2\n"
    )
    assert "Combined Log Format" in refusal("--by=host", stdin=lines(["web | " + ENTRY]))


def test_an_unknown_column_of_a_log_lists_the_known_ones():
    listed = ", ".join(f"'{name}'" for name in LOG_FIELDS.split(","))
    assert listed in refusal("--by", "referer", stdin=lines([ENTRY]))


def test_an_unquoted_null_is_what_is_missing():
    rows = ['{"e":null}', '{"e":"null"}', '{"e":"x"}', "{}"]
    assert streamsort("--where=e!=null", stdin=lines(rows)) == lines(rows[1:3])
    assert streamsort('--where=e="null"', stdin=lines(rows)) == lines(rows[1:2])


def test_as_text_a_number_and_a_string_are_one_key():
    assert values("id:s", '{"id":1}', '{"id":"1"}') == ["1"]
