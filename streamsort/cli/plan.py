"""What the filter's options say about the output's bytes."""

from __future__ import annotations

import os

from streamsort._core import GroupBy, Grouping, LineEnds, Operation, Partitioner, Rank
from streamsort.base import plugins
from streamsort.base.errors import UsageError, quoted
from streamsort.base.hints import TYPE_CHECKING
from streamsort.cli import gnu
from streamsort.cli.options import Arguments, spelling
from streamsort.hadoop import ordering
from streamsort.hadoop.properties import Properties
from streamsort.pipeline.shuffle import OPERATIONS, Plan, Ranking
from streamsort.records.formats import FORMAT_NAMES, RecordFormat
from streamsort.records.order import Order

if TYPE_CHECKING:
    from streamsort.pipeline.combiners import UserCombiner

_STREAMING_OPTIONS = ("key-fields", "partitions", "combine", "top", "bottom", "combiner")
_IN_BOTH_ORDERS = ("field-separator", "stable", "reverse")
_RANKS = {"top": Rank.LARGEST, "bottom": Rank.SMALLEST, "limit": Rank.NONE}
_PARTIAL = ("partial", "as-combiner")


def plan_from(arguments: Arguments, properties: Properties) -> tuple[Plan, int]:
    """The plan, and the number of part files."""
    terminator = b"\0" if "zero-terminated" in arguments else b"\n"
    if in_gnu_order := _chooses_gnu_order(arguments, properties):
        format = RecordFormat("text", b"", 1, terminator, LineEnds.EXACT)
        order = gnu.gnu_order(arguments)
    else:
        format = _streaming_format(arguments, properties, terminator)
        order = ordering.order_from(properties, format)
        order = order.by_key_alone() if "stable" in arguments else order
        order = order.reversed() if "reverse" in arguments else order
    parts, partitioner = _partitions(arguments, properties, format)
    plan = Plan(
        format,
        order,
        partitioner,
        unique="unique" in arguments,
        combiner=_combiner(arguments, format),
        partial=bool(arguments.among(_PARTIAL)),
        ranking=_ranking(arguments, format, order if in_gnu_order else None),
    )
    return plan, parts


def _chooses_gnu_order(arguments: Arguments, properties: Properties) -> bool:
    chosen = arguments.choice("order", ("gnu", "streaming"))
    from_gnu = arguments.among(gnu.ORDERING_OPTIONS)
    streaming = [spelling(name) for name in arguments.among(_STREAMING_OPTIONS)]
    streaming += [f"-D {name}" for name in ordering.NAMES if name in properties]
    streaming += ["--format"] * (arguments.last("format", "text") != "text")
    streaming += ["--order streaming"] * (chosen == "streaming")
    if not streaming:
        return chosen == "gnu" or bool(from_gnu)
    if chosen == "gnu":
        raise UsageError(f"{streaming[0]} needs Streaming order; drop --order gnu")
    if foreign := [name for name in from_gnu if name not in _IN_BOTH_ORDERS]:
        raise UsageError(
            f"{spelling(foreign[0])} is GNU sort's and cannot go with {streaming[0]}; "
            + _in_streaming_terms(foreign[0], arguments)
        )
    return False


def _in_streaming_terms(name: str, arguments: Arguments) -> str:
    if name == "unique":
        return "for one record a key, use --limit 1 --per K, or --combine count"
    if name not in ("key", "numeric-sort"):
        return f"pipe the result to streamsort {spelling(name)}"
    words = [f"-k{key}" for key in arguments.all("key")] + ["-n"] * ("numeric-sort" in arguments)
    return (
        "choose the key with --key-fields N, rank by value with --top N, or order the key with "
        f"-D {ordering.COMPARATOR}={ordering.FIELD_COMPARATOR} "
        f"-D {ordering.COMPARATOR_OPTIONS}={quoted(' '.join(words))}"
    )


def _adopt(properties: Properties, name: str, option: str, value: object) -> None:
    """Let an option stand for a property."""
    if value is not None and properties.setdefault(name, str(value)).strip(" ") != str(value).strip(
        " "
    ):
        raise UsageError(f"{spelling(option)} and -D {name} disagree; give only one")


