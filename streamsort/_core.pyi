"""The C++ core, whose headers say what each call does. scripts/stub writes this file."""

import enum
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Final, Self, overload

import _typeshed

class Cause(enum.Enum):
    MALFORMED = 0

    BAD_QUOTING = 1

    OTHER_SEPARATOR = 2

    NO_VALUE = 3

    NOT_A_NUMBER = 4

    NOT_A_TIME = 5

    NOT_UTF8 = 6

    BAD_KEY = 7

    RESULT = 8

class BadRecord(Exception):
    args: tuple[str, Cause, bytes, int]  # message, cause, the text at fault, offset in the chunk

LARGEST_ORDINARY_RECORD: int = 262144

def keep_more_freed_memory(size: int) -> None: ...
def keep_memory_of_long_records() -> None: ...
def keep_little_in_malloc() -> None: ...
def checksum(bytes: _typeshed.ReadableBuffer) -> int: ...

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
    def frame_at(self, offset: int) -> Block: ...
    def partitions(self) -> list[tuple[int, Block]]: ...
    def groups(self) -> list[bytes]: ...
    def pairs(self, format: Format) -> list[tuple[bytes, bytes, bytes]]: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...

class Piece:
    def __init__(self, block: Block) -> None: ...
    def __len__(self) -> int: ...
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

LONGEST_WITH_LINE_ENDS: int = 8388608

class Quotes(enum.Enum):
    NONE = 0

    DOUBLED = 1

    BACKSLASHED = 2

    ESCAPED = 3

class Shape:
    @property
    def size(self) -> int: ...
    @property
    def fields(self) -> int: ...
    @property
    def filled(self) -> int: ...
    @property
    def oddities(self) -> int: ...

class Tokenizer:
    def __init__(
        self,
        separators: _typeshed.ReadableBuffer,
        terminator: _typeshed.ReadableBuffer,
        quotes: Quotes,
    ) -> None: ...
    def shape_of_first(self, text: _typeshed.ReadableBuffer) -> Shape | None: ...
    def first_doubt(
        self, text: _typeshed.ReadableBuffer, rivals: Sequence[tuple[Quotes, bool]]
    ) -> int | None: ...
    def fields(self, row: _typeshed.ReadableBuffer, as_written: bool = False) -> list[bytes]: ...
    def without_needless_quotes(self, line: _typeshed.ReadableBuffer) -> Bytes: ...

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
    tokenizer: Tokenizer, separator: _typeshed.ReadableBuffer, key_fields: int
) -> Format: ...

class BinaryFormat:
    @property
    def name(self) -> str: ...
    def __repr__(self) -> str: ...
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

class Aggregate:
    @property
    def name(self) -> str: ...
    def __repr__(self) -> str: ...
    def absorber(self) -> Absorber: ...
    @property
    def summary(self) -> str: ...
    @property
    def doubts_markers(self) -> bool: ...
    @property
    def is_combiner(self) -> bool: ...
    @property
    def recombine(self) -> Recombine: ...
    @property
    def why_not(self) -> str: ...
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
        self, columns: Sequence[Column], key_count: int, calls: Sequence[Call], is_in_parts: bool
    ) -> None: ...
    @property
    def lists_values(self) -> bool: ...

class Repack:
    def __init__(self, aggregation: Aggregation, room_for_values: int, block_size: int) -> None: ...
    def feed(self, block: Block) -> list[Block]: ...
    def finish(self) -> list[Block]: ...

def read_partial_lines(
    aggregation: Aggregation,
    stamp: _typeshed.ReadableBuffer,
    chunk: _typeshed.ReadableBuffer,
    block_size: int,
) -> tuple[Block, int, bool, list[tuple[bytes, int]]]: ...

class PartialOptions:
    def __init__(self, label: str, are_values_spelt: bool) -> None: ...

class GroupFold:
    def __init__(
        self, aggregation: Aggregation, room_for_values: int, partial: PartialOptions | None
    ) -> None: ...
    @property
    def is_crowded(self) -> bool: ...
    def take_values(self, size: int) -> Block | None: ...
    def add_sorted_values(self, block: Block) -> None: ...
    def feed(self, block: Block, start: int, size: int) -> int: ...
    def take(self) -> tuple[Bytes, int]: ...
    def __len__(self) -> int: ...
    def finish(self) -> None: ...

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
        aggregate: Aggregate | None = None,
        skips_empty_rows: bool = False,
    ) -> None: ...
    def encode(self, chunk: _typeshed.ReadableBuffer, block_size: int) -> tuple[Block, int]: ...

class Algorithm:
    @property
    def name(self) -> str: ...
    def __repr__(self) -> str: ...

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
    def __init__(self, limit: int, by_group: bool, memory: int) -> None: ...
    def filter(self, block: Block) -> Block: ...

