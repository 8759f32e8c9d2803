"""Logs of any shape: the wider web log, patterns, W3C's format, logfmt and commands' output."""

import base64
import http.client
import json
import os
import random
import socket
import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from support import eventually, lines, refusal, streamsort

import streamsort as library

# Other programs must not get a sanitizer's runtime, under which ps never ends.
UNSANITIZED = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
ENTRY = '[03/Nov/2026:14:05:09 +0100] "GET /a?q=1 HTTP/1.1" 200 5 "-" "curl/8"'


def rows_of(text, *options):
    output = streamsort("--to=jsonl", *options, stdin=text.encode())
    return list(map(json.loads, output.splitlines()))


@pytest.mark.parametrize(
    ("client", "vhost", "host", "user"),
    [
        ("192.0.2.1 - -", None, "192.0.2.1", None),
        ("example.com:443 192.0.2.1 - ann", "example.com:443", "192.0.2.1", "ann"),
        ("198.51.100.7 2001:db8::1 - -", "198.51.100.7", "2001:db8::1", None),
        ("192.0.2.1, 10.0.0.1, 10.0.0.2 - -", None, "192.0.2.1", None),
        ('"192.0.2.1, 10.0.0.1" - -', None, "192.0.2.1", None),
        ("192.0.2.1,10.0.0.1 - -", None, "192.0.2.1", None),
        ("example.com 192.0.2.1, 10.0.0.1 - a b", "example.com", "192.0.2.1", "a b"),
        ("example.com - - -", "example.com", None, None),
        ("192.0.2.1 - - -", None, "192.0.2.1", "- -"),
        ("192.0.2.1 - a [b] [c", None, "192.0.2.1", "a [b] [c"),
        ("192.0.2.1 - - [x]", None, "192.0.2.1", "- [x]"),
        ('192.0.2.1 - ""', None, "192.0.2.1", None),
        ('192.0.2.1 - x] \\"GET', None, "192.0.2.1", 'x] \\"GET'),
    ],
)
def test_whatever_comes_before_the_time(client, vhost, host, user):
    [row] = rows_of(f"{client} {ENTRY}\n", "--columns=vhost,host,user,minute(time),page")
    assert list(row.values()) == [vhost, host, user, "2026-11-03T14:05", "/a"]


def test_whole_rows_have_a_vhost_if_the_first_ones_do_and_lose_none():
    plain, virtual = f"192.0.2.1 - - {ENTRY}\n", f"example.com 192.0.2.1 - - {ENTRY}\n"
    assert "vhost" not in rows_of(plain)[0]
    Path("a").write_text(virtual * 200)
    Path("b").write_text(plain * 200)
    assert [row["vhost"] for row in rows_of("", "a", "b")[::200]] == ["example.com", None]
    assert "though the first lines have none" in refusal("--to=csv", "b", "a")


@pytest.mark.parametrize(
    "line", [f"192.0.2.1 example.com - - {ENTRY}", "Nov  3 14:05:09 web sshd[7]: Accepted key"]
)
def test_an_unknown_log_suggests_a_pattern(line):
    assert "--pattern" in refusal("--by=host", stdin=f"{line}\n".encode())


@pytest.mark.parametrize(
    ("pattern", "line", "cells"),
    [
        ("$a $b $c", "  x \t y  z  and more ", ["x", "y", "z  and more"]),
        ("${a}ms|$b", "1m2ms|-", ["1m2", None]),
        ('"$a" $b', r'"say \"hi\" \\" x', [r"say \"hi\" \\", "x"]),
        (r"$a\t$b\t$c", "x y\t\tz", ["x y", None, "z"]),
        ("$a ($b)", "x (y (z))", ["x", "y (z)"]),
        ("'$a [' '$b]';", "x [y]", ["x", "y"]),
        ("$a $a 5$", "x y 5$", ["x", "y"]),
        ("$upstream_addr $x", "a:1, b:2 : c:3 y", ["a:1, b:2 : c:3", "y"]),
        ("$time_local $x", "03/Nov/2026:14:05:09 +0100 y", ["03/Nov/2026:14:05:09 +0100", "y"]),
    ],
)
def test_a_column_ends_at_the_text_after_it(pattern, line, cells):
    [row] = rows_of(f"{line}\r\n", "--pattern", pattern)
    assert list(row.values()) == cells


def test_a_pattern_may_go_on_from_a_whole_entry():
    text = "".join(f"192.0.2.1 - - {ENTRY} 0.{n}\n" for n in (1, 3)).encode()
    options = "--pattern=$combined $seconds", "--by=page", "--combine=p50(seconds)"
    assert streamsort(*options, stdin=text) == b"page\tp50_seconds\n/a\t0.2\n"


