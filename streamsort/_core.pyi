"""The C++ core. Its headers, in _native/, say what each call does."""

from collections.abc import Iterable, Sequence
from enum import Enum

from _typeshed import ReadableBuffer

MAX_BUFFER: int
MAX_RECORD: int

class Cause(Enum):
    MALFORMED = 0
    NO_VALUE = 1
    NOT_A_NUMBER = 2
    RESULT = 3

class BadRecord(Exception):
    args: tuple[str, Cause, bytes, int]  # message, cause, the text at fault, offset in the chunk

class Bytes:
    def __init__(self, size: int, /) -> None: ...
    def __len__(self) -> int: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...

class Block:
    def __init__(self, stored: Bytes, /) -> None: ...
    def __len__(self) -> int: ...
    def __buffer__(self, flags: int, /) -> memoryview: ...
    @property
    def records(self) -> int: ...
    @property
    def weight(self) -> int: ...
    def render(self) -> Bytes: ...
    def front_coded(self) -> Bytes | None: ...
    @staticmethod
    def from_front_coded(coded: Bytes, size: int, /) -> Block: ...
    def frame_at(self, offset: int, /) -> Block: ...
    def partitions(self) -> list[tuple[int, Block]]: ...
    def groups(self) -> list[bytes]: ...
    def pairs(self, format: Format, /) -> list[tuple[bytes, bytes, bytes]]: ...

class LineEnds(Enum):
    EXACT = 0
    CRLF = 1
    ANY = 2

class Format:
    def measure(self, chunk: ReadableBuffer, /) -> tuple[int, int]: ...
    def convert(self, chunk: ReadableBuffer, to: Format, /) -> Bytes: ...
    def split(self, chunk: ReadableBuffer, /) -> tuple[list[bytes], list[bytes]]: ...
    def join(self, pairs: Iterable[tuple[bytes, bytes]], /) -> Bytes: ...

def text_format(terminator: bytes, ends: LineEnds, separator: bytes, fields: int, /) -> Format: ...
def msgpack_format() -> Format: ...
def typedbytes_format() -> Format: ...
def rawbytes_format() -> Format: ...
def intwritable_format() -> Format: ...

class Collation(Enum):
    BYTES = 0
    GNU_NUMERIC = 1
    GENERAL_NUMERIC = 2
    HUMAN_NUMERIC = 3
    MONTH = 4
    VERSION = 5
    RANDOM = 6
    HADOOP_NUMERIC = 7
    INT32 = 8
    MSGPACK = 9

class Keep(Enum):
    ALL = 0
    DICTIONARY = 1
    PRINTABLE = 2

class LastResort(Enum):
    NONE = 0
    KEY = 1
    KEY_THEN_LINE = 2

class Hash(Enum):
    BYTES = 0
    INT32 = 1
    FIELDS = 2
    STRING = 3
    MSGPACK = 4
    LAST = 5

class GroupBy(Enum):
    NOTHING = 0
    ORDER_FIELDS = 1
    KEY_FIELDS = 2
    WHOLE_KEY = 3

class Rank(Enum):
    NONE = 0
    LARGEST = 1
    SMALLEST = 2

class Operation(Enum):
    SUM = 0
    COUNT = 1
    MIN = 2
    MAX = 3
    MEAN = 4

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
        /,
    ) -> None: ...

class Order:
    def __init__(
        self,
        fields: Sequence[KeyField],
        separator: bytes,
        missing_first: bool,
        last_resort: LastResort,
        reverse_last_resort: bool,
        random_seed: int,
        tab_fields: int,
        /,
    ) -> None: ...

class Partitioner:
    def __init__(self, count: int, hash: Hash, fields: Order = ...) -> None: ...
    def partition(self, key: bytes, /) -> int: ...

class Grouping:
    def __init__(self, by: GroupBy, count: int = 0) -> None: ...

class Encoder:
    def __init__(
        self,
        format: Format,
        order: Order,
        partitioner: Partitioner | None = None,
        grouping: Grouping | None = None,
        rank: Rank = ...,
        operation: Operation | None = None,
    ) -> None: ...
    def encode(self, chunk: ReadableBuffer, block_size: int, /) -> tuple[Block, int]: ...

class Algorithm(Enum):
    RADIX = 0
    MERGESORT = 1
    QUICKSORT = 2
    HYBRID = 3
    HEAPSORT = 4
    STL = 5

class Region:
    def __buffer__(self, flags: int, /) -> memoryview: ...

class MapBuffer:
    def __init__(self, capacity: int, operation: Operation | None) -> None: ...
    def __len__(self) -> int: ...
    @property
    def largest_frame(self) -> int: ...
    def add(self, block: Block, start: int, /) -> int: ...
    def clear(self) -> None: ...
    def sort(self, algorithm: Algorithm, /) -> None: ...
    def gather(self, start: int, block_size: int, /) -> tuple[Block, int]: ...
    def shrink(self) -> int: ...
    def key(self, offset: int, /) -> bytes: ...
    def frames(self) -> Region: ...
    def lend_offsets(self) -> Region: ...
    def adopt_offsets(self) -> None: ...

class Slice:
    def merge(self, block_size: int, /) -> list[Block]: ...
    def render(self, block_size: int, /) -> tuple[list[Bytes], int]: ...

class Merger:
    def __init__(self, runs: int, /) -> None: ...
    def wanted(self) -> int | None: ...
    def feed(self, run: int, block: Block | None) -> None: ...
    def cut(self) -> Slice: ...

class Fold:
    def __init__(
        self, operation: Operation, results: Encoder | None, partial: bool, block_size: int
    ) -> None: ...
    def feed(self, block: Block, /) -> list[Block]: ...
    def finish(self) -> list[Block]: ...
    def salvage(self) -> list[Block]: ...

class FirstOfEach:
    def __init__(self, limit: int, by_group: bool) -> None: ...
    def filter(self, block: Block, /) -> Block: ...

class Cutoff:
    def __init__(self, limit: int, memory: int, /) -> None: ...
    def filter(self, block: Block, /) -> Block: ...

class Ascent:
    def find_descent(self, block: Block, strict: bool, /) -> int | None: ...
    def glue_descents(self, block: Block, /) -> Block: ...
    def finish(self) -> Block: ...

def discard(descriptor: int, offset: int, size: int, /) -> None: ...
