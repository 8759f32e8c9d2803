"""Where keys end, how they sort, and which reducer gets each, as Hadoop's properties say.

Where Hadoop ignores what was plainly meant, so does this, and notes it: a local run must not
promise an order that the cluster will not give.
"""

from __future__ import annotations

from streamsort._core import Hash, Partitioner
from streamsort.base.errors import UsageError, quoted
from streamsort.hadoop import names
from streamsort.records.formats import RecordFormat
from streamsort.records.order import COLLATIONS, KeyField, Order, Position, natural_order

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from streamsort.hadoop.properties import Properties

PROPERTIES = (
    names.SEPARATOR,
    names.KEY_FIELDS,
    names.KEY_FIELD_SEPARATOR,
    names.COMPARATOR,
    names.COMPARATOR_OPTIONS,
    names.PARTITIONER,
    names.PARTITIONER_OPTIONS,
    names.PARTITION_FIELDS,
    names.REDUCERS,
)
MAX_PARTITIONS = 100_000

_FIELD_COMPARATORS = (
    names.FIELD_COMPARATOR,
    "org.apache.hadoop.mapreduce.lib.partition.KeyFieldBasedComparator",
)
_COMPARATORS = (*_FIELD_COMPARATORS, "org.apache.hadoop.io.Text$Comparator")
_PARTITIONERS = (names.FIELD_PARTITIONER, names.HASH_PARTITIONER)
_KEY_SPEC = r"""(?x)
    (?P<start_field>[0-9]+) (?:\.(?P<start_byte>[0-9]+))? (?P<start_flags>[nr]*)
    (?:, (?P<end_field>[0-9]+) (?:\.(?P<end_byte>[0-9]+))? (?P<end_flags>[nr]*) )?
"""


def refuse(reason: str) -> None:
    raise UsageError(reason)


class Ordering:
    """Whatever no property sets is None, so that one of the filter's options can set it."""

    given: tuple[str, ...] = ()  # the properties that were set
    separator: bytes | None = None  # ends a field of a record
    key_fields: int | None = None
    field_separator: bytes | None = None  # ends a field of a key, for the two below
    sort_fields: tuple[KeyField, ...] | None = None  # those of KeyFieldBasedComparator
    partition_fields: tuple[KeyField, ...] | None = None  # those of KeyFieldBasedPartitioner
    reducers: int | None = None

    @classmethod
    def read(cls, properties: Properties) -> Ordering:
        ordering = cls()
        ordering.given = tuple(name for name in PROPERTIES if name in properties)
        ordering.separator = properties.separator(names.SEPARATOR)
        ordering.key_fields = read_key_fields(properties, names.KEY_FIELDS)
        ordering.field_separator = properties.separator(names.KEY_FIELD_SEPARATOR)
        ordering.sort_fields = _read_sort_fields(properties)
        ordering.partition_fields = _read_partition_fields(properties)
        ordering.reducers = properties.integer(names.REDUCERS)
        return ordering

    @property
    def leading_partition_fields(self) -> int | None:
        """How many of a key's first fields choose its partition, if that is how it is chosen."""
        match self.partition_fields:
            case [field] if field.start == Position(1) and not field.end.byte:
                return field.end.field or None
        return None

    def order(self, format: RecordFormat, note_ignored: Callable[[str], None] = refuse) -> Order:
        """The order of keys in `format`, which is how the mappers write them."""
        if self.sort_fields is None:
            return natural_order(format)
        _require_text(names.FIELD_COMPARATOR, format)
        separator = self.field_separator or b"\t"
        furthest = max((field.start.field for field in self.sort_fields), default=0)
        if separator == format.separator and furthest > format.key_fields:
            note_ignored(
                f"the comparator sorts on field {furthest}, but it sees only the key, which ends "
                f"with field {format.key_fields}; add -D {names.KEY_FIELDS}={furthest}"
            )
        return natural_order(format).replace(
            fields=self.sort_fields, separator=separator, missing_first=True
        )

    def partitioner(self, format: RecordFormat, count: int) -> Partitioner:
        if count > MAX_PARTITIONS:
            raise UsageError(f"{count} partitions are past the limit of {MAX_PARTITIONS}")
        if self.partition_fields is None:
            return Partitioner(count, format.binary.hash if format.binary else Hash.BYTES)
        _require_text(names.FIELD_PARTITIONER, format)
        fields = Order(self.partition_fields, self.field_separator or b"\t").native(format)
        # Given no fields, Hadoop hashes the whole key as a Java string.
        return Partitioner(count, Hash.FIELDS if self.partition_fields else Hash.STRING, fields)


