"""What a job is, for the engine. Both job commands build one of these for each step.

A Job holds decisions already made. It is never changed, so it can be run again with a part
replaced, as the checks do.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto
from typing import NamedTuple

from streamsort._core import Partitioner
from streamsort.hadoop.job_settings import JobSettings
from streamsort.hadoop.properties import Properties
from streamsort.hadoop.tuning import Tuning
from streamsort.records.order import Order
from streamsort.runner.borrowing import Lender
from streamsort.runner.capacity import Capacity
from streamsort.runner.inputs import InputFormat
from streamsort.runner.outputs import OutputFormat
from streamsort.runner.splits import Split
from streamsort.runner.task import Program
from streamsort.runner.workspace import Workspace


class Combining(Enum):
    """When the combiner runs."""

    AS_HADOOP = auto()  # on each partition of each spill and merge; the output is not sorted again
    ONCE = auto()  # on all that a map task wrote; the output is sorted again
    REPEATEDLY = auto()  # like ONCE, but on uneven slices and on its own output


class Job(NamedTuple):
    splits: Sequence[Split]  # in input order
    input_format: InputFormat
    mapper: Program
    combiner: Program | None
    reducer: Program
    reducers: int
    order: Order
    partitioner: Partitioner
    output: str
    output_format: OutputFormat
    settings: JobSettings
    tuning: Tuning  # that of the settings, with a buffer that fits the machine
    capacity: Capacity
    properties: Properties  # only to be passed on to the tasks' commands
    environment: Mapping[str, str]
    workspace: Workspace
    lender: Lender  # of what its tasks turn out to need beside that
    warnings: Sequence[str]
    combining: Combining = Combining.AS_HADOOP
    is_measured: bool = False  # for --stats
    # Given a value that the mapper wrote, how many records it stands for, if that may not be one.
    records_in_value: Callable[[bytes], int] | None = None

    def map_numbers(self) -> list[int]:
        """The number of each split's task. Hadoop counts from the longest split down."""
        places = range(len(self.splits))
        longest_first = sorted(places, key=lambda place: -self.splits[place].total_length)
        numbers = {place: number for number, place in enumerate(longest_first)}
        return [numbers[place] for place in places]

    def part_files(self) -> list[str]:
        """What the job writes, in the order that keeps the input's for a job that comes next."""
        numbers = range(self.reducers) if self.reducers else self.map_numbers()
        return [os.path.join(self.output, self.output_format.file_name(n)) for n in numbers]
