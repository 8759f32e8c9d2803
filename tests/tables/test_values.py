"""Numbers, times and their lookalikes: the right value, or an error that says what to type."""

import csv
import io
import random
from datetime import datetime, timedelta, timezone
from decimal import Decimal

import pytest
import table_model as model
from support import TINY, lines, refusal, streamsort


def column(*cells):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([("x", "y"), *((cell, 1) for cell in cells)])
    return text.getvalue().encode()


def result(*options, cells):
    output = streamsort(*options, stdin=column(*cells)).decode()
    return [row[0] for row in csv.reader(io.StringIO(output))][1:]


def test_numbers_then_text_then_what_is_missing():
    numbers, text = ["-1e3", "-.5", "9", "10", "1e30"], ["12e4567", "NA", "b"]
    cells = ["", *text, *numbers][::-1]
    assert result("--by=x", cells=cells) == [*numbers, *text, ""]
    assert result("--by=x", "-r", cells=cells) == [*numbers[::-1], *text[::-1], ""]
    assert result("--by=x:V", cells=["chr10", "", "chr2"]) == ["chr2", "chr10", ""]


def test_versions_that_tie_are_different_keys():
    cells = ["1.1", "V1.01", "1.01", "v1.1", "1.1"]
    assert result("--by=x:Vr", "--combine=count", cells=cells) == ["v1.1", "V1.01", "1.1", "1.01"]
    assert result("--by=x:Vf", "--combine=count", cells=cells) == ["1.1", "V1.01"]


@pytest.mark.parametrize(
    ("mark", "cells", "total"),
    [(",", ["1.234,5", "-0,25", "1.000"], "2234,25"), (".", ["1,234.5", "1,000,000"], "1001234.5")],
)
def test_decimal_marks(mark, cells, total):
    assert "--decimal-mark" in refusal("--combine=sum(x)", stdin=column(*cells))
    assert result("--combine=sum(x)", "--decimal-mark", mark, cells=cells) == [total]


@pytest.mark.parametrize(("mark", "cell"), [(",", "1.5"), (".", "1,5"), (".", "0,500")])
def test_the_other_mark_only_groups_threes(mark, cell):
    assert "is not a number" in refusal("--by=x:n", "--decimal-mark", mark, stdin=column(cell))


def test_the_numbers_of_json_are_exempt_from_the_decimal_mark():
    rows = b'{"x":1.5}\n{"x":"1.000,25"}\n'
    assert streamsort("--combine=sum(x)", "--decimal-mark=,", stdin=rows) == b'{"sum_x":1001.75}\n'


@pytest.mark.parametrize(
    ("cell", "remedy"),
    [
        *((cell, "--decimal-mark") for cell in ("1,5", "1,234.5", "1.234.567", "1,23,456")),
        *((cell, "symbols") for cell in ("$9.50", "12%", "(€ 1.204,50)", "-£3", "1 234", "(3)")),
        ('"12"', "--quotes double"),
        *((cell, "write 'time(x)'\n") for cell in ("2026/1/5", "2026-11-03 9:05")),
        *(
            (cell, "'time(x)' and describe it with --time-format")
            for cell in (
                "11/3/2026",
                "3.11.2026 9:00",
                "Sep 1 2009",
                "01-SEP-09",
                "2026-11-03 01:05 PM",
            )
        ),
    ],
)
@pytest.mark.parametrize("option", ["--by=x", "--by=x:r", "--combine=max(x)", "--where=x>2"])
def test_lookalikes(cell, remedy, option):
    message = refusal(option, stdin=column("", "NA", cell, cell))
    assert all(part in message for part in ("-:4: ", "'x:s'", remedy))


def test_a_ranking_by_a_picked_value_minds_lookalikes():
    assert "'x:s'" in refusal("--by=y", "--combine=last(x)", "--top=1", stdin=column("$9", "$10"))


def test_unix_seconds_with_an_offset():
    cells = ["1699999999 +0000", "1700000000 +0900"]
    assert result("--by=time(x)", "--time-format=%s %z", cells=cells[::-1]) == cells
    days = result("--by=day(x)", "--combine=count", "--time-format=%s %z", cells=cells)
    assert days == ["2023-11-14", "2023-11-15"]


def test_a_lookalike_among_words_or_under_a_letter_is_text():
    cells = ["$9", *["$10"] * 20_000]
    assert result("--by=x", *TINY, cells=[*cells, *["free"] * 20_002])[20_000] == "$9"
    assert "'x:s'" in refusal("--by=x", *TINY, stdin=column(*cells, *["free"] * 20_001))
    assert result("--by=x:s", cells=cells)[-1] == "$9"
    assert result("--by=x", "--combine=count", cells=cells) == ["$10", "$9"]


