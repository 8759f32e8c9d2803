"""The C++ core, whose headers say what each call does. scripts/stub writes this file."""

import enum
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Final, Self

import _typeshed

class Cause(enum.Enum):
    MALFORMED = 0

    BAD_QUOTING = 1

    NO_VALUE = 2

    NOT_A_NUMBER = 3

    NOT_A_TIME = 4

    RESULT = 5

class BadRecord(Exception):
    args: tuple[str, Cause, bytes, int]  # message, cause, the text at fault, offset in the chunk

def keep_more_freed_memory(size: int) -> None: ...
def keep_memory_of_long_records() -> None: ...
def checksum(bytes: _typeshed.ReadableBuffer, seed: int = 0) -> int: ...

class Bytes:
    def __init__(self, size: int) -> None: ...
    def __len__(self) -> int: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...

class Block:
    def __init__(self, stored: Bytes) -> None: ...
    def __len__(self) -> int: ...
    @property
    def records(self) -> int: ...
    @property
    def weight(self) -> int: ...
    def render(self) -> Bytes: ...
    def front_coded(self) -> Bytes | None: ...
    def frame_at(self, offset: int) -> Block: ...
    def partitions(self) -> list[tuple[int, Block]]: ...
    def groups(self) -> list[bytes]: ...
    def pairs(self, format: Format) -> list[tuple[bytes, bytes, bytes]]: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...

class Collation:
    @property
    def name(self) -> str: ...
    def __repr__(self) -> str: ...
    @property
    def letter(self) -> str: ...
    @property
    def option(self) -> str: ...
    @property
    def help(self) -> str: ...
    @property
    def exclusive(self) -> bool: ...
    @property
    def seeded(self) -> bool: ...

COLLATIONS: tuple[Collation, ...]

class Keep(enum.Enum):
    ALL = 0

    DICTIONARY = 1

    PRINTABLE = 2

class LastResort(enum.Enum):
    NONE = 0

    KEY = 1

    KEY_THEN_LINE = 2

class Position:
    def __init__(self, field: int = 0, byte: int = 0, skip_blanks: bool = False) -> None: ...

class KeyField:
    def __init__(
        self,
        start: Position,
        end: Position,
        collation: Collation,
        reverse: bool,
        fold_case: bool,
        keep: Keep,
    ) -> None: ...

class Order:
    def __init__(
        self,
        fields: Sequence[KeyField],
        separator: _typeshed.ReadableBuffer,
        missing_first: bool,
        last_resort: LastResort,
        reverse_last_resort: bool,
        random_seed: int,
        tab_fields: int,
    ) -> None: ...

class Hash:
    BYTES: Final[Hash] = ...

    FIELDS: Final[Hash] = ...

    STRING: Final[Hash] = ...

    LAST: Final[Hash] = ...

class Partitioner:
    def __init__(self, count: int, hash: Hash, fields: Order = ...) -> None: ...
    def partition(self, key: _typeshed.ReadableBuffer) -> int: ...

MAX_RECORD: int = 1073741824

class Format:
    def measure(self, chunk: _typeshed.ReadableBuffer) -> tuple[int, int, int]: ...
    def convert(self, chunk: _typeshed.ReadableBuffer, to: Format) -> Bytes: ...
    def size_of_first(self, chunk: _typeshed.ReadableBuffer) -> int: ...
    def split(self, chunk: _typeshed.ReadableBuffer) -> tuple[list[bytes], list[bytes]]: ...
    def join(
        self, pairs: Iterable[tuple[_typeshed.ReadableBuffer, _typeshed.ReadableBuffer]]
    ) -> Bytes: ...

class LineEnds(enum.Enum):
    EXACT = 0

    CRLF = 1

    ANY = 2

def text_format(
    terminator: _typeshed.ReadableBuffer,
    ends: LineEnds,
    separator: _typeshed.ReadableBuffer,
    key_fields: int,
) -> Format: ...
def csv_format(
    delimiters: _typeshed.ReadableBuffer,
    terminator: _typeshed.ReadableBuffer,
    separator: _typeshed.ReadableBuffer,
    key_fields: int,
) -> Format: ...

