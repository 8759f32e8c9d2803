"""The shuffle: where a plan becomes a list of stages. file_sort.py has the one shortcut past it.

    chunks -> encode -> sort or merge -> combine -> rank -> blocks

A stage takes blocks and gives blocks. Sorting and ranking read all of their input when they are
called; the other stages work as their output is drawn.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from threading import Event

from streamsort._core import Block, Encoder
from streamsort.engine.chunks import Chunk, as_chunks
from streamsort.engine.combining import combining_for
from streamsort.engine.encoding import Encoded
from streamsort.engine.merge import Stage
from streamsort.engine.plan import Method, Plan, UserCombiner
from streamsort.engine.presorted import Source, merge_presorted, require_sorted
from streamsort.engine.ranking import Ranker, require_groups, shares_for_ranking
from streamsort.engine.resources import Resources
from streamsort.engine.sorting import sort


def shuffle(sources: Iterable[Source], plan: Plan, resources: Resources) -> Iterable[Block]:
    for_ranking = resources
    if plan.ranking:
        resources, for_ranking = shares_for_ranking(resources, plan.combiner is not None)
    combining = combining_for(plan, resources)
    if isinstance(plan.combiner, UserCombiner) and plan.combiner.memory_share:
        resources = resources.share(1 - plan.combiner.memory_share)

    only_ranks = plan.ranking is not None and plan.combiner is None  # which is itself a sort
    stages: list[Stage] = []
    if not (only_ranks or plan.merges_as_it_reads or plan.method is Method.NEIGHBOURS):
        stages.append(lambda blocks: sort(blocks, resources, combining))
    if not only_ranks:
        stages.append(combining.finish)
    if plan.ranking:
        stages.append(Ranker(plan.ranking.limit, plan.unique, for_ranking).rank)

    encoder = plan.encoder_for(plan.ranking) if only_ranks else combining.encoder
    blocks = (_merged if plan.merges_as_it_reads else _encoded)(sources, plan, encoder, resources)
    for stage in stages:
        blocks = stage(blocks)
    return blocks


def _encoded(
    sources: Iterable[Source], plan: Plan, encoder: Encoder, resources: Resources
) -> Iterable[Block]:
    """The sources one after another."""
    budget = resources.budget
    inputs: Iterable[Iterable[Chunk]] = (source.chunks for source in sources)
    if plan.method is Method.MERGE:
        # Totals and ranks need order. Checking it file by file, before any result is written,
        # blames the same record whatever the buffer's size.
        checker = plan.checking_encoder()
        inputs = (require_sorted(chunks, checker, budget.block_size) for chunks in inputs)
    chunks = require_groups(chain.from_iterable(inputs), plan)
    return Encoded(chunks, encoder, budget.encoded_size)


def _merged(
    sources: Iterable[Source], plan: Plan, encoder: Encoder, resources: Resources
) -> Iterable[Block]:
    """As in GNU sort, this never sorts: a record that is out of order stays after its neighbour."""
    descended, size = Event(), resources.budget.block_size
    merged = merge_presorted(sources, encoder, plan.key_field_count, resources, descended.set)
    return _unglued(merged, descended, encoder, plan, size) if plan.unique else merged


def _unglued(
    merged: Iterable[Block], descended: Event, encoder: Encoder, plan: Plan, size: int
) -> Iterator[Block]:
    """Records that descended must come apart again, to be compared with their neighbours."""
    for block in merged:
        if descended.is_set():
            yield from Encoded(as_chunks([block], plan.format, "the merge"), encoder, size)
        else:
            yield block