class SpillWriter:
    def __init__(self, descriptor: int, offset: int) -> None: ...
    def add(self, block: Block) -> None: ...
    def add_stored(self, block: Block, stored: _typeshed.ReadableBuffer) -> None: ...
    def add_sorted(self, buffer: MapBuffer, block_size: int) -> None: ...
    def flush(self) -> None: ...
    @property
    def offset(self) -> int: ...
    @property
    def largest_block(self) -> int: ...
    @property
    def largest_ordinary_block(self) -> int: ...
    @property
    def records(self) -> int: ...

class SpillReader:
    def __init__(self, start: int, end: int, largest_block: int, frees: bool) -> None: ...
    @property
    def offset(self) -> int: ...
    def read(self, descriptor: int) -> Block: ...
    def read_stored(self, descriptor: int) -> tuple[Bytes, int]: ...

class Slice:
    @property
    def is_empty(self) -> bool: ...
    @property
    def ends_key(self) -> bool: ...
    def merge(self, block_size: int) -> list[Block]: ...
    def render(self, block_size: int) -> tuple[list[Piece], int]: ...

class Merger:
    def __init__(self, runs: int) -> None: ...
    def wanted(self) -> int | None: ...
    def feed(self, run: int, block: Block | None) -> None: ...
    def cut(self) -> Slice: ...