class BinaryFormat:
    @property
    def name(self) -> str: ...
    def __repr__(self) -> str: ...
    @property
    def summary(self) -> str: ...
    @property
    def format(self) -> Format: ...
    @property
    def collation(self) -> Collation | None: ...
    @property
    def hash(self) -> Hash: ...
    @property
    def takes_any_bytes(self) -> bool: ...
    @property
    def has_numbers(self) -> bool: ...
    @property
    def has_strings(self) -> bool: ...
    @property
    def has_fields(self) -> bool: ...

BINARY_FORMATS: tuple[BinaryFormat, ...]

class Recombine(enum.Enum):
    AS_IS = 0

    PARTIAL_FORM = 1

    NEVER = 2

class Absorber:
    pass

class Operation:
    @property
    def name(self) -> str: ...
    def __repr__(self) -> str: ...
    def absorber(self) -> Absorber: ...
    @property
    def summary(self) -> str: ...
    @property
    def why_not(self) -> str: ...
    @property
    def needs_numbers(self) -> bool: ...
    @property
    def recombine(self) -> Recombine: ...

OPERATIONS: tuple[Operation, ...]

class GroupBy(enum.Enum):
    NOTHING = 0

    ORDER_FIELDS = 1

    KEY_FIELDS = 2

    WHOLE_KEY = 3

class Rank(enum.Enum):
    NONE = 0

    LARGEST = 1

    SMALLEST = 2

class Grouping:
    def __init__(self, by: GroupBy, count: int = 0) -> None: ...

class Encoder:
    def __init__(
        self,
        format: Format,
        order: Order,
        partitioner: Partitioner | None = None,
        grouping: Grouping | None = None,
        rank: Rank = Rank.NONE,
        operation: Operation | None = None,
        skips_empty_rows: bool = False,
    ) -> None: ...
    def encode(self, chunk: _typeshed.ReadableBuffer, block_size: int) -> tuple[Block, int]: ...

class Algorithm:
    @property
    def name(self) -> str: ...
    def __repr__(self) -> str: ...
    @property
    def summary(self) -> str: ...

ALGORITHMS: tuple[Algorithm, ...]

MAX_BUFFER: int = 2147483648

class Region:
    def __buffer__(self, flags: int, /) -> memoryview: ...

class MapBuffer:
    def __init__(self, capacity: int, absorber: Absorber | None) -> None: ...
    def __len__(self) -> int: ...
    @property
    def largest_frame(self) -> int: ...
    def add(self, block: Block, start: int) -> int: ...
    def clear(self) -> None: ...
    def sort(self, algorithm: Algorithm) -> None: ...
    def gather(self, start: int, block_size: int) -> tuple[Block, int]: ...
    def shrink(self) -> int: ...
    def key(self, arg: int, /) -> bytes: ...
    def frames(self) -> Region: ...
    def lend_offsets(self) -> Region: ...
    def adopt_offsets(self) -> None: ...

class Cutoff:
    def __init__(self, limit: int, memory: int) -> None: ...
    def filter(self, block: Block) -> Block: ...

def spill(
    buffer: MapBuffer, block_size: int, descriptor: int, offset: int
) -> tuple[int, int, int]: ...
def checksum_of_spilled(stored: _typeshed.ReadableBuffer, size: int, offset: int) -> int: ...

class SpillReader:
    def __init__(self, start: int, end: int, largest_block: int) -> None: ...
    @property
    def offset(self) -> int: ...
    def read(self, descriptor: int) -> Block: ...
    def read_stored(self, descriptor: int) -> tuple[Bytes, int]: ...

class Slice:
    def merge(self, block_size: int) -> list[Block]: ...
    def render(self, block_size: int) -> tuple[list[Bytes], int]: ...

class Merger:
    def __init__(self, runs: int) -> None: ...
    def wanted(self) -> int | None: ...
    def feed(self, run: int, block: Block | None) -> None: ...
    def cut(self) -> Slice: ...

class Fold:
    def __init__(
        self, operation: Operation, results: Encoder | None, partial: bool, block_size: int
    ) -> None: ...
    def feed(self, block: Block) -> list[Block]: ...
    def finish(self) -> list[Block]: ...
    def salvage(self) -> list[Block]: ...

class FirstOfEach:
    def __init__(self, limit: int, by_group: bool) -> None: ...
    def filter(self, block: Block) -> Block: ...

