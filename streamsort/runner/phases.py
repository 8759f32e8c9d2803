"""The work of a map task and of a reduce task, on the filter's pipeline."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from typing import NamedTuple

from streamsort._core import Block, FirstOfEach, Hash, Partitioner
from streamsort.base.errors import quoted, reporting
from streamsort.pipeline.budget import Budget
from streamsort.pipeline.chunks import Chunk, as_chunks, converted, encode, encode_all
from streamsort.pipeline.collect import Collector
from streamsort.pipeline.disorder import glued
from streamsort.pipeline.merge import Stage, by_partition, merge_runs, unchanged
from streamsort.pipeline.shuffle import Plan
from streamsort.pipeline.spills import Extent, SpillStore, read_run, write_run
from streamsort.pipeline.stats import Stats
from streamsort.records.order import Order
from streamsort.records.sorters import find_sorter
from streamsort.runner.job import Combining, Job
from streamsort.runner.slices import combine_in_slices
from streamsort.runner.task import PAIRS, Program, Task
from streamsort.system.limits import spare_descriptors

# Hadoop's Text has one length byte where PAIRS has four, for both key and value.
_EXTRA_LENGTH_BYTES = 6


class Segment(NamedTuple):
    """One partition of a map task's output, which is a single run with an index of these."""

    path: str
    extent: Extent
    codec: str

    @property
    def largest_block(self) -> int:
        return self.extent.largest_block

    def blocks(self, consume: bool) -> Iterator[Block]:
        with reporting(f"read {quoted(self.path)}"), open(self.path, "rb", buffering=0) as file:
            yield from read_run(file.fileno(), self.extent, self.codec, quoted(self.path))


class _Shuffle:
    def __init__(self, job: Job, task: Task, store: SpillStore, stats: Stats) -> None:
        self.task, self.job, self.store, self.stats = task, job, store, stats
        self.budget = Budget(self.job.tuning.memory, task.threads, self.job.tuning.width)
        self.budget.width = min(self.budget.width, spare_descriptors())
        partitioner = self.job.partitioner if self.job.reducers > 1 else None
        self.plan = Plan(PAIRS, self.job.order, partitioner)

    def sort(self, chunks: Iterable[Chunk], stage: Stage = unchanged) -> Iterable[Block]:
        encoder, size = self.plan.encoder(), self.budget.chunk_size
        sorter = find_sorter(self.job.tuning.algorithm)
        collector = Collector(self.budget, sorter, self.store, self.stats, stage)
        return stage(collector.sort(encode(c, encoder, size) for c in converted(chunks, PAIRS)))

    def combine(self, combiner: Program, blocks: Iterable[Block]) -> Iterator[Chunk]:
        given = as_chunks(filter(len, blocks), PAIRS, "the map output")
        if first := next(given, None):
            counted = self.task.counted(chain([first], given), "Combine input records")
            yield from self.task.counted(combiner(counted, self.task), "Combine output records")

    def combine_partitions(self, combiner: Program, blocks: Iterable[Block]) -> Iterator[Block]:
        for number, part in enumerate(by_partition(blocks, self.job.reducers)):
            same = self.plan.partitioner and Partitioner(number + 1, Hash.LAST)
            encoder = self.plan._replace(partitioner=same).encoder()
            results = converted(self.combine(combiner, part), PAIRS)
            yield from glued(encode_all(results, encoder, self.budget.block_size))

    def sort_and_combine(self, chunks: Iterable[Chunk]) -> Iterable[Block]:
        if (combiner := self.job.combiner) is None:
            return self.sort(chunks)
        if self.job.combining is Combining.AS_HADOOP:
            return self.sort(chunks, lambda blocks: self.combine_partitions(combiner, blocks))
        self.budget = self.budget.share(1 / 2)  # one sort drains while the next fills
        if self.job.combining is Combining.ONCE:
            return self.sort(self.combine(combiner, self.sort(chunks)))
        combined = combine_in_slices(
            as_chunks(self.sort(chunks), PAIRS, "the map output"),
            lambda some: self.combine(combiner, self.sort(some)),
            self.task.home,
        )
        return self.sort(combined)


@contextmanager
def _shuffle(job: Job, task: Task) -> Iterator[_Shuffle]:
    stats = Stats()
    yield _Shuffle(job, task, SpillStore(stats, [str(task.home)], job.tuning.codec), stats)
    task.count("Spilled Records", stats.counts["spilled records"])
    task.count("Spilled Bytes", stats.counts["spilled bytes"])


def run_map(job: Job, task: Task) -> dict[int, Segment]:
    split = task.split
    assert split
    task.count("Bytes Read", split.length, "File Input Format Counters")
    records = task.counted(job.input_format.read(split, task.report_progress), "Map input records")
    output = task.counted(job.mapper(records, task), "Map output records")
    if not job.reducers:
        job.output_format.write(output, task)
        return {}

    def measured() -> Iterator[Chunk]:
        for chunk in converted(output, PAIRS):
            task.count("Map output bytes", len(chunk.data) - _EXTRA_LENGTH_BYTES * chunk.records)
            yield chunk

    path, index = f"{task.home}.run", {}
    with (
        _shuffle(job, task) as shuffle,
        reporting(f"write {quoted(path)}"),
        open(path, "xb", 0) as file,
    ):
        blocks = shuffle.sort_and_combine(measured())
        for number, part in enumerate(by_partition(blocks, job.reducers)):
            extent = write_run(file.fileno(), file.tell(), part, job.tuning.codec, quoted(path))
            task.count("Spilled Records", extent.records)
            if extent.records:
                index[number] = Segment(path, extent, job.tuning.codec)
        task.count("Map output materialized bytes", file.tell())
        task.count("Spilled Bytes", file.tell())
    return index


def run_reduce(job: Job, task: Task, segments: Sequence[Segment]) -> None:
    total = sum(segment.extent.records for segment in segments)
    task.count("Reduce shuffle bytes", sum(s.extent.end - s.extent.start for s in segments))

    def given(shuffle: _Shuffle) -> Iterator[Chunk]:
        # Keys are encoded anew, since a combiner's disorder is glued under the key before it.
        encoder, distinct = Plan(PAIRS, Order()).encoder(), FirstOfEach(1, by_group=False)
        merged = merge_runs(segments, shuffle.budget, shuffle.store, shuffle.stats)
        for chunk in as_chunks(merged, PAIRS, "the shuffle"):
            for block in encode(chunk, encoder, shuffle.budget.chunk_size):
                task.count("Reduce input groups", distinct.filter(block).records)
            task.report_progress((chunk.records_before + chunk.records) / total)
            yield chunk

    with _shuffle(job, task) as shuffle:
        output = job.reducer(task.counted(given(shuffle), "Reduce input records"), task)
        if not total:  # Hadoop runs a reducer that has no input, and throws away all it says
            task.discards_reports = True
            output = (chunk for chunk in output if total)
        job.output_format.write(task.counted(output, "Reduce output records"), task)
