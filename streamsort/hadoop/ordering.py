"""The order and the partitions that Hadoop's properties ask for.

Where Hadoop would ignore what was plainly meant, this refuses: a local run must not promise an
order that the cluster will not give.
"""

from __future__ import annotations

import os

from streamsort._core import Collation, Hash, Partitioner
from streamsort.base.errors import UsageError, quoted
from streamsort.hadoop.properties import Properties
from streamsort.records.formats import RecordFormat
from streamsort.records.order import KeyField, Order, Position, natural_order

SEPARATOR = "stream.map.output.field.separator"
KEY_FIELDS = "stream.num.map.output.key.fields"
KEY_FIELD_SEPARATOR = "mapreduce.map.output.key.field.separator"
COMPARATOR = "mapreduce.job.output.key.comparator.class"
COMPARATOR_OPTIONS = "mapreduce.partition.keycomparator.options"
GROUP_COMPARATOR = "mapreduce.job.output.group.comparator.class"
PARTITIONER = "mapred.partitioner.class"
NEW_API_PARTITIONER = "mapreduce.job.partitioner.class"
PARTITIONER_OPTIONS = "mapreduce.partition.keypartitioner.options"
PARTITION_FIELDS = "num.key.fields.for.partition"
REDUCERS = "mapreduce.job.reduces"

# The properties that concern keys, order or partitions.
NAMES = (
    SEPARATOR,
    KEY_FIELDS,
    KEY_FIELD_SEPARATOR,
    COMPARATOR,
    COMPARATOR_OPTIONS,
    GROUP_COMPARATOR,
    PARTITIONER,
    NEW_API_PARTITIONER,
    PARTITIONER_OPTIONS,
    PARTITION_FIELDS,
    REDUCERS,
)
MAX_PARTITIONS = 100_000

_OLD_API, _NEW_API = "org.apache.hadoop.mapred.lib.", "org.apache.hadoop.mapreduce.lib.partition."
FIELD_COMPARATOR = _OLD_API + "KeyFieldBasedComparator"
FIELD_PARTITIONER = _OLD_API + "KeyFieldBasedPartitioner"
_FIELD_COMPARATORS = (FIELD_COMPARATOR, _NEW_API + "KeyFieldBasedComparator")
_TEXT_COMPARATOR = "org.apache.hadoop.io.Text$Comparator"
_HASH_PARTITIONER = _OLD_API + "HashPartitioner"
_KEY_END = r"([0-9]+)(?:\.([0-9]+))?([nr]*)"


def separator(properties: Properties, name: str) -> bytes:
    return os.fsencode(properties.get(name, "\t"))


def key_fields(properties: Properties, name: str = KEY_FIELDS) -> int:
    return max(1, properties.integer(name, 1, -(2**31), 2**31 - 1))


def order_from(properties: Properties, format: RecordFormat) -> Order:
    """The order of keys in `format`, which is how the mappers write them."""
    properties.java_class(GROUP_COMPARATOR, ())
    comparator = properties.java_class(COMPARATOR, (*_FIELD_COMPARATORS, _TEXT_COMPARATOR))
    options = properties.get(COMPARATOR_OPTIONS, "")
    if comparator not in _FIELD_COMPARATORS:
        if options.strip():
            raise UsageError(
                f"Hadoop ignores {COMPARATOR_OPTIONS} without its comparator; "
                f"add -D {COMPARATOR}={FIELD_COMPARATOR}"
            )
        return natural_order(format)
    _require_text(comparator, format)
    fields = _parse_options(COMPARATOR_OPTIONS, options)
    between = separator(properties, KEY_FIELD_SEPARATOR)
    furthest = max((field.start.field for field in fields), default=0)
    if between == format.separator and furthest > format.key_fields:
        raise UsageError(
            f"the comparator sorts on field {furthest}, but it sees only the key, which ends "
            f"with field {format.key_fields}; add -D {KEY_FIELDS}={furthest}"
        )
    return natural_order(format)._replace(fields=fields, separator=between, missing_first=True)


def partitioner_from(properties: Properties, format: RecordFormat, count: int) -> Partitioner:
    if count > MAX_PARTITIONS:
        raise UsageError(f"{count} partitions are past the limit of {MAX_PARTITIONS}")
    if NEW_API_PARTITIONER in properties:
        raise UsageError(
            f"Hadoop Streaming does not take {NEW_API_PARTITIONER}; set {PARTITIONER} instead"
        )
    name = properties.java_class(PARTITIONER, (FIELD_PARTITIONER, _HASH_PARTITIONER))
    leading = properties.integer(PARTITION_FIELDS, 0)
    options = f"-k1,{leading}" if leading else properties.get(PARTITIONER_OPTIONS, "")
    if name != FIELD_PARTITIONER:
        if options.strip():
            raise UsageError(
                f"Hadoop ignores {PARTITION_FIELDS if leading else PARTITIONER_OPTIONS} without "
                f"its partitioner; add -D {PARTITIONER}={FIELD_PARTITIONER}"
            )
        hashes = {"intwritable": Hash.INT32, "msgpack": Hash.MSGPACK}
        return Partitioner(count, hashes.get(format.name, Hash.BYTES))
    _require_text(name, format)
    fields = _parse_options(PARTITIONER_OPTIONS, options)
    order = Order(fields, separator(properties, KEY_FIELD_SEPARATOR))
    return Partitioner(count, Hash.FIELDS if fields else Hash.STRING, order.native(format))


def _require_text(java_class: str, format: RecordFormat) -> None:
    if not format.is_text:
        raise UsageError(f"{java_class} needs text keys, and these are {format.name}")


def _parse_options(name: str, options: str) -> tuple[KeyField, ...]:
    words = iter(options.split())
    global_flags, specs = "", []
    for word in words:
        if word in ("-n", "-r", "-nr"):
            global_flags += word
        elif word.startswith("-k") and (spec := word[2:] or next(words, "")):
            specs.append(spec)
        else:
            raise UsageError(f"Hadoop would ignore {quoted(word)} in {name}; {_instead(word)}")
    if global_flags and not specs:
        specs = ["1"]
    return tuple(_parse_key(name, spec, global_flags) for spec in specs)


def _instead(word: str) -> str:
    if word == "-rn":
        return "write -nr"
    if word.startswith("-t"):
        return f"write -D {KEY_FIELD_SEPARATOR}={word[2:] or 'SEPARATOR'}"
    return "it knows only -n, -r, -nr and keys like -k2,2nr"


def _parse_key(name: str, spec: str, global_flags: str) -> KeyField:
    import re

    match = re.fullmatch(f"{_KEY_END}(?:,{_KEY_END})?", spec)
    if not match or int(match[1]) == 0 or int(match[2] or 1) == 0:
        raise UsageError(
            f"invalid key {quoted('-k' + spec)} in {name}; Hadoop takes -kF[.C][nr][,F[.C][nr]], "
            "counting from 1"
        )
    flags = match[3] + (match[6] or "") or global_flags
    return KeyField(
        Position(int(match[1]), int(match[2] or 0)),
        Position(int(match[4] or 0), int(match[5] or 0)),
        Collation.HADOOP_NUMERIC if "n" in flags else Collation.BYTES,
        reverse="r" in flags,
    )