def read_key_fields(properties: Properties, name: str) -> int | None:
    """Hadoop takes any count below 1 for 1."""
    count = properties.integer(name, least=-(2**31), most=2**31 - 1)
    return None if count is None else max(1, count)


def _read_sort_fields(properties: Properties) -> tuple[KeyField, ...] | None:
    options = properties.get(names.COMPARATOR_OPTIONS, "")
    if properties.java_class(names.COMPARATOR, _COMPARATORS) in _FIELD_COMPARATORS:
        return _parse_options(names.COMPARATOR_OPTIONS, options, properties.ignored)
    if options.strip():
        properties.ignored.append(
            f"Hadoop ignores {names.COMPARATOR_OPTIONS} without its comparator; "
            f"add -D {names.COMPARATOR}={names.FIELD_COMPARATOR}"
        )
    return None


def _read_partition_fields(properties: Properties) -> tuple[KeyField, ...] | None:
    if leading := properties.integer(names.PARTITION_FIELDS):
        name, options = names.PARTITION_FIELDS, f"-k1,{leading}"
    else:
        name, options = names.PARTITIONER_OPTIONS, properties.get(names.PARTITIONER_OPTIONS, "")
    if properties.java_class(names.PARTITIONER, _PARTITIONERS) == names.FIELD_PARTITIONER:
        return _parse_options(name, options, properties.ignored)
    if options.strip():
        properties.ignored.append(
            f"Hadoop ignores {name} without its partitioner; "
            f"add -D {names.PARTITIONER}={names.FIELD_PARTITIONER}"
        )
    return None


def _require_text(java_class: str, format: RecordFormat) -> None:
    if not format.is_text:
        raise UsageError(
            f"{java_class} needs text keys, and these are {format.name}; drop it, or write text"
        )


def _parse_options(name: str, options: str, ignored: list[str]) -> tuple[KeyField, ...]:
    """Options like `-r -k1,1 -k2,2n`. A flag that stands alone goes to each key that has none."""
    words = iter(options.split())
    shared_flags = ""
    specs = []
    for word in words:
        if word in ("-n", "-r", "-nr"):
            shared_flags += word.removeprefix("-")
        elif word.startswith("-k") and (spec := word.removeprefix("-k") or next(words, "")):
            specs.append(spec)
        else:
            ignored.append(f"Hadoop ignores {quoted(word)} in {name}; {_advice_for(word)}")
    if options.strip() and not specs:
        specs = ["1"]  # from the first field to the end of the key
    return tuple(_parse_key(name, spec, shared_flags) for spec in specs)


def _advice_for(word: str) -> str:
    if word == "-rn":
        return "write -nr"
    if word.startswith("-t"):
        return f"write -D {names.KEY_FIELD_SEPARATOR}={word.removeprefix('-t') or 'SEPARATOR'}"
    return "it knows only -n, -r, -nr and keys like -k2,2nr"


def _parse_key(name: str, spec: str, shared_flags: str) -> KeyField:
    import re

    key = re.fullmatch(_KEY_SPEC, spec)
    if not key or int(key["start_field"]) == 0 or int(key["start_byte"] or 1) == 0:
        raise UsageError(
            f"invalid key {quoted('-k' + spec)} in {name}; Hadoop takes -kF[.C][nr][,F[.C][nr]], "
            "counting from 1"
        )
    own_flags = key["start_flags"] + (key["end_flags"] or "")
    flags = own_flags or shared_flags
    return KeyField(
        Position(int(key["start_field"]), int(key["start_byte"] or 0)),
        Position(int(key["end_field"] or 0), int(key["end_byte"] or 0)),
        COLLATIONS["hadoop-numeric" if "n" in flags else "bytes"],
        reverse="r" in flags,
    )