@pytest.mark.parametrize("cell", ["2026-11-03", "1.2.10", "192.168.100.200", "555-1234", "May"])
def test_text_that_is_no_lookalike(cell):
    assert result("--by=x", cells=[cell]) == [cell]


def test_numbers_and_text_have_no_least_even_in_different_groups_and_chunks():
    table = column(*["5"] * 20_000) + b"five,2\n"
    assert "-:20002: " in refusal("--by=y", "--combine=min(x)", *TINY, stdin=table)
    assert streamsort("--combine=min(x:s)", stdin=table) == b"min_x\n5\n"


@pytest.mark.parametrize(
    "cell",
    [
        *("2023-11-14T22:13:20Z", "2023/11/14 22:13:20", "2023-11-14 23:13:20.000+01"),
        *("2023-11-14T16:43:20-0530", "20231114T221320Z", "2023-11-14 22:13:20 UTC"),
        *("14/Nov/2023:14:13:20 -0800", "1700000000", "1700000000000", " 1700000000.0 "),
        *("1700000000000000", "1700000000000000000"),
    ],
)
def test_the_forms_of_one_instant(cell):
    cells = ["2023-11-14T22:13:20.000000001", cell, "2023-11-14T22:13:20", "20231114"]
    assert result("--by=time(x)", "--combine=count", cells=cells) == [cells[3], cell, cells[0]]


@pytest.mark.parametrize(
    "cell",
    ["11/3/2026", "2026-02-29", "2026-11-03T25:00", "2026", "12345678901", "2026-11-03 9 EST"],
)
def test_any_other_time_names_the_option(cell):
    assert "is not a time; describe it with --time-format" in refusal(
        "--by=day(x)", stdin=column(cell)
    )


@pytest.mark.parametrize(
    "pattern",
    ["%m/%d/%Y %I:%M:%S %p", "%a, %d %b %y %H:%M:%S.%f %z", "%A %B %d %Y %H", "%Y%j %H%M%%"],
)
def test_patterns_agree_with_strptime(pattern):
    rng, cells = random.Random(pattern), []
    for _ in range(300):
        start = datetime(1970, 1, 1, tzinfo=timezone(timedelta(minutes=30 * rng.randint(-20, 20))))
        cells.append((start + timedelta(seconds=rng.uniform(0, 3e9))).strftime(pattern))
    times = {cell: datetime.strptime(cell, pattern) for cell in cells}
    assert result("--by=time(x)", "--time-format", pattern, cells=cells) == sorted(
        cells, key=times.get
    )
    hours = result("--by=hour(x)", "--combine=count", "--time-format", pattern, cells=cells)
    assert hours == sorted({f"{time:%Y-%m-%dT%H}" for time in times.values()})


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("x=1", ["1", "1.0"]),
        ('x="1"', ["1"]),
        ("x > 1", ["10"]),
        ("x<b", ["NA", "a=b"]),
        ("x!=1", ["10", "NA", "a=b", ""]),
        ("x=", [""]),
        ("x:n=", ["NA", ""]),
        ("x!=", ["1", "1.0", "10", "NA", "a=b"]),
        ("x~0", ["1.0", "10"]),
        ("x:f~A=", ["a=b"]),
        ("x=a=b", ["a=b"]),
    ],
)
def test_conditions(condition, kept):
    cells = ["1", "1.0", "10", "NA", "a=b", ""]
    assert result("--where", condition, "--skip-bad", cells=cells) == kept


def test_a_row_that_is_left_out_need_not_be_good():
    assert result("--where=x!=total", "--combine=sum(x)", cells=["1", "total", "2"]) == ["3"]


def test_a_sum_outgrows_any_word_and_a_percentile_counts_every_copy():
    cells = ["9" * 38, "0." + "0" * 37 + "1", "1e1999"] * 700
    total = model.EXACT.copy()
    total.prec = 3000
    exact = total.multiply(700, total.add(total.add(*map(Decimal, cells[:2])), Decimal(cells[2])))
    output = streamsort("--combine=sum(x),p50(x)", *TINY, stdin=column(*cells))
    assert output == lines(["sum_x,p50_x", f"{exact.normalize(total):f},{cells[0]}"])


