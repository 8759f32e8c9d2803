"""A table for eyes."""

import pytest
from support import ENVIRONMENT, lines, refusal, streamsort


def chart(rows, *options, columns=30, locale="C.UTF-8"):
    environment = ENVIRONMENT | {"COLUMNS": str(columns), "LC_ALL": locale}
    output = streamsort("--to=chart", *options, stdin=rows, env=environment)
    return output.decode().splitlines()


def test_the_longest_bar_reaches_the_edge():
    assert chart("k,x\n東京,8\nb,1\nc,\n".encode(), "--by=k", "--combine=sum(x)", columns=23) == [
        "k     sum_x",
        "b         1  █▎",
        "c",
        "東京      8  ██████████",
    ]


def test_negative_bars_go_left():
    assert chart(b"k,x\na,-4\nb,6\n", "--by=k", "--combine=n=sum(x)", columns=17, locale="C") == [
        "k   n",
        "a  -4  ####",
        "b   6      ######",
    ]


@pytest.mark.parametrize(("locale", "shown"), [("C.UTF-8", "é"), ("C", r"\xe9")])
def test_text_is_shown_and_not_sent(locale, shown):
    rows = 'k,x\n"\x1b[2J\n\u202eé",1\n'.encode() + b"\xff,2\n"
    found = chart(rows, "--columns=k", locale=locale)
    assert found == ["k", rf"\x1b[2J\n\u202e{shown}", r"\xff"]


def test_a_long_key_loses_its_middle_and_a_number_nothing():
    rows = b"k,x\n/start/" + b"x" * 200 + b"/end,123456789012\n"
    assert chart(rows, "--by=k", "--combine=n=sum(x)", columns=40)[1] == (
        "/start/…xx/end  123456789012  ██████████"
    )


def test_means_are_rounded_and_times_stay_whole():
    rows = b"t;x\n2026-11-03 14:05;1\n2026-11-03 14:05;0,5\n2026-11-03 14:05;0,5\n"
    found = chart(rows, "--by=minute(t)", "--combine=m=mean(x)", "--decimal-mark=,", columns=30)
    assert found[1] == "2026-11-03T14:05  0,6667  ████"


def test_too_many_rows_are_refused():
    rows = lines([b"k", *(b"%d" % number for number in range(10_001))])
    assert "--top" in refusal("--to=chart", "--by=k", "--combine=count", stdin=rows)
    assert len(chart(rows, "--by=k", "--limit=10000")) == 10_001