class Ascent:
    def __init__(self) -> None: ...
    def find_descent(self, block: Block, strict: bool) -> int | None: ...
    def passes(self, block: Block) -> bool: ...
    def glue_descents(self, block: Block) -> Block: ...
    def finish(self) -> Block: ...

class DecimalMark(enum.Enum):
    UNSTATED = 0

    POINT = 1

    COMMA = 2

class Reading(enum.Enum):
    ANY = 0

    NUMBER = 1

    TEXT = 2

    TIME = 3

    YEAR = 4

    MONTH = 5

    DAY = 6

    HOUR = 7

class Column:
    def __init__(
        self,
        cell: int,
        reading: Reading,
        reverse: bool,
        fold_case: bool,
        is_version: bool,
        skips_markers: bool,
        has_types: bool,
        decimal_mark: DecimalMark,
        time_format: _typeshed.ReadableBuffer,
    ) -> None: ...

TIME_DIRECTIVES: str = "aAbBdDefFhHIjmMpRsSTyYzZ%"

class Test(enum.Enum):
    EQUAL = 0

    UNEQUAL = 1

    LESS = 2

    AT_MOST = 3

    GREATER = 4

    AT_LEAST = 5

    CONTAINS = 6

class Condition:
    def __init__(self, column: Column, test: Test, constant: _typeshed.ReadableBuffer) -> None: ...
    @property
    def is_about_missing(self) -> bool: ...

class Likeness(enum.Enum):
    WORDS = 0

    HARMLESS = 1

    SEPARATED = 2

    AMOUNT = 3

    QUOTED = 4

    DATE = 5

def is_time(text: _typeshed.ReadableBuffer, pattern: _typeshed.ReadableBuffer) -> bool: ...
def likeness_of(text: _typeshed.ReadableBuffer) -> Likeness: ...
def is_number(text: _typeshed.ReadableBuffer, mark: DecimalMark) -> bool: ...

class RowReader:
    def is_row(self, line: _typeshed.ReadableBuffer) -> bool: ...

def delimited_reader(
    separator: _typeshed.ReadableBuffer,
    terminator: _typeshed.ReadableBuffer,
    has_quotes: bool,
    fields: Sequence[int],
    header: _typeshed.ReadableBuffer,
    most_fields: int | None,
    preamble: _typeshed.ReadableBuffer,
    has_spaces: bool,
) -> RowReader: ...
def json_reader(terminator: _typeshed.ReadableBuffer, names: Sequence[bytes]) -> RowReader: ...
def log_reader(terminator: _typeshed.ReadableBuffer, fields: Sequence[int]) -> RowReader: ...

LOG_FIELDS: tuple[str, ...]

class Style(enum.Enum):
    CSV = 0

    TSV = 1

    JSONL = 2

class RowWriter:
    def __init__(
        self,
        style: Style,
        separator: _typeshed.ReadableBuffer,
        names: Sequence[bytes],
        decimal_mark: DecimalMark,
        is_converted: bool,
    ) -> None: ...
    def header(self) -> Bytes: ...

class Aggregate:
    @property
    def name(self) -> str: ...
    def __repr__(self) -> str: ...
    @property
    def summary(self) -> str: ...
    @property
    def skips_markers(self) -> bool: ...
    @property
    def picks(self) -> bool: ...
    @property
    def needs_numbers(self) -> bool: ...
    @property
    def needs_order(self) -> bool: ...

AGGREGATES: tuple[Aggregate, ...]

MOST_AGGREGATES: int = 250

class Call:
    def __init__(
        self, aggregate: Aggregate, column: int | None, percent: _typeshed.ReadableBuffer
    ) -> None: ...

class Aggregation(Absorber):
    def __init__(
        self, columns: Sequence[Column], key_count: int, calls: Sequence[Call]
    ) -> None: ...

class GroupFold:
    def __init__(
        self,
        aggregation: Aggregation,
        writer: RowWriter,
        group_size: int | None,
        rank: Rank,
        block_size: int,
    ) -> None: ...
    def feed(self, block: Block) -> list[Block]: ...
    def finish(self) -> list[Block]: ...

class Sample:
    @property
    def offset(self) -> int: ...
    @property
    def text(self) -> bytes: ...
    @property
    def likeness(self) -> Likeness: ...