@pytest.mark.parametrize(
    ("middle", "rounded"),
    [
        ("1.00000000000000005", "1"),
        ("1.00000000000000015", "1.0000000000000002"),
        ("1.000000000000000050000000001", "1.0000000000000001"),
        ("123456789012345678901.5", "123456789012345678902"),
    ],
)
def test_a_deviation_is_rounded_half_to_even(middle, rounded):
    assert result("--combine=stddev(x)", cells=[f"-{middle}", "0", middle]) == [rounded]


def test_infinities_are_numbers_except_in_arithmetic():
    cells = ["-Infinity", "-inf", "-1e999", "5", "+INF", "inf"]
    assert result("--by=x", cells=["a", *cells[2:], *cells[:2]]) == [*cells, "a"]
    assert result("--by=x:nr", "--combine=count", cells=cells) == ["inf", "+INF", *cells[3::-1]]
    assert result("--where=x>1e1999", cells=cells) == ["+INF", "inf"]
    assert result("--combine=min(x)", cells=cells[1:]) == ["-inf"]
    assert "'inf' in column 'x' is not a finite" in refusal("--combine=sum(x)", stdin=column("inf"))


def test_iso_times_go_by_their_instant_between_numbers_and_text():
    times = ["2026-08", "2026-08-27T17:00+03:00", "2026-08-27 15:00:00Z", "2026/08/28"]
    assert result("--by=x", cells=["2026-x", *times[::-1], "9999"]) == ["9999", *times, "2026-x"]
    assert result("--combine=max(x)", cells=times[:3]) == [times[2]]
    same = ["2026-08-27 15:00Z", "2026-08-27T15:00"]
    assert result("--by=x", "--combine=count", cells=same) == same
    assert "both times and text" in refusal("--combine=max(x)", stdin=column(*times, "TBD"))


def test_seasons_keep_their_order_although_some_are_months():
    seasons = [f"{year}-{(year + 1) % 100:02}" for year in range(1995, 2015)]
    assert result("--by=x", cells=seasons[::-1]) == seasons
    assert result("--where=x=2011-12", cells=seasons) == ["2011-12"]


DAYS = ["2026-10-31T23:59:59Z", "2026-11-03", "2026-11-03 23:30-08:00", "1793793600", "2026-12-01"]


@pytest.mark.parametrize(
    ("condition", "kept"),
    [
        ("x=2026-11-03", DAYS[1:3]),
        ("x!=2026/11/03", [DAYS[0], *DAYS[3:]]),
        ("x<='2026-11-03'", DAYS[:3]),
        ("x>2026-11-03", DAYS[3:]),
        ("x<2026-11", DAYS[:1]),
        ("x<=2026-11", DAYS[:4]),
        ("x>=2026-11-04 01:00", DAYS[3:]),
        ("x>=2026-11-04 01:00Z", DAYS[2:]),
        ("time(x)=2026-11-04", DAYS[2:4]),
    ],
)
def test_a_date_in_a_condition_is_a_whole_period_of_times(condition, kept):
    assert result("--where", condition, cells=DAYS) == kept


def test_a_date_in_another_form_is_not_passed_over():
    assert "--time-format" in refusal("--where=x=2026-11-03", stdin=column("11/3/2026"))


def test_unix_times_that_spell_dates_are_refused_if_most_do():
    assert "--time-format %Y%m%d%H%M" in refusal("--by=day(x)", stdin=column("202611031405"))
    assert "--time-format %Y%m%d%H," in refusal("--where=x>2020-01", stdin=column("2026110314"))
    assert len(result("--by=time(x)", cells=["2026110314", "2026119999"])) == 2


def test_twelve_comes_before_one_on_a_twelve_hour_clock():
    assert result("--by=time(x)", "--time-format=%I:%M", cells=["01:00", "12:30"])[0] == "12:30"


@pytest.mark.parametrize(
    "cells",
    [
        ["10:05:00", "9:30:00"],
        ["950ms", "1.2s"],
        ["9K", "512B"],
        ["1h30m"],
        ["1,200", "950", "TBD"],
    ],
)
def test_clocks_and_measures_are_not_ordered_as_text(cells):
    assert "'x:s'" in refusal("--by=x", stdin=column(*cells))


@pytest.mark.parametrize("cells", [["09:30", "10:05"], ["3:05", "4:45"], ["12A", "12B", "3C"]])
def test_even_clocks_and_seats_are(cells):
    assert result("--by=x", cells=cells[::-1]) == cells


def totals(calls, *options, cells):
    return streamsort("--combine", calls, *options, stdin=column(*cells)).split()[1].decode()