def test_a_line_that_does_not_fit_shows_where_the_pattern_stopped():
    options = '--pattern=$a [$b] "$c"', "--combine=count"
    message = refusal(*options, stdin=b'x [y] "z"\nx [y] z\n')
    assert "-:2: 'x [y] z' leaves the pattern at byte 4, where $b and then '] \"'" in message
    assert "at the end of the line" in refusal(*options, stdin=b'x [y] "z" "more"\n')


@pytest.mark.parametrize(
    "pattern", ["$a x$b", "$a [$time_local] $b", "$upstream_a $b", "$combined"]
)
def test_no_line_takes_quadratic_time(pattern):
    for line in (b"a" + b" " * 3_000_000, b"a [" * 1_000_000 + b"x", b"a, " * 1_000_000):
        streamsort("--pattern", pattern, "--combine=count", "--skip-bad", stdin=line, timeout=60)


@pytest.mark.parametrize(
    ("pattern", "message"), [("host time", "protect $"), ("$uri$args", "where $uri ends")]
)
def test_an_unsound_pattern_is_refused(pattern, message):
    assert message in refusal("--pattern", pattern, "--combine=count")


NGINX_FORMAT = (
    '$host $remote_addr - $remote_user [$time_local] "$request" $status $body_bytes_sent '
    '"$http_referer" "$http_user_agent" "$http_x_forwarded_for" rt=$request_time $time_iso8601'
)
NGINX_CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; error_log error.log; events {{}}
http {{
    client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
    uwsgi_temp_path .; scgi_temp_path .;
    log_format custom '{format}';
    server {{
        listen 127.0.0.1:{port};
        access_log custom.log custom; access_log combined.log combined;
        location / {{ return 200 hello; }}
        location /gone {{ return 404; }}
    }}
}}
"""


def test_a_real_nginx_and_its_own_log_format():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    Path("nginx.conf").write_text(NGINX_CONFIGURATION.format(format=NGINX_FORMAT, port=port))
    visits = [("/a?q=1", "ann", "curl/8"), ("/gone", 'x [y] "z', 'a "b" c'), ("/a", "- [", "-")]
    command = "/usr/sbin/nginx", "-p", Path.cwd(), "-c", "nginx.conf", "-e", "error.log"
    with subprocess.Popen(command, env=UNSANITIZED) as server:
        try:
            eventually(Path("nginx.pid").exists)
            for path, user, agent in visits:
                secret = base64.b64encode(f"{user}:x".encode()).decode()
                headers = {"Authorization": f"Basic {secret}", "User-Agent": agent}
                with closing(http.client.HTTPConnection("127.0.0.1", port)) as client:
                    client.request("GET", path, headers=headers)
                    client.getresponse().read()
            eventually(lambda: Path("combined.log").read_text().count("\n") == len(visits))
        finally:
            server.terminate()
    expected = [
        {"page": "/a", "status": 200, "user": "ann", "agent": "curl/8"},
        {"page": "/gone", "status": 404, "user": r"x [y] \x22z", "agent": r"a \x22b\x22 c"},
        {"page": "/a", "status": 200, "user": "- [", "agent": None},
    ]
    assert list(library.table("combined.log", columns="page,status,user,agent")) == expected
    columns = "page,status,user=remote_user,agent=http_user_agent"
    same_time = "time_local=column(time_iso8601)"
    rows = library.table("custom.log", pattern=NGINX_FORMAT, columns=columns, where=same_time)
    assert list(rows) == expected


IIS = """\
#Software: Microsoft Internet Information Services 10.0\r
#Fields: date time cs-uri-stem sc-status cs(User-Agent)\r
2026-11-03 14:05:09 /a 200 Mozilla/5.0+(X11)\r
2026-11-03 14:11:00 /b 404 -\r
#Software: Microsoft Internet Information Services 10.0\r
#Fields: date time sc-status cs-uri-stem time-taken\r
2026-11-03 14:12:30 200 /a 15\r
"""


@pytest.mark.parametrize("copies", [1, 3000])
def test_w3c_s_fields_may_change_midway(copies):
    options = "--by=bin(time,10m),cs-uri-stem", "--combine=count(cs(User-Agent)),sum(time-taken)"
    assert streamsort(*options, "-S64K", stdin=IIS.encode() * copies) == lines(
        [
            "bin\tcs-uri-stem\tcount_cs(User-Agent)\tsum_time-taken",
            f"2026-11-03T14:00:00\t/a\t{copies}\t",
            f"2026-11-03T14:10:00\t/a\t0\t{15 * copies}",
            "2026-11-03T14:10:00\t/b\t0\t",
        ]
    )


def test_whole_rows_of_w3c_have_every_field_or_keep_their_own():
    assert [(row["sc-status"], row["time-taken"]) for row in rows_of(IIS)] == [
        (200, None),
        (404, None),
        (200, 15),
    ]
    assert "-:6: the fields 'date', 'time', 'sc-status'" in refusal("--by=time", stdin=IIS.encode())
    directives, first, second = (
        IIS.encode().splitlines(True)[:2],
        *IIS.encode().splitlines(True)[2:4],
    )
    text = b"".join([*directives, first, second])
    assert streamsort("--by=sc-status:r", stdin=text) == b"".join([*directives, second, first])
    assert "-:8: the row has 2 fields" in refusal("--columns=date", stdin=IIS.encode() + b"a b\n")


def test_cloudfront_and_zeek_have_tabs_and_others_have_quotes():
    cloudfront = "#Version: 1.0\n#Fields: date x-edge-location a\n2026-11-03\tLAX 1\t-\n"
    assert rows_of(cloudfront) == [{"date": "2026-11-03", "x-edge-location": "LAX 1", "a": None}]
    zeek = "#separator \\x09\n#fields\tts\tid.orig_h\n#types\ttime\taddr\n"
    zeek += "1793714709.5\t::1\n#close\tx\n"
    assert rows_of(zeek, "--columns=day(ts),id.orig_h") == [
        {"day": "2026-11-03", "id.orig_h": "::1"}
    ]
    assert rows_of('#Fields: a b\n"x ""y"" z" "q\n') == [{"a": 'x "y" z', "b": '"q'}]


def test_logfmt():
    text = 'level=info msg="a \\"b\\" \\u00e9\\n x=1" n=1 n=2\n\n'
    text += 't: "x=2" level=warn bare url=/a?b=c e=\n'
    assert rows_of(text) == [
        {"level": "info", "msg": 'a "b" é\n x=1', "n": 2, "url": None, "e": None},
        {"level": "warn", "msg": None, "n": None, "url": "/a?b=c", "e": None},
    ]
    found = streamsort("--by=level", "--combine=count", stdin=text.encode())
    assert found == b"level\tcount\ninfo\t1\nwarn\t1\n"
    assert "no row has the column 'lvl'" in refusal("--by=lvl", stdin=text.encode())
    for bad, message in ("panic: oops", "no name=value pair"), ('a="b', "not closed"):
        assert message in refusal("--by=a", stdin=f"a=1 b=2\n{bad}\n".encode())


def test_logfmt_s_shortcut_for_a_few_columns_changes_nothing():
    rng = random.Random(1)
    parts = [" ", " ", " a=", " ab=", " b=", "=", "a", "x" * 20, '"', '"x y=z"', " a= ", "\\"]
    text = lines("".join(rng.choices(parts, k=rng.randrange(30))) for _ in range(5000))
    text += b"a=1 b=2 ab=3 c=4\n"
    few = streamsort("--format=logfmt", "--skip-bad", "--columns=a,b,ab", stdin=text)
    unwanted = [f"--where=c{number}!=x" for number in range(9)]
    text += " ".join(f"c{number}=x" for number in range(9)).encode() + b"\n"
    many = streamsort("--format=logfmt", "--skip-bad", "--columns=a,b,ab", *unwanted, stdin=text)
    assert few.count(b"\n") > 2000
    assert few == many


def test_the_last_column_of_a_command_takes_the_rest_of_the_line():
    text = b"top - 14:05\n\n USER  RSS COMMAND\nann    5 vi  a b\nbo   7 sh\n"
    text += b" USER  RSS COMMAND\nann 1 -\n"
    options = "--format=spaced", "--by=user", "--combine=sum(RSS),first(COMMAND)"
    assert (
        streamsort(*options, stdin=text)
        == b"USER\tsum_RSS\tfirst_COMMAND\nann\t6\tvi  a b\nbo\t7\tsh\n"
    )


def test_spaced_fields_may_have_only_numbers():
    text = b"      2 b c\n     10 a\n"
    assert streamsort("--format=spaced", "--by=1:r", stdin=text) == b"     10 a\n      2 b c\n"
    assert "looks like a header" in refusal("--format=spaced", "--by=1", stdin=b"N X\n" + text)


def test_the_total_above_a_listing_of_files_is_no_header():
    listing = b"total 8\n-rw-r--r-- 1 ann 512 a.txt\n-rw-r--r-- 1 ann  64 b.txt\n"
    options = "--format=spaced", "--to=csv"
    assert "-:1: this line looks like a title" in refusal(*options, stdin=listing)
    converted = streamsort(*options, "--skip=1", "--no-header", stdin=listing)
    assert converted == b"'-rw-r--r--,1,ann,512,a.txt\n'-rw-r--r--,1,ann,64,b.txt\n"


def test_a_name_that_stands_over_another_field_is_an_error():
    free = b"       total   used\nMem:     900    500\nSwap:      0      0\n"
    assert "stands over another field" in refusal("--format=spaced", "--columns=used", stdin=free)
    disks = "Filesystem  Used Mounted on\n/dev/a         5 /My Disk\ntmpfs         10 /tmp\n"
    assert rows_of(disks, "--format=spaced")[0]["Mounted on"] == "/My Disk"


@pytest.mark.parametrize(
    ("listing", "expected"),
    [
        (
            "NAME   RESTARTS     AGE\nweb    3 (2d ago)   5d\nné     0            7d\n",
            "web,3 (2d ago),5d\nné,0,7d\n",
        ),
        (
            "  PID COMMAND           RSS\n"
            " 1042 bash             4160\n"
            "16723 Web Content      1824\n",
            "1042,bash,4160\n16723,Web Content,1824\n",
        ),
        (
            "  PID                  STARTED   RSS COMMAND\n"
            "  349 Sat Jan  2 07:46:14 2027 16012 a  b\n",
            "349,Sat Jan  2 07:46:14 2027,16012,a  b\n",
        ),
        (
            "NAME   VOLUME   CLASS      AGE\n"
            "a      pv-1     standard   5d\n"
            "b               standard   2d\n",
            "a,pv-1,standard,5d\nb,,standard,2d\n",
        ),
        (
            "%MEM    VSZ   RSS TTY      STAT\n 0.3 146123456789 83210 ?  Sl\n",
            "0.3,146123456789,83210,?,Sl\n",
        ),
    ],
    ids=["kubectl", "ps", "ps with a date", "an empty value", "a wide value"],
)
def test_values_go_by_the_names_that_they_stand_under(listing, expected):
    found = streamsort("--format=spaced", "--to=csv", stdin=listing.encode()).decode()
    assert found.partition("\n")[2] == expected


def test_a_short_row_that_does_not_line_up_is_an_error():
    listing = b"State   Local Address:Port   Peer Address:Port\n"
    listing += b"ESTAB        10.0.0.1:22        10.0.0.9:5\n"
    assert "do not line up" in refusal("--format=spaced", "--to=csv", stdin=listing)


def test_a_number_with_a_remark_is_not_compared_as_text():
    pods = b"NAME   RESTARTS     AGE\nweb    3 (2d ago)   5d\ndb     5            7d\n"
    for question in ("--where=RESTARTS>2", "--by=RESTARTS"):
        assert "looks like a number" in refusal("--format=spaced", question, stdin=pods)


def test_w3c_s_time_is_ordered_with_its_date():
    log = b"#Fields: date time s\n2026-01-01\t23:59:00\ta\t\n2026-01-02\t00:01:00\tb\n"
    assert (
        streamsort("--by=time", "--columns=time,s", stdin=log)
        == b"time\ts\n23:59:00\ta\n00:01:00\tb\n"
    )
    assert streamsort("--combine=max(time)", stdin=log) == b"max_time\n2026-01-02 00:01:00\n"


def test_a_date_in_a_condition_takes_w3c_s_date_with_its_time():
    assert rows_of(IIS, "--where=time>2026-11-03T14:12", "--columns=time") == [{"time": "14:12:30"}]


def test_ps_itself():
    listing = subprocess.check_output(["ps", "aux"], env=UNSANITIZED, timeout=60)
    total = sum(int(line.split()[5]) for line in listing.splitlines()[1:])
    assert (
        streamsort("--format=spaced", "--combine=sum(RSS)", stdin=listing)
        == b"sum_RSS\n%d\n" % total
    )


def test_a_pattern_is_for_the_side_of_a_join_that_is_a_log():
    Path("pages.csv").write_text("page,owner\n/a,ann\n")
    options = "--pattern=$combined $t", "--join=pages.csv", "--on=page", "--columns=page,owner,t"
    found = streamsort(*options, stdin=f"192.0.2.1 - - {ENTRY} 7\n".encode())
    assert found == b"page\towner\tt\n/a\tann\t7\n"
