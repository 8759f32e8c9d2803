"""The shuffle of a map task's output, with the job's combiner applied as the job asks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain

from streamsort._core import Block, Encoder, Hash, Partitioner
from streamsort.engine.chunks import Chunk, as_chunks, converted
from streamsort.engine.combining import UserCombiner
from streamsort.engine.delivery import by_partition
from streamsort.engine.encoding import Encoded
from streamsort.engine.keying import Keying
from streamsort.engine.resources import Resources
from streamsort.engine.shuffle import shuffle
from streamsort.engine.stats import COMBINE_INPUT_RECORDS, COMBINE_OUTPUT_RECORDS
from streamsort.runner.job import Combining, Job
from streamsort.runner.pairs import PAIRS
from streamsort.runner.slices import combine_in_slices
from streamsort.runner.task import Task


def shuffle_map_output(
    chunks: Iterable[Chunk], job: Job, task: Task, resources: Resources
) -> Iterable[Block]:
    if job.combiner is None:
        return _sorted(chunks, job, resources)
    if job.combining is Combining.AS_HADOOP:
        return _sorted(chunks, job, resources, _OnEachPartition(job, task))
    half = resources.share(1 / 2)  # one sort drains while the next fills

    def sort_and_combine(some: Iterable[Chunk]) -> Iterator[Chunk]:
        given = task.counted(_as_map_output(_sorted(some, job, half)), COMBINE_INPUT_RECORDS)
        yield from task.counted(_combined(given, job, task), COMBINE_OUTPUT_RECORDS)

    if job.combining is Combining.ONCE:
        return _sorted(sort_and_combine(chunks), job, half)
    in_order = _as_map_output(_sorted(chunks, job, half))
    return _sorted(combine_in_slices(in_order, sort_and_combine, task.home), job, half)


def _sorted(
    chunks: Iterable[Chunk], job: Job, resources: Resources, combiner: UserCombiner | None = None
) -> Iterable[Block]:
    partitioner = job.partitioner if job.reducers > 1 else None
    keying = Keying(PAIRS, job.order, partitioner)
    return shuffle(converted(chunks, PAIRS), keying, resources, combiner)


def _as_map_output(blocks: Iterable[Block]) -> Iterator[Chunk]:
    return as_chunks(filter(len, blocks), PAIRS, "the map output")


def _combined(chunks: Iterator[Chunk], job: Job, task: Task) -> Iterator[Chunk]:
    """One run of the combiner. It is not started for no records."""
    assert job.combiner
    if first := next(chunks, None):
        yield from job.combiner(chain([first], chunks), task)


class _OnEachPartition(UserCombiner):
    """As in Hadoop, what the combiner writes stays in its partition and is not sorted again."""

    may_fail_early = False  # it would fail the job on a cluster
    grouping = None

    def __init__(self, job: Job, task: Task) -> None:
        self._job = job
        self._task = task

    def apply(
        self, blocks: Iterable[Block], encoder: Encoder, resources: Resources, is_last: bool
    ) -> Iterator[Block]:
        job = self._job
        for number, part in enumerate(by_partition(blocks, job.reducers)):
            this_partition = Partitioner(number + 1, Hash.LAST) if job.reducers > 1 else None
            encoder = Keying(PAIRS, job.order, this_partition).encoder()
            results = converted(_combined(_as_map_output(part), job, self._task), PAIRS)
            yield from Encoded(results, encoder, resources.budget.block_size)
