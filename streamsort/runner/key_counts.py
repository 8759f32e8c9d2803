"""For --stats, the keys that the mappers write most often. The counts are exact.

Each map task writes its keys' counts to a file, and the launcher adds those up.
"""

from __future__ import annotations

import heapq
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from streamsort.engine.chunks import Chunk, from_pairs, pairs_of
from streamsort.runner.job import Job
from streamsort.runner.pairs import PAIRS, read_file, sorted_pairs
from streamsort.runner.task import Spent, Task

_SHOWN = 5
_MOST_HELD = 50_000


def counting_keys(chunks: Iterable[Chunk], job: Job, task: Task) -> Iterator[Chunk]:
    counts: Counter[bytes] = Counter()
    with open(f"{task.home}.keys", "wb") as file:

        def write_counts() -> None:
            pairs = ((key, b"%d" % count) for key, count in counts.items())
            file.writelines(chunk.data for chunk in from_pairs(pairs, PAIRS, "the counts"))
            counts.clear()

        for chunk in chunks:
            start = time.thread_time()
            _count(chunk, job, counts)
            if len(counts) > _MOST_HELD or sum(map(len, counts)) > job.tuning.memory // 8:
                write_counts()
            task.spent[Spent.SHUFFLE] -= time.thread_time() - start  # it is no part of the job
            yield chunk
        write_counts()


def _count(chunk: Chunk, job: Job, counts: Counter[bytes]) -> None:
    keys, values = chunk.format.native().split(chunk.data)
    ordering = job.settings.ordering
    if fields := ordering.leading_partition_fields:  # the others only order a key's values
        separator = ordering.field_separator or b"\t"
        keys = [separator.join(key.split(separator, fields)[:fields]) for key in keys]
    if job.records_in_value is None:
        counts.update(keys)
        return
    for key, records in zip(keys, map(job.records_in_value, values), strict=True):
        counts[key] += records


def commonest(scratch: Path) -> list[tuple[bytes, int]]:
    """Ties go to the key that comes first."""
    by_key = groupby(sorted_pairs(_counts_in(scratch)), itemgetter(0))
    totals = ((key, sum(int(count) for _, count in pairs)) for key, pairs in by_key)
    return heapq.nlargest(_SHOWN, totals, key=itemgetter(1))


def _counts_in(scratch: Path) -> Iterator[tuple[bytes, bytes]]:
    for path in scratch.glob("*.keys"):
        yield from pairs_of(read_file(path, "the counts"))