def test_markers_are_missing_among_numbers_and_times_and_text_among_words():
    calls = "distinct(x),first(x),last(x)"
    assert totals(calls, cells=["NA", "5", "null"]) == "1,5,5"
    assert totals(calls, cells=["NA", "2026-11", "-"]) == "1,2026-11,2026-11"
    assert totals(calls, cells=["NA", "EU", "-"]) == "3,NA,-"
    assert result("--where=x=", cells=["NA", "5"]) == ["NA"]


@pytest.mark.parametrize(
    ("call", "cells"), [("count(x)", ["EU", "NA"]), ("last(x)", ["1"] * 200 + ["EU", "NA"])]
)
def test_a_marker_that_may_be_either_names_both_options(call, cells):
    message = refusal("--combine", call, stdin=column(*cells))
    assert "--missing NA" in message
    assert "'x:s'" in message


def test_the_user_says_which_words_are_missing():
    cells = ["EU", "NA", "?", "-999"]
    assert totals("count(x:s)", cells=cells) == "4"
    assert totals("count(x),count(x:s)", "--missing=?,-999", cells=cells) == "2,4"
    assert totals("sum(x)", "--missing=?,-999", cells=["1", "?", "-999"]) == "1"
    assert result("--by=x", "--combine=count", "--missing=NA,?", cells=cells) == ["-999", "EU", ""]
    assert "not a number" in refusal("--combine=sum(x)", "--missing=?", stdin=column("NA"))


@pytest.mark.parametrize(
    ("condition", "cells"),
    [
        *((condition, ["404", "NA"]) for condition in ("x<y", "x=y", "x!=y", "x>many", 'x>"5"')),
        *((f"x={value}", ["404", "500"]) for value in ("404,500", "4xx", "1M", "400-499")),
        *((f"x~{value}", ["/blog/a"]) for value in ("^/blog", "a$", "b.*g", "blog|news", "[ab]")),
        ("x=/blog/*", ["/blog/a"]),
        ("x>2025", ["2026-11-03"]),
        ("x>5", ["7 kg"]),
    ],
)
def test_a_condition_that_was_meant_otherwise_is_an_error(condition, cells):
    assert "in --where" in refusal("--where", condition, stdin=column(*cells))


@pytest.mark.parametrize(
    ("condition", "cells", "kept"),
    [
        ("x=y", ["y", "n"], ["y"]),
        ('x="y"', ["n"], []),
        ("x=4xx", ["4xx", "500"], ["4xx"]),
        ("x~a|b", ["a|b", "a"], ["a|b"]),
        ("x=TBD", ["404"], []),
        ("x=7", ["404"], []),
    ],
)
def test_one_that_matches_or_is_plain_is_not(condition, cells, kept):
    assert result("--where", condition, cells=cells) == kept


def test_among_words_infinity_is_one():
    cells = ["C", "INF", "Infinity", "inf", "zoo"]
    assert result("--by=x", cells=cells[::-1]) == cells
    assert result("--where=x=INF", cells=cells) == ["INF"]
    assert result("--combine=max(x)", cells=cells) == ["zoo"]


@pytest.mark.parametrize("cell", ["2026-07-01 10:00:00 BST", "2019-05-00", "infinity"])
def test_what_is_nearly_a_time_is_not_ordered_apart_from_the_times(cell):
    table = column("2026-01-05 10:00:00 GMT", cell, "2026-12-01 10:00:00 GMT")
    assert "'x:s'" in refusal("--by=x", stdin=table)
    assert "is not a time" in refusal("--where=x=2026-07-01", stdin=table)


def test_a_date_of_zeros_is_missing():
    assert totals("min(x),count(x)", cells=["0000-00-00", "2026-11-03"]) == "2026-11-03,1"


def test_weeks_and_codes_that_look_like_months():
    weeks = ["2026-04", "2026-05", "2026-12", "2026-13"]
    assert result("--where=x>=2026-05", cells=weeks) == weeks[1:]
    assert result("--where=x=2026-12", cells=weeks) == ["2026-12"]
    assert result('--where=x="1234-05"', cells=["1234-05", "1234-05-01"]) == ["1234-05"]


def test_one_early_word_does_not_make_markers_text_in_silence():
    assert "--missing" in refusal("--combine=last(x)", stdin=column("TBD", *"7" * 50, "NA"))


def test_a_number_that_is_missing_is_so_with_zeros_after_it():
    assert totals("mean(x)", "--missing=-999", cells=["-999", "5", "-999.0"]) == "5"
