"""The filter's options as a query about records. One that it cannot honour is refused by name."""

from __future__ import annotations

from collections.abc import Sequence

from streamsort._core import Aggregate, GroupBy, LineEnds, Partitioner, Rank, Recombine
from streamsort.base import plugins
from streamsort.base.errors import UsageError, quoted
from streamsort.cli import gnu
from streamsort.cli.arguments import Arguments
from streamsort.cli.options import CHECKS, OPTIONS, spelling
from streamsort.engine.keying import Keying, Ranking
from streamsort.hadoop import names
from streamsort.hadoop.ordering import Ordering
from streamsort.hadoop.tuning import Tuning
from streamsort.query.query import Method, Query, RecordQuery
from streamsort.records.combiners import COMBINERS
from streamsort.records.dialect import Dialect
from streamsort.records.formats import RecordFormat
from streamsort.records.order import Order, natural_order
from streamsort.system import standard_streams
from streamsort.system.compression import suffix_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from streamsort.base.plugins import CombineFunction

_STREAMING_OPTIONS = ("key-fields", "partitions", "combine", "top", "bottom", "combiner")
_IN_BOTH_ORDERS = ("field-separator", "stable", "reverse")
_RANKS = {"top": Rank.LARGEST, "bottom": Rank.SMALLEST, "limit": Rank.NONE}
_PARTIAL = ("partial", "as-combiner")


def query_about_records(arguments: Arguments, paths: Sequence[str]) -> tuple[Query, int, Tuning]:
    """The query, the number of part files, and what Hadoop's properties say about resources."""
    if "define" not in arguments:
        return *_query(arguments, paths, Ordering()), Tuning()
    from streamsort.hadoop.defines import Defines

    defines = Defines(arguments.all("define"))
    query, parts = _query(arguments, paths, defines.ordering)
    assert isinstance(query.about, RecordQuery)
    defines.refuse_the_rest(query.about.keying.format)
    return query, parts, defines.tuning


def _query(arguments: Arguments, paths: Sequence[str], ordering: Ordering) -> tuple[Query, int]:
    terminator = b"\0" if "zero-terminated" in arguments else b"\n"
    if in_gnu_order := _chooses_gnu_order(arguments, ordering):
        format = RecordFormat("text", b"", 1, terminator, LineEnds.EXACT)
        order = gnu.gnu_order(arguments)
    else:
        format = _streaming_format(arguments, ordering, terminator)
        order = ordering.order(format)
        order = order.by_key_alone() if "stable" in arguments else order
        order = order.reversed() if "reverse" in arguments else order
    separator = gnu.field_separator(arguments) or ordering.separator or b""
    are_lines = "format" in arguments or arguments.only("order") == "gnu" or b'"' in separator
    quotes = arguments.choice("quotes", OPTIONS["quotes"].choices) or ""
    if quotes and are_lines:
        raise UsageError("--quotes is for rows, so it cannot go with --format or --order gnu")
    if quotes or (not are_lines and _are_csv_rows(arguments, paths, separator)):
        format = format.replace(dialect=Dialect(separator[:1] or b",", terminator))
    parts, partitioner = _partitions(arguments, ordering, format)
    combiner = _combiner(arguments, format)
    records = RecordQuery(
        Keying(format, order, partitioner),
        combiner,
        is_partial=bool(arguments.among(_PARTIAL)),
        mapper=arguments.only("mapper"),
        has_header="header" in arguments,
        separator=separator,
        quotes=quotes,
        are_lines=are_lines,
    )
    method = _method(arguments, order, format)
    ranking = _ranking(arguments, format, in_gnu_order, isinstance(combiner, Aggregate))
    return Query(records, method, "unique" in arguments, ranking), parts


def _are_csv_rows(arguments: Arguments, paths: Sequence[str], separator: bytes) -> bool:
    if "header" in arguments and separator in (b",", b";"):
        return True
    # A name says nothing about what a mapper writes.
    return "mapper" not in arguments and any(suffix_of(path) == ".csv" for path in paths)


def _method(arguments: Arguments, order: Order, format: RecordFormat) -> Method:
    if arguments.among(CHECKS):
        return Method.CHECK
    if "as-combiner" not in arguments:
        return Method.MERGE if "merge" in arguments else Method.SORT
    if order.fields != natural_order(format).fields or "reverse" in arguments:
        option = "-r" if "reverse" in arguments else f"-D {names.COMPARATOR}"
        raise UsageError(
            f"--as-combiner keeps the input's order, so {option} would do nothing; "
            "drop it, or use --partial to sort"
        )
    return Method.NEIGHBOURS