class Fold:
    def __init__(
        self, aggregate: Aggregate, results: Encoder | None, partial: bool, block_size: int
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

class FileFault(Exception):
    args: tuple[int, int]  # the file's index, and an errno or else 0 if it has changed

class JoinedFiles:
    def __init__(self, terminator: int) -> None: ...
    def __len__(self) -> int: ...
    def add(self, descriptor: int, start: int, end: int) -> None: ...
    def descriptor(self, index: int) -> int: ...

def sample_lines(files: JoinedFiles, encoder: Encoder) -> LineSample: ...

class LineSample:
    @property
    def mean_length(self) -> float: ...
    @property
    def lines_per_byte(self) -> float: ...
    @property
    def room_per_byte(self) -> float: ...
    @property
    def least_room_per_byte(self) -> float: ...
    @property
    def mostly_ties(self) -> bool: ...

class Stretch:
    def __init__(
        self, files: JoinedFiles, start: int, end: int, encoder: Encoder, as_proxies: bool
    ) -> None: ...
    def load_frames(self) -> bool: ...
    def pour_into(self, buffer: MapBuffer) -> bool: ...
    def take_frame(self) -> Block: ...
    def take_progress(self) -> tuple[int, int]: ...
    @property
    def line_size_bound(self) -> int: ...

def check_stretch(
    files: JoinedFiles, start: int, end: int, encoder: Encoder, strict: bool
) -> Checked: ...

class Checked:
    @property
    def lines(self) -> int: ...
    @property
    def size(self) -> int: ...
    @property
    def descent(self) -> bytes | None: ...

ROOM_FOR_PROXY: int = 188

class LineBatch:
    @property
    def tie_number(self) -> int | None: ...
    def fetch(self, files: JoinedFiles, encoder: Encoder, unique: bool) -> tuple[Bytes, int]: ...

class Batcher:
    def __init__(self, batch_size: int, largest_tie: int, unique: bool) -> None: ...
    def feed(self, block: Block) -> list[LineBatch]: ...
    def finish(self) -> list[LineBatch]: ...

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

    WEEK = 6

    DAY = 7

    HOUR = 8

    MINUTE = 9

    BIN = 10

class Column:
    def __init__(
        self,
        cell: int,
        reading: Reading,
        reverse: bool,
        fold_case: bool,
        is_version: bool,
        skips_markers: bool,
        is_finite: bool,
        is_implied: bool,
        allows_words: bool,
        has_types: bool,
        decimal_mark: DecimalMark,
        time_format: _typeshed.ReadableBuffer,
        missing_words: Sequence[bytes] | None,
        bin: tuple[int, int],
    ) -> None: ...

TIME_DIRECTIVES: str = "aAbBdDefFhHIjmMpRsSTyYzZ%"

class Test(enum.Enum):
    EQUAL = 0

    LESS = 1

    AT_MOST = 2

    GREATER = 3

    AT_LEAST = 4

    CONTAINS = 5

    LIKE = 6

class Condition:
    def __init__(
        self, column: Column, test: Test, is_negated: bool, constants: Sequence[bytes]
    ) -> None: ...
    @property
    def is_about_missing(self) -> bool: ...

class Likeness(enum.Enum):
    NUMBER = 0

    INFINITY = 1

    NEAR_TIME = 4

    TIME = 2

    COMPACT_TIME = 3

    WORDS = 5

    BLANK = 6

    MARKER = 7

    UNCLEAR = 8

    CLOCK = 9

    SHORT_CLOCK = 10

    LONG_CLOCK = 11

    SEPARATED = 12

    AMOUNT = 13

    MEASURE = 14

    QUOTED = 15

    DATE = 16

def is_time(text: _typeshed.ReadableBuffer, pattern: _typeshed.ReadableBuffer) -> bool: ...
def likeness_of(text: _typeshed.ReadableBuffer, mark: DecimalMark) -> Likeness: ...

class RowReader:
    def cells_of(self, line: _typeshed.ReadableBuffer) -> list[bytes] | None: ...

def delimited_reader(
    tokenizer: Tokenizer,
    fields: Sequence[int],
    least_fields: int,
    width: int,
    has_header: bool,
    loses_no_field: bool,
    names: Sequence[bytes],
    above_header: Sequence[bytes],
    has_spaces: bool,
    other_separators: _typeshed.ReadableBuffer,
    doubts_quotes: bool,
    undecided: Sequence[Quotes],
) -> RowReader: ...
def json_reader(
    terminator: _typeshed.ReadableBuffer,
    paths: Sequence[Sequence[Sequence[bytes]]],
    tell_absence: Sequence[bool],
) -> RowReader: ...
def json_names(
    terminator: _typeshed.ReadableBuffer, chunk: _typeshed.ReadableBuffer
) -> list[bytes]: ...
def packed_reader(width: int, fields: Sequence[int]) -> RowReader: ...

class StepKind(enum.Enum):
    NOTHING = 0

    TEXT = 1

    LIST = 2

    LOG_TIME = 3

    REQUEST = 4

    ENTRY = 5

def pattern_reader(
    terminator: _typeshed.ReadableBuffer,
    steps: Sequence[tuple[StepKind, bytes, bool, str]],
    fields: Sequence[int],
    unexpected_vhosts: Sequence[int],
) -> RowReader: ...

LOG_FIELDS: tuple[str, ...]

REQUEST_FIELDS: tuple[str, ...]

def logfmt_reader(terminator: _typeshed.ReadableBuffer, names: Sequence[bytes]) -> RowReader: ...
def logfmt_names(
    terminator: _typeshed.ReadableBuffer, chunk: _typeshed.ReadableBuffer
) -> list[bytes]: ...
def spaced_reader(
    terminator: _typeshed.ReadableBuffer,
    fields: Sequence[Sequence[int]],
    width: int,
    least_fields: int,
    last_takes_rest: bool,
    is_w3c: bool,
    header: _typeshed.ReadableBuffer,
    extents: Sequence[tuple[int, int]] = (),
) -> RowReader: ...

class RowWriter:
    @property
    def needs_utf8(self) -> bool: ...
    def written(self, fields: Sequence[bytes]) -> Bytes: ...

class Formulas(enum.Enum):
    KEEP = 0

    GUARD_EQUALS = 1

    GUARD_ALL = 2

def delimited_writer(
    separator: _typeshed.ReadableBuffer,
    quotes: Quotes,
    mark: DecimalMark,
    formulas: Sequence[Formulas],
) -> RowWriter: ...
def json_writer(names: Sequence[bytes], mark: DecimalMark) -> RowWriter: ...
def packed_writer() -> RowWriter: ...
def unpacked(cells: _typeshed.ReadableBuffer) -> list[tuple[bytes, bool]]: ...

class Statistics:
    @property
    def seen(self) -> list[tuple[Likeness, int, int, bytes]]: ...
    @property
    def matches(self) -> int: ...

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
    def arrivals(self) -> int: ...
    @property
    def bad_rows(self) -> int: ...
    @property
    def first_bad_row(self) -> BadRow | None: ...
    @property
    def ever_present(self) -> list[int]: ...
    @property
    def fatal_row(self) -> BadRow | None: ...
    @property
    def statistics(self) -> list[Statistics]: ...

class TagGroup:
    @property
    def key(self) -> bytes: ...
    @property
    def spellings(self) -> list[bytes]: ...
    @property
    def rows(self) -> Block: ...

class Tag:
    def __init__(self, column_count: int, has_arrival: bool) -> None: ...
    def as_keys(self, block: Block) -> Block: ...
    def groups_in(self, block: Block) -> list[TagGroup]: ...

class RowEncoder:
    def __init__(
        self,
        columns: Sequence[Column],
        key_count: int = 0,
        conditions: Sequence[Condition] = (),
        watched: Sequence[int] = (),
        aggregation: Aggregation | None = None,
        group_size: int | None = None,
        is_unique: bool = False,
        skips_bad_rows: bool = False,
        keeps_comments: bool = True,
        writer: RowWriter | None = None,
        in_utf8: Sequence[int] = (),
        is_all_utf8: bool = False,
        tag: Tag | None = None,
        side: JoinSide | None = None,
    ) -> None: ...
    def encode(
        self, reader: RowReader, chunk: _typeshed.ReadableBuffer, arrival: int, block_size: int
    ) -> tuple[Block, int, Findings]: ...

class JoinSide:
    def __init__(
        self, is_right: bool, needs_keys: bool, carries_row: bool, doubts_markers: Sequence[bool]
    ) -> None: ...
    @property
    def carries_row(self) -> bool: ...

class JoinKind(enum.Enum):
    INNER = 0

    LEFT = 1

    RIGHT = 2

    FULL = 3

    SEMI = 4

    ANTI = 5

    DIFF = 6

class SortKey(enum.Enum):
    NONE = 0

    KEY = 1

    ARRIVAL = 2

class Pairing:
    def __init__(
        self,
        kind: JoinKind,
        sort_key: SortKey,
        decimal_mark: DecimalMark,
        compared: Sequence[tuple[int | None, int | None]],
        has_types: bool,
    ) -> None: ...
    @property
    def kind(self) -> JoinKind: ...
    @property
    def sort_key(self) -> SortKey: ...
    @sort_key.setter
    def sort_key(self, arg: SortKey, /) -> None: ...
    @property
    def is_left_whole(self) -> bool: ...
    @is_left_whole.setter
    def is_left_whole(self, arg: bool, /) -> None: ...
    @property
    def only_filters(self) -> bool: ...
    @property
    def pairs_all(self) -> bool: ...
    @property
    def keeps_right(self) -> bool: ...

class OpenKey:
    @overload
    def __init__(self) -> None: ...
    @overload
    def __init__(self, rows: Block) -> None: ...
    @staticmethod
    def after(open: OpenKey, block: Block, pairing: Pairing) -> OpenKey: ...
    def take_from(self, block: Block, is_right: bool) -> tuple[Block, Block]: ...
    @property
    def has_left(self) -> bool: ...
    @property
    def rows(self) -> Block: ...

class MergeJoin:
    def __init__(self, pairing: Pairing, open: OpenKey, block: Block | None) -> None: ...
    def next(self, size: int) -> Block | None: ...
    @property
    def unmatched(self) -> tuple[int, int]: ...

class RightTable:
    def __init__(self, pairing: Pairing, capacity: int) -> None: ...
    def add(self, block: Block) -> bool: ...
    def index(self) -> bool: ...
    @property
    def memory(self) -> int: ...
    @property
    def has_repeats(self) -> bool: ...
    @property
    def frame_bytes(self) -> int: ...
    def frames_from(self, offset: int, size: int) -> tuple[Block, int]: ...
    def unmatched_from(self, offset: int, size: int) -> tuple[Block, int]: ...
    def count_unmatched(self) -> int: ...

class Probe:
    def __init__(self, table: RightTable, block: Block) -> None: ...
    def next(self, size: int) -> Block | None: ...
    @property
    def unmatched(self) -> tuple[int, int]: ...

def joined_reader(
    left_width: int,
    right_width: int | None,
    spare_cells: int,
    carries_row: bool,
    stand_ins: Sequence[tuple[int, int]],
) -> RowReader: ...
def arrivals_in(
    rows: _typeshed.ReadableBuffer, left_width: int, has_right: bool
) -> tuple[int, int]: ...

class JoinFault(enum.Enum):
    SPELLINGS = 0

    MARKER = 1

    REPEAT = 2

def fault_in(
    rows: _typeshed.ReadableBuffer,
) -> tuple[JoinFault, int, list[tuple[bool, int, bytes]]]: ...
def object_writer(mark: DecimalMark) -> RowWriter: ...
def dicts_of(
    written: _typeshed.ReadableBuffer,
    names: dict[str, None],
    most: int,
    loads: Callable[[str], object],
) -> tuple[list[dict[str, Any]], int]: ...

class Packer:
    def __init__(self, reverse: bool, dumps: object, block_size: int) -> None: ...
    def add(self, arg0: object | None, arg1: object | None, /) -> bool: ...
    def fill(self, iterator: object, key_function: object | None) -> bool: ...
    def take(self) -> Block: ...
    def seal(self, refuse: object) -> None: ...
    def give_up_on_keys(self) -> None: ...
    @property
    def is_full(self) -> bool: ...
    @property
    def has_own_equality(self) -> bool: ...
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
    def seconds(self, account: Account) -> float: ...

class Timed:
    def __iter__(self) -> Self: ...
    def __next__(self) -> Any: ...
    def __init__(self, items: object, stopwatch: Stopwatch, account: Account) -> None: ...
