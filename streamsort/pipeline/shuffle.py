"""The shuffle: where a plan becomes a list of stages. file_sort.py has the one shortcut past it.

    chunks -> encode -> sort or merge -> combine -> rank -> blocks

A stage takes blocks and gives blocks. Sorting and ranking read all of their input when they are
called; the other stages work as their output is drawn.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from threading import Event

from streamsort._core import Block
from streamsort.pipeline.chunks import Chunk, as_chunks
from streamsort.pipeline.combining import combining_for
from streamsort.pipeline.encoding import AnyEncoder, Encoded
from streamsort.pipeline.intake import encoded_ahead
from streamsort.pipeline.merge import Stage, merge_runs
from streamsort.pipeline.plan import Method, Plan, UserCombiner
from streamsort.pipeline.presorted import PresortedRun, Source, require_sorted
from streamsort.pipeline.ranking import Ranker, require_groups
from streamsort.pipeline.resources import Resources
from streamsort.pipeline.runs import Run
from streamsort.pipeline.sorting import sort

# Totals are ranked while their merge still runs, so the two share the budget.
_SHARE_FOR_RANKING_TOTALS = 1 / 8
_MOST_AWAITING_A_MERGE = 1024  # inputs, each of which takes nearly 2 KiB


def shuffle(sources: Iterable[Source], plan: Plan, resources: Resources) -> Iterable[Block]:
    resources, ranker = _with_ranker(plan, resources)
    combining = combining_for(plan, resources)
    if isinstance(plan.combiner, UserCombiner) and plan.combiner.memory_share:
        resources = resources.share(1 - plan.combiner.memory_share)
    stages: list[Stage]

    if plan.merges_as_it_reads:
        blocks = _merged(sources, plan, combining.encoder, resources)
        stages = [combining.finish]
    elif plan.method is Method.NEIGHBOURS and plan.combiner is None:
        encoded = _encoded(sources, plan, combining.encoder, resources)
        blocks, stages = encoded_ahead(encoded, resources.budget.threads), []
    elif plan.method is Method.NEIGHBOURS:
        blocks = _encoded(sources, plan, combining.encoder, resources)
        stages = [combining.finish]
    elif ranker is None:
        blocks = _encoded(sources, plan, combining.encoder, resources)
        stages = [lambda records: sort(records, resources, combining), combining.finish]
    elif plan.combiner is None:
        blocks = _encoded(sources, plan, ranker.encoder, resources)
        stages = [ranker.rank]
    else:
        blocks = _encoded(sources, plan, combining.encoder, resources)
        stages = [
            lambda records: sort(records, resources, combining),
            combining.finish,
            ranker.rank,
        ]

    for stage in stages:
        blocks = stage(blocks)
    return blocks


def _with_ranker(plan: Plan, resources: Resources) -> tuple[Resources, Ranker | None]:
    if plan.ranking is None:
        return resources, None
    if plan.combiner is None:
        return resources, Ranker(plan.ranking, plan, resources)
    ranker = Ranker(plan.ranking, plan, resources.share(_SHARE_FOR_RANKING_TOTALS))
    return resources.share(1 - _SHARE_FOR_RANKING_TOTALS), ranker


def _encoded(
    sources: Iterable[Source], plan: Plan, encoder: AnyEncoder, resources: Resources
) -> Encoded:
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
    sources: Iterable[Source], plan: Plan, encoder: AnyEncoder, resources: Resources
) -> Iterable[Block]:
    """As GNU's -m, this never sorts: a record that is out of order stays after its neighbour."""
    budget, unopened, descended = resources.budget, iter(sources), Event()

    def next_runs() -> list[PresortedRun]:
        runs: list[PresortedRun] = []
        for source in islice(unopened, _MOST_AWAITING_A_MERGE):
            earlier = islice(runs, len(runs))
            runs.append(PresortedRun(source, encoder, plan, budget, earlier, descended.set))
        return runs

    spilled: list[Run] = []
    while len(runs := next_runs()) == _MOST_AWAITING_A_MERGE:
        spilled.append(resources.store.write(merge_runs(runs, resources)))
    merged = merge_runs([*spilled, *runs], resources)
    return _unglued(merged, descended, encoder, plan, budget.block_size) if plan.unique else merged


def _unglued(
    merged: Iterable[Block], descended: Event, encoder: AnyEncoder, plan: Plan, size: int
) -> Iterator[Block]:
    """Records that descended must come apart again, to be compared with their neighbours."""
    for block in merged:
        if descended.is_set():
            yield from Encoded(as_chunks([block], plan.format, "the merge"), encoder, size)
        else:
            yield block