def _chooses_gnu_order(arguments: Arguments, ordering: Ordering) -> bool:
    chosen = arguments.choice("order", ("gnu", "streaming"))
    from_gnu = arguments.among(gnu.ORDERING_OPTIONS)
    reason = _reason_for_streaming_order(arguments, ordering)
    if reason is None and (chosen == "gnu" or from_gnu):
        return True
    if chosen == "gnu":
        raise UsageError(f"{reason} needs Streaming order; drop --order gnu")
    for name in from_gnu:
        if name not in _IN_BOTH_ORDERS:
            advice = _in_streaming_terms(name, arguments)
            raise UsageError(
                f"{spelling(name)} is GNU sort's and cannot go with {reason}; {advice}"
            )
    if "random-source" in arguments:
        raise UsageError("--random-source seeds -R, which is not in force")
    return False


def _reason_for_streaming_order(arguments: Arguments, ordering: Ordering) -> str | None:
    """The first option that needs it."""
    if options := arguments.among(_STREAMING_OPTIONS):
        return spelling(options[0])
    for name in ordering.given:
        return f"-D {name}"
    if arguments.last("format", "text") != "text":
        return "--format"
    return "--order streaming" if arguments.only("order") == "streaming" else None


def _in_streaming_terms(name: str, arguments: Arguments) -> str:
    if name == "unique":
        return "for one record a key, use --limit 1 --per K, or --combine count"
    if name not in ("key", "numeric-sort"):
        return f"pipe the result to streamsort {spelling(name)}"
    match arguments.among(_STREAMING_OPTIONS):
        case ["top" | "bottom" as rank]:
            limit = f"--limit {arguments.only(rank)}"
            return f"to keep the first records in this order, write {limit} in place of --{rank}"
    words = [f"-k{key}" for key in arguments.all("key")]
    if "numeric-sort" in arguments:
        words.append("-n")
    keys = " ".join(words)
    ways = [
        "choose the key with --key-fields N",
        "rank by value with --top N",
        f"order the key with -D {names.COMPARATOR}={names.FIELD_COMPARATOR} "
        f"-D {names.COMPARATOR_OPTIONS}={quoted(keys)}",
    ]
    if "key" in arguments:
        separator = quoted(gnu.field_separator(arguments) or b"\t")
        command = f"streamsort -t {separator} {keys} --limit N --per 1"
        ways.insert(0, f"for the first N of each group, pipe the result to {command}")
    return "; or ".join(ways)


def _require_agreement(option: str, typed: object, name: str, defined: object) -> None:
    """An option and a property may stand for the same thing."""
    if typed and defined and typed != defined:
        raise UsageError(f"{spelling(option)} and -D {name} disagree; give only one")


def _streaming_format(arguments: Arguments, ordering: Ordering, end: bytes) -> RecordFormat:
    name = arguments.choice("format", OPTIONS["format"].choices) or "text"
    if name != "text":
        for_text = ("field-separator", "key-fields", "zero-terminated", "header")
        arguments.refuse_together(["format"], for_text, f"{name} records are not lines")
        if cuts := {names.SEPARATOR, names.KEY_FIELDS}.intersection(ordering.given):
            raise UsageError(f"{min(cuts)} is for text, and {name} records are not lines")
        return RecordFormat(name)
    separator, key_fields = gnu.field_separator(arguments), arguments.number("key-fields", 1)
    _require_agreement("field-separator", separator, names.SEPARATOR, ordering.separator)
    _require_agreement("key-fields", key_fields, names.KEY_FIELDS, ordering.key_fields)
    ordering.field_separator = ordering.field_separator or separator
    separator = separator or ordering.separator or b"\t"
    if end in separator:
        raise UsageError(f"the field separator {quoted(separator)} holds the line end")
    line_ends = LineEnds.CRLF if end == b"\n" else LineEnds.EXACT
    return RecordFormat(name, separator, key_fields or ordering.key_fields or 1, end, line_ends)