class Census:
    @property
    def has_numbers(self) -> bool: ...
    @property
    def has_words(self) -> bool: ...
    @property
    def first_text(self) -> Sample | None: ...
    @property
    def first_lookalike(self) -> Sample | None: ...

class BadRow:
    @property
    def offset(self) -> int: ...
    @property
    def message(self) -> str: ...
    @property
    def cause(self) -> Cause: ...
    @property
    def text(self) -> bytes: ...
    @property
    def column(self) -> int | None: ...

class Findings:
    @property
    def first_good_row(self) -> int | None: ...
    @property
    def bad_rows(self) -> int: ...
    @property
    def first_bad_row(self) -> BadRow | None: ...
    @property
    def ever_present(self) -> list[int]: ...
    @property
    def censuses(self) -> list[Census]: ...

class RowEncoder:
    def __init__(
        self,
        columns: Sequence[Column],
        key_count: int,
        conditions: Sequence[Condition],
        watched: Sequence[int],
        aggregation: Aggregation | None,
        group_size: int | None,
        is_unique: bool,
        skips_bad_rows: bool,
    ) -> None: ...
    def encode(
        self, reader: RowReader, chunk: _typeshed.ReadableBuffer, arrival: int, block_size: int
    ) -> tuple[Block, int, Findings]: ...

class Packer:
    def __init__(self, reverse: bool, dumps: object, block_size: int) -> None: ...
    def add(self, arg0: object | None, arg1: object | None, /) -> bool: ...
    def fill(self, iterator: object, key_function: object | None) -> bool: ...
    def take(self) -> Block: ...
    def give_up_on_keys(self) -> None: ...
    @property
    def needs_python(self) -> bool: ...
    @property
    def has_mixed_kinds(self) -> bool: ...

class Unpacker:
    def __iter__(self) -> Self: ...
    def __next__(self) -> Any: ...
    def __init__(self, loads: object) -> None: ...
    def feed(self, block: Block) -> None: ...

class Decoding(enum.Enum):
    UNKNOWN = 0

    REPEATABLE = 1

    JSON = 2

    BYTES_VALUE = 3

    TEXT_VALUE = 4

class Reader:
    def __iter__(self) -> Self: ...
    def __next__(self) -> Any: ...
    def __init__(
        self,
        lines: object,
        read: object,
        loads: object | None,
        batch_ending: _typeshed.ReadableBuffer,
    ) -> None: ...
    @property
    def decoding(self) -> Decoding: ...
    @decoding.setter
    def decoding(self, arg: Decoding, /) -> None: ...
    @property
    def line(self) -> object: ...
    @property
    def count(self) -> int: ...
    @property
    def has_failed(self) -> bool: ...

class Calls:
    def __iter__(self) -> Self: ...
    def __next__(self) -> Any: ...
    def __init__(self, method: object | None, pairs: object) -> None: ...
    @property
    def pair(self) -> tuple[object, object] | None: ...

class Values:
    def __iter__(self) -> Self: ...
    def __next__(self) -> Any: ...

class Groups:
    def __iter__(self) -> Self: ...
    def __next__(self) -> Any: ...
    def __init__(self, pairs: object, alike: object, wrap: object) -> None: ...

class Shortcut(enum.Enum):
    JSON = 0

    REMEMBER_SCALARS = 1

    REMEMBER_TUPLES = 2

class JsonLines:
    def __iter__(self) -> Self: ...
    def __next__(self) -> Any: ...
    def __init__(self, pairs: object, dumps: object) -> None: ...

class Batches:
    def __init__(
        self, dump_key: object, dump_value: object, shortcut: Shortcut, memory: int
    ) -> None: ...
    def fill(self, pairs: Iterator[object]) -> bytes | None: ...
    def stop(self) -> None: ...
    def release(self, write: object, ending: _typeshed.ReadableBuffer) -> tuple[int, int]: ...

class Account(enum.Enum):
    OTHER = 0

    USER_CODE = 1

    PROTOCOLS = 2

class Stopwatch:
    def __init__(self) -> None: ...
    def charge(self, account: Account) -> Account: ...
    def seconds(self, account: Account) -> float: ...

class Timed:
    def __iter__(self) -> Self: ...
    def __next__(self) -> Any: ...
    def __init__(self, items: object, stopwatch: Stopwatch, account: Account) -> None: ...