def _streaming_format(arguments: Arguments, properties: Properties, end: bytes) -> RecordFormat:
    name = arguments.choice("format", FORMAT_NAMES) or "text"
    if name != "text":
        for_text = ("field-separator", "key-fields", "zero-terminated", "header")
        arguments.refuse_together(["format"], for_text, f"{name} records are not lines")
        if cuts := {ordering.SEPARATOR, ordering.KEY_FIELDS}.intersection(properties):
            raise UsageError(f"{min(cuts)} is for text, and {name} records are not lines")
        return RecordFormat(name)
    if separator := gnu.field_separator(arguments):
        _adopt(properties, ordering.SEPARATOR, "field-separator", os.fsdecode(separator))
        properties.setdefault(ordering.KEY_FIELD_SEPARATOR, os.fsdecode(separator))
    _adopt(properties, ordering.KEY_FIELDS, "key-fields", arguments.number("key-fields", 1))
    separator = ordering.separator(properties, ordering.SEPARATOR)
    if end in separator:
        raise UsageError(f"the field separator {quoted(separator)} holds the line end")
    line_ends = LineEnds.CRLF if end == b"\n" else LineEnds.EXACT
    return RecordFormat(name, separator, ordering.key_fields(properties), end, line_ends)


def _partitions(
    arguments: Arguments, properties: Properties, format: RecordFormat
) -> tuple[int, Partitioner | None]:
    _adopt(properties, ordering.REDUCERS, "partitions", arguments.number("partitions", 1))
    count = properties.integer(ordering.REDUCERS, 1, least=1)
    partitioner = ordering.partitioner_from(properties, format, count)
    if "output-dir" not in arguments and (count > 1 or "partitions" in arguments):
        raise UsageError("partitions are written as part files; add --output-dir DIR")
    if count > 1 and (unsorted := arguments.among(("merge", "as-combiner"))):
        raise UsageError(f"{spelling(unsorted[0])} does not sort, so it cannot partition")
    return count, partitioner if count > 1 else None


def _combiner(arguments: Arguments, format: RecordFormat) -> Operation | UserCombiner | None:
    arguments.refuse_together(["combine"], ["combiner"])
    arguments.refuse_together(_PARTIAL, _RANKS, "a part's winners need not win overall")
    name, command = arguments.only("combine"), arguments.only("combiner")
    partial = arguments.among(_PARTIAL)
    if command is not None:
        from streamsort.pipeline.combiners import CommandCombiner

        return CommandCombiner(command, format)
    if name is None:
        if partial:
            raise UsageError(f"{spelling(partial[0])} needs --combine")
        return None
    if ":" in name:
        from streamsort.pipeline.combiners import FunctionCombiner

        if not callable(function := plugins.load(name)):
            raise UsageError(f"{quoted(name)} is not a function")
        if partial and not plugins.is_repeatable(function):
            raise UsageError(f"{spelling(partial[0])} needs {name} to be @streamsort.repeatable")
        return FunctionCombiner(function, format)
    if name not in OPERATIONS:
        choices = ", ".join(OPERATIONS)
        raise UsageError(f"--combine takes {choices} or module:function, not {quoted(name)}")
    _require_numbers("--combine", format)
    if partial and name == "count":
        raise UsageError(
            f"count cannot go with {spelling(partial[0])}, since a second run would count the "
            "counts; emit 1 as the value and use --combine sum"
        )
    if partial and name == "mean" and format.name == "intwritable":
        raise UsageError("intwritable cannot hold a partial mean, which is a sum and a count")
    return OPERATIONS[name]


def _require_numbers(option: str, format: RecordFormat) -> None:
    if format.name == "rawbytes":
        raise UsageError(f"{option} works on numbers, and rawbytes has none; use typedbytes")


def _ranking(arguments: Arguments, format: RecordFormat, gnu_order: Order | None) -> Ranking | None:
    arguments.refuse_together(_RANKS, _RANKS)
    per = arguments.number("per", 0)
    if not (names := arguments.among(_RANKS)):
        if per is not None:
            raise UsageError("--per needs --top, --bottom or --limit")
        return None
    ranking = Ranking(arguments.number(names[0], 0) or 0, _RANKS[names[0]])
    if ranking.rank is not Rank.NONE:
        _require_numbers(spelling(names[0]), format)
    if not per:
        return ranking
    if gnu_order:
        if per > len(arguments.all("key")):
            raise UsageError(f"--per {per} needs at least that many -k keys")
        return ranking._replace(grouping=Grouping(GroupBy.ORDER_FIELDS, per))
    if per > format.key_fields and format.name != "msgpack":
        raise UsageError(
            f"--per {per} is more fields than the key has"
            + f"; add --key-fields {per + 1}" * format.is_text
        )
    return ranking._replace(grouping=Grouping(GroupBy.KEY_FIELDS, per))