def _partitions(
    arguments: Arguments, ordering: Ordering, format: RecordFormat
) -> tuple[int, Partitioner | None]:
    if ordering.reducers == 0:
        raise UsageError(f"the filter always sorts, so {names.REDUCERS} must be at least 1")
    typed = arguments.number("partitions", 1)
    _require_agreement("partitions", typed, names.REDUCERS, ordering.reducers)
    count = typed or ordering.reducers or 1
    partitioner = ordering.partitioner(format, count)
    if "output-dir" not in arguments and (count > 1 or "partitions" in arguments):
        raise UsageError("partitions are written as part files; add --output-dir DIR")
    if count > 1 and (unsorted := arguments.among(("merge", "as-combiner"))):
        raise UsageError(f"{spelling(unsorted[0])} does not sort, so it cannot partition")
    return count, partitioner if count > 1 else None


def _combiner(
    arguments: Arguments, format: RecordFormat
) -> Aggregate | CombineFunction | str | None:
    arguments.refuse_together(["combine"], ["combiner"])
    arguments.refuse_together(_PARTIAL, _RANKS, "a part's winners need not win overall")
    name, command = arguments.only("combine"), arguments.only("combiner")
    partial_option = next(map(spelling, arguments.among(_PARTIAL)), None)
    if command is not None:
        return command
    if name is not None:
        is_function = ":" in name
        return (
            _function(name, partial_option)
            if is_function
            else _built_in(name, format, partial_option)
        )
    if partial_option:
        raise UsageError(f"{partial_option} needs --combine")
    return None


def _function(reference: str, partial_option: str | None) -> CombineFunction:
    standard_streams.hide()
    if not callable(function := plugins.load(reference)):
        raise UsageError(f"{quoted(reference)} is not a function")
    if partial_option and not plugins.is_repeatable(function):
        raise UsageError(f"{partial_option} needs {reference} to be @streamsort.repeatable")
    combine: CombineFunction = function
    return combine


def _built_in(name: str, format: RecordFormat, partial_option: str | None) -> Aggregate:
    if name not in COMBINERS:
        choices = ", ".join(COMBINERS)
        raise UsageError(f"--combine takes {choices} or module:function, not {quoted(name)}")
    _require_numbers("--combine", format)
    aggregate = COMBINERS[name]
    if partial_option and aggregate.recombine is Recombine.NEVER:
        raise UsageError(f"{name} cannot go with {partial_option}, since {aggregate.why_not}")
    needs_strings = partial_option and aggregate.recombine is Recombine.PARTIAL_FORM
    if needs_strings and format.binary and not format.binary.has_strings:
        raise UsageError(f"{format.name} cannot hold a partial {name}, which is a string")
    return aggregate


def _require_numbers(option: str, format: RecordFormat) -> None:
    if format.binary and not format.binary.has_numbers:
        raise UsageError(f"{option} works on numbers, and {format.name} has none; use typedbytes")


def _ranking(
    arguments: Arguments, format: RecordFormat, in_gnu_order: bool, has_totals: bool
) -> Ranking | None:
    arguments.refuse_together(_RANKS, _RANKS)
    per = arguments.number("per", 0)
    if not (options := arguments.among(_RANKS)):
        if per is not None:
            raise UsageError("--per needs --top, --bottom or --limit")
        return None
    limit, rank = arguments.number(options[0], 0) or 0, _RANKS[options[0]]
    if rank is not Rank.NONE:
        _require_numbers(spelling(options[0]), format)
    if not per:
        return Ranking(limit, rank, GroupBy.NOTHING)
    if in_gnu_order:
        if per > len(arguments.all("key")):
            raise UsageError(f"--per {per} needs at least that many -k keys")
        return Ranking(limit, rank, GroupBy.ORDER_FIELDS, per)
    if not (format.binary and format.binary.has_fields):  # where each key has its own number
        _require_fields(per, format, has_totals)
    return Ranking(limit, rank, GroupBy.KEY_FIELDS, per)


def _require_fields(per: int, format: RecordFormat, has_totals: bool) -> None:
    advice = f"add --key-fields {per + 1}" if format.is_text else "drop --per"
    if per > format.key_fields:
        raise UsageError(f"--per {per} is more fields than the key has; {advice}")
    if per == format.key_fields and has_totals:
        raise UsageError(
            f"--per {per} is the whole key, which leaves one total in each group and nothing to "
            f"rank; use --per {per - 1}, or {advice}"
        )
