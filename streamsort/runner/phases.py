"""The work of a map task and of a reduce task.

A map task shuffles its mapper's output into one file, with a segment for each partition. A reduce
task merges its segment of every such file.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from streamsort._core import Block, FirstOfEach
from streamsort.base.errors import quoted, reporting
from streamsort.engine.budget import Budget
from streamsort.engine.chunks import Chunk, as_chunks, converted
from streamsort.engine.delivery import by_partition
from streamsort.engine.encoding import encode
from streamsort.engine.keying import Keying
from streamsort.engine.merge import merge_runs
from streamsort.engine.resources import Resources
from streamsort.engine.spills import Extent, SpillFile, SpillStore, StoredRun
from streamsort.engine.stats import (
    BYTES_READ,
    MAP_INPUT_RECORDS,
    MAP_OUTPUT_BYTES,
    MAP_OUTPUT_RECORDS,
    MAP_OUTPUT_STORED_BYTES,
    REDUCE_INPUT_GROUPS,
    REDUCE_INPUT_RECORDS,
    REDUCE_OUTPUT_RECORDS,
    REDUCE_SHUFFLE_BYTES,
    SPILLED_BYTES,
    SPILLED_RECORDS,
)
from streamsort.records.order import Order
from streamsort.records.sorters import find_sorter
from streamsort.runner.job import Job
from streamsort.runner.key_counts import counting_keys
from streamsort.runner.map_side import shuffle_map_output
from streamsort.runner.pairs import PAIRS
from streamsort.runner.task import Task
from streamsort.system.limits import spare_descriptors

# Hadoop's Text has one length byte where PAIRS has four, for both key and value.
_EXTRA_LENGTH_BYTES = 6


class Segment(StoredRun):
    """One partition of a map task's output."""

    def __init__(self, path: str, extent: Extent) -> None:
        super().__init__(extent)
        self.path = path

    def blocks(self, consume: bool = False) -> Iterator[Block]:
        with reporting(f"read {quoted(self.path)}"), open(self.path, "rb", buffering=0) as file:
            yield from SpillFile(file, quoted(self.path)).read(self.extent)


def run_map(job: Job, task: Task) -> dict[int, Segment]:
    """Returns the segments that are not empty, by partition."""
    split = task.split
    assert split
    task.stats.add(BYTES_READ, split.total_length)
    records = task.counted(job.input_format.read(split, task.report_progress), MAP_INPUT_RECORDS)
    output = task.counted(job.mapper(records, task), MAP_OUTPUT_RECORDS)
    if job.is_measured:
        output = counting_keys(output, job, task)
    if not job.reducers:
        job.output_format.write(output, task)
        return {}
    blocks = shuffle_map_output(_measured(output, task), job, task, _resources(job, task))
    return _write_segments(blocks, job, task)


def _measured(output: Iterable[Chunk], task: Task) -> Iterator[Chunk]:
    for chunk in converted(output, PAIRS):
        task.stats.add(MAP_OUTPUT_BYTES, len(chunk.data) - _EXTRA_LENGTH_BYTES * chunk.records)
        yield chunk


def _write_segments(blocks: Iterable[Block], job: Job, task: Task) -> dict[int, Segment]:
    path, segments = f"{task.home}.run", {}
    with reporting(f"write {quoted(path)}"), open(path, "xb", buffering=0) as file:
        runs = SpillFile(file, quoted(path))
        for number, part in enumerate(by_partition(blocks, job.reducers)):
            extent = runs.append(part, job.tuning.codec)
            task.stats.add(SPILLED_RECORDS, extent.records)
            if extent.records:
                segments[number] = Segment(path, extent)
        task.stats.add(MAP_OUTPUT_STORED_BYTES, file.tell())
        task.stats.add(SPILLED_BYTES, file.tell())
    return segments


def run_reduce(job: Job, task: Task, segments: Sequence[Segment]) -> None:
    """Equal keys reach the reducer in the order of the segments."""
    task.stats.add(REDUCE_SHUFFLE_BYTES, sum(segment.extent.size for segment in segments))
    given = task.counted(_merged(segments, task, _resources(job, task)), REDUCE_INPUT_RECORDS)
    output: Iterable[Chunk] = job.reducer(given, task)
    if not segments:  # Hadoop runs a reducer that has no input, and throws away all it says
        task.discards_reports = True
        for _ in output:
            pass
        output = ()
    job.output_format.write(task.counted(output, REDUCE_OUTPUT_RECORDS), task)


def _merged(segments: Sequence[Segment], task: Task, resources: Resources) -> Iterator[Chunk]:
    total = sum(segment.extent.records for segment in segments)
    # To count groups, keys are encoded anew: a combiner's disorder is glued under the key before.
    encoder, distinct = Keying(PAIRS, Order()).encoder(), FirstOfEach(1, by_group=False)
    for chunk in as_chunks(merge_runs(segments, resources), PAIRS, "the shuffle"):
        for block in encode(chunk, encoder, resources.budget.chunk_size):
            task.stats.add(REDUCE_INPUT_GROUPS, distinct.filter(block).records)
        task.report_progress((chunk.records_before + chunk.records) / total)
        yield chunk


def _resources(job: Job, task: Task) -> Resources:
    threads = task.threads if task.threads > 1 else 0  # one may as well be this one
    budget = Budget(job.tuning.memory, threads, job.tuning.width)
    budget.width = min(budget.width, spare_descriptors())
    store = SpillStore(task.stats, [str(task.home)], job.tuning.codec)
    task.at_end.callback(store.close)
    return Resources(budget, find_sorter(job.tuning.algorithm), store, task.stats)
