"""What a job is, for the engine. Both job commands build one of these for each step."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from streamsort._core import Partitioner
from streamsort.hadoop.properties import Properties
from streamsort.hadoop.tuning import Tuning
from streamsort.pipeline.chunks import Chunk
from streamsort.records.formats import RecordFormat
from streamsort.records.order import Order

if TYPE_CHECKING:
    from streamsort.runner.inputs import InputFormat
    from streamsort.runner.outputs import OutputFormat
    from streamsort.runner.splits import Split
    from streamsort.runner.task import Task
    from streamsort.runner.workspace import Shipped

# A mapper, a combiner or a reducer. It takes records in any format and gives them in its own.
Program: TypeAlias = "Callable[[Iterable[Chunk], Task], Iterator[Chunk]]"

# Keys and values cross the shuffle as bytes, since no separator is safe for all of them.
PAIRS = RecordFormat("rawbytes")


class Combining(Enum):
    AS_HADOOP = auto()  # on each partition of each spill and merge; the output is not sorted again
    ONCE = auto()  # on all that a map task wrote; the output is sorted again
    REPEATEDLY = auto()  # like ONCE, but on uneven slices and on its own output


class Job(NamedTuple):
    splits: Sequence[Split]
    input_format: InputFormat
    mapper: Program
    combiner: Program | None
    reducer: Program
    reducers: int
    order: Order
    partitioner: Partitioner
    output: str
    output_format: OutputFormat
    properties: Properties
    tuning: Tuning
    environment: Mapping[str, str] = {}
    shipped: Sequence[Shipped] = ()
    combining: Combining = Combining.AS_HADOOP
