"""Two things that a cluster may do otherwise: the order of a key's values, and the splits.

A job that asks for an order puts it in its keys, so records change places only with those whose
keys are equal, or are tied by the job's comparator.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby, pairwise
from operator import itemgetter

from streamsort._core import GroupBy, Grouping
from streamsort.engine.budget import LARGEST_BLOCK
from streamsort.engine.chunks import Chunk, converted, from_pairs
from streamsort.engine.encoding import Encoded
from streamsort.engine.keying import Keying
from streamsort.records.order import Order
from streamsort.runner.job import Job
from streamsort.runner.pairs import PAIRS, sorted_pairs
from streamsort.runner.split_reader import SplitReader
from streamsort.runner.splits import Split, joined
from streamsort.runner.task import Program, Task
from streamsort.system.compression import is_compressed

# Gives what a value is sorted by.
Ranking = Callable[[bytes, random.Random], bytes]

_INVERTED = bytes(reversed(range(256)))
_LEAST_CUTS = 16  # in all, so that a small input is cut between most of its lines


def ascending(value: bytes, _: random.Random) -> bytes:
    return value


def descending(value: bytes, _: random.Random) -> bytes:
    return value.translate(_INVERTED) + b"\xff"


def shuffled(_: bytes, chance: random.Random) -> bytes:
    return chance.randbytes(8)


def with_values_ordered(job: Job, rank: Ranking) -> Job:
    def reordering(program: Program) -> Program:
        def run(chunks: Iterable[Chunk], task: Task) -> Iterator[Chunk]:
            pairs = _reordered(chunks, job.order, rank)
            return program(from_pairs(pairs, PAIRS, "the shuffle"), task)

        return run

    combiner = reordering(job.combiner) if job.combiner else None
    return job._replace(combiner=combiner, reducer=reordering(job.reducer))


def _reordered(
    chunks: Iterable[Chunk], order: Order, rank: Ranking
) -> Iterator[tuple[bytes, bytes]]:
    """Sorts by the number of each group of tied records, and then by rank."""
    if order.fields:
        tied = Grouping(GroupBy.ORDER_FIELDS, len(order.fields))
    else:
        tied = Grouping(GroupBy.WHOLE_KEY)
    encoder = Keying(PAIRS, order).encoder(grouping=tied)
    blocks = Encoded(converted(chunks, PAIRS), encoder, LARGEST_BLOCK)
    records = (record for block in blocks for record in block.pairs(PAIRS.native()))
    chance = random.Random(0)
    # A record travels as one value: the length of its key, the key, and its own value.
    ranked = (
        (number.to_bytes(8) + rank(key + value, chance), len(key).to_bytes(4) + key + value)
        for number, (_, group) in enumerate(groupby(records, itemgetter(0)))
        for _, key, value in group
    )
    for _, packed in sorted_pairs(ranked):
        key_end = 4 + int.from_bytes(packed[:4])
        yield packed[4:key_end], packed[key_end:]


def with_finer_splits(job: Job) -> Job:
    """Unless the job says how its input is to be split."""
    if not job.input_format.settings.may_be_cut_anywhere:
        return job
    chance, cuts = random.Random(0), max(1, _LEAST_CUTS // max(1, len(job.splits)))
    finer = []
    for split in job.splits:
        if split.others:
            middle = len(split.pieces) // 2
            finer += [joined(split.pieces[:middle]), joined(split.pieces[middle:])]
        else:
            finer += _cut(split, job, cuts, chance)
    return job._replace(splits=finer)


def _cut(split: Split, job: Job, cuts: int, chance: random.Random) -> list[Split]:
    """At places that are left to chance, since even ones could all miss the pairs of lines."""
    settings = job.input_format.settings
    step = settings.smallest_split
    places = range(split.start + step, split.start + split.length - step + 1, step)
    if is_compressed(split.path) or not places:
        return [split]
    chosen = sorted(chance.sample(places, min(cuts, len(places))))
    pieces = (
        Split(split.file, start, end - start, split.is_first and start == split.start)
        for start, end in pairwise([split.start, *chosen, split.start + split.length])
    )
    return [piece for piece in pieces if not SplitReader(piece, settings).is_empty] or [split]
