"""The filter's options as a question about a table. One that does not fit is refused by name."""

from __future__ import annotations

import re

from streamsort._core import MOST_AGGREGATES, TIME_DIRECTIVES, DecimalMark, GroupBy, Rank
from streamsort.base.errors import UsageError, quoted
from streamsort.cli.arguments import Arguments
from streamsort.cli.checking import CHECKS
from streamsort.cli.gnu import field_separator
from streamsort.cli.options import KEY_TYPES, OPTIONS, spelling
from streamsort.cli.plan import RANKS
from streamsort.pipeline.plan import Method, Ranking
from streamsort.records.formats import TABLE_FORMATS
from streamsort.tables.question import Question
from streamsort.tables.recognition import Hints
from streamsort.tables.syntax import parse_calls, parse_columns, parse_condition

_ON_RECORDS = "to have it, sort key/value records, with no --by or --where"
_WITH_LETTERS = "after a column of --by, :n sorts numbers, :f ignores case and :V sorts versions"
# What to type instead of each option that a table does not take.
_INSTEAD = {
    "key": "name the columns with --by, as in --by 'class,fare:r' or --by 2,3",
    "key-fields": "name the key's columns with --by, as in --by 1,2",
    "order": "drop it, since --by gives the order",
    "define": "drop it, and give the order with --by and the memory with -S",
    "zero-terminated": "turn the NULs into line ends with tr '\\0' '\\n'",
    "mapper": "pipe the command's output into streamsort",
    "combiner": "use --combine with a list like 'count,sum(x)', or --reducer",
    "partitions": f"write one file with -o, or {_ON_RECORDS}",
    "output-dir": f"write one file with -o, or {_ON_RECORDS}",
    "partial": "name all the files at once, or keep sum(x) and count(x) and add those up later",
    "as-combiner": f"drop it, or {_ON_RECORDS}",
    **dict.fromkeys((key_type.option for key_type in KEY_TYPES), _WITH_LETTERS),
    **dict.fromkeys(("sort", "random-source", "ignore-case", "dictionary-order"), _WITH_LETTERS),
    **dict.fromkeys(("ignore-leading-blanks", "ignore-nonprinting"), _WITH_LETTERS),
    "random-sort": "to shuffle CSV rows, write --header -t, -R with no --by",
}
_NEED_KEYS = ("reverse", "unique", "merge", *CHECKS)
_DECIMAL_MARKS = {None: DecimalMark.UNSTATED, ".": DecimalMark.POINT, ",": DecimalMark.COMMA}


def question_from(arguments: Arguments) -> Question:
    _refuse_misfits(arguments)
    keys = [column for text in arguments.all("by") for column in parse_columns(text)]
    if "reverse" in arguments:
        keys = [key.replace(reverse=not key.reverse) for key in keys]
    calls = [call for text in arguments.all("combine") for call in parse_calls(text)]
    if len(calls) > MOST_AGGREGATES:
        raise UsageError(f"--combine takes at most {MOST_AGGREGATES} aggregates")
    return Question(
        tuple(keys),
        tuple(map(parse_condition, arguments.all("where"))),
        tuple(calls),
        _decimal_mark(arguments),
        _time_format(arguments),
        _missing(arguments),
    )


def hints_from(arguments: Arguments) -> Hints:
    separator = field_separator(arguments)
    if separator is not None and (len(separator) > 1 or separator in b'"\r\n'):
        raise UsageError(
            f"a table's separator is one byte, and no quote or line end, so not "
            f"{quoted(separator)}; turn it into a tab with sed"
        )
    format = arguments.choice("format", OPTIONS["format"].choices)
    if format is not None and format not in TABLE_FORMATS:
        raise UsageError(f"a table's --format is {', '.join(TABLE_FORMATS)}, not {quoted(format)}")
    skip, has_decimal_commas = arguments.number("skip", 0), arguments.only("decimal-mark") == ","
    arguments.refuse_together(["header"], ["no-header"])
    has_header = "header" in arguments if arguments.among(("header", "no-header")) else None
    quotes = arguments.choice("quotes", OPTIONS["quotes"].choices) or ""
    return Hints(format, separator, quotes, has_header, skip, has_decimal_commas)


def method_from(arguments: Arguments) -> Method:
    if "merge" in arguments:
        return Method.MERGE
    return Method.SORT if arguments.among(("by", "combine", "limit")) else Method.NEIGHBOURS


def ranking_from(arguments: Arguments, question: Question) -> Ranking | None:
    arguments.refuse_together(RANKS, RANKS)
    per, keys = arguments.number("per", 0), len(question.keys)
    if not (options := arguments.among(RANKS)):
        if per is not None:
            raise UsageError("--per needs --top, --bottom or --limit")
        return None
    limit, rank = arguments.number(options[0], 0) or 0, RANKS[options[0]]
    if rank is not Rank.NONE and not question.calls:
        column = "COLUMN:r" if rank is Rank.LARGEST else "COLUMN"
        raise UsageError(
            f"{spelling(options[0])} ranks a table by its first aggregate, so it needs --combine; "
            f"for rows, write --by {column} --limit {limit}"
        )
    if per and per > keys:
        raise UsageError(f"--per {per} needs at least that many columns in --by")
    if per and per == keys and question.calls:
        raise UsageError(
            f"--per {per} is all of --by, which leaves one result in each group and nothing to "
            f"rank; add a column to --by, or use --per {per - 1}"
        )
    return Ranking(limit, rank, GroupBy.ORDER_FIELDS, per or 0)


def _refuse_misfits(arguments: Arguments) -> None:
    for name in arguments.among(_INSTEAD):
        raise UsageError(f"{spelling(name)} is not for tables; {_INSTEAD[name]}")
    if not arguments.among(("by", "where", "combine")):
        raise UsageError(
            "say what to do with the table: sort it with --by COLUMN, keep rows with --where, or "
            "sum it up with --combine"
        )
    if "by" not in arguments:
        for name in arguments.among(_NEED_KEYS):
            raise UsageError(f"{spelling(name)} needs the table's keys; name them with --by")
    arguments.refuse_together(["unique"], ["combine"], "each key has one result already")


def _decimal_mark(arguments: Arguments) -> DecimalMark:
    mark = arguments.only("decimal-mark")
    if mark not in _DECIMAL_MARKS:
        raise UsageError(f"--decimal-mark takes a comma or a point, not {quoted(mark or '')}")
    return _DECIMAL_MARKS[mark]


def _missing(arguments: Arguments) -> tuple[str, ...] | None:
    words = (word.strip() for text in arguments.all("missing") for word in text.split(","))
    return tuple(words) if "missing" in arguments else None


def _time_format(arguments: Arguments) -> str:
    pattern = arguments.only("time-format")
    if pattern is None:
        return ""
    letters = re.findall("%(.?)", pattern, re.DOTALL)
    if not letters or not all(letter and letter in TIME_DIRECTIVES for letter in letters):
        raise UsageError(
            f"--time-format takes a pattern like '%d/%m/%Y %H:%M', not {quoted(pattern)}; "
            f"after % come only the letters {TIME_DIRECTIVES}"
        )
    return pattern
