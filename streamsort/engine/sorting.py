"""The sort stage: threads take blocks from a stream, and fill and sort map buffers with them.

Threads share one buffer at a time and add to it in arrival order, so every run is a piece of the
input. Tallies can meet in any order, so with a built-in combiner each thread fills its own.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import count

from streamsort._core import Block
from streamsort.engine.buffers import Buffers
from streamsort.engine.combining import Shrinking
from streamsort.engine.filling import Filler
from streamsort.engine.intake import Intake
from streamsort.engine.merge import Merge
from streamsort.engine.resources import Resources
from streamsort.system import threads


def sort(
    blocks: Iterable[Block],
    resources: Resources,
    shrinking: Shrinking,
    sift: Callable[[Block], Block] | None = None,
) -> Merge:
    sorting = Sorting(blocks, resources, shrinking, sift)
    try:
        threads.run_together(sorting.work, resources.budget.threads)
    finally:
        sorting.abandon()
    return sorting.merge()


class Sorting:
    """Each of the budget's threads calls `work`. Once all have returned, the runs can be merged."""

    def __init__(
        self,
        blocks: Iterable[Block],
        resources: Resources,
        shrinking: Shrinking,
        sift: Callable[[Block], Block] | None = None,
    ) -> None:
        self._intake = Intake(blocks)
        self._buffers = Buffers(resources, shrinking)
        self._sift = sift
        self._in_arrival_order = shrinking.absorber is None
        self._run_numbers = count()
        self._shared_filler = self._new_filler()

    def work(self) -> None:
        if self._in_arrival_order:
            self._fill_shared_buffers(self._shared_filler)
        else:
            self._fill_own_buffers(self._new_filler())

    def abandon(self) -> None:
        """Let go of any thread that is still at work."""
        self._intake.abandon()

    def merge(self) -> Merge:
        return self._buffers.merge()

    def _fill_shared_buffers(self, filler: Filler) -> None:
        while taken := self._intake.take():
            ticket, blocks = taken
            self._intake.wait_for_turn(ticket)
            filler.add(blocks)
            self._intake.finish(ticket)
            self._pour(filler)
        self._intake.wait_for_all()
        self._pour(filler)
        self._flush(filler)

    def _fill_own_buffers(self, filler: Filler) -> None:
        while taken := self._intake.take():
            ticket, blocks = taken
            filler.add(blocks)
            try:
                self._pour(filler)
            except Exception:
                self._intake.wait_for_turn(ticket)  # an earlier chunk's error comes first
                raise
            self._intake.finish(ticket)
        self._flush(filler)

    def _pour(self, filler: Filler) -> None:
        while filled := filler.fill():
            self._buffers.add_run(*filled)
            del filled
            # To spill only once the shared buffer is full would keep every other thread waiting.
            if self._in_arrival_order and not self._intake.ended:
                self._buffers.spill_ahead()

    def _flush(self, filler: Filler) -> None:
        if filled := filler.flush():
            self._buffers.add_run(*filled)

    def _new_filler(self) -> Filler:
        return Filler(self._buffers, self._run_numbers, self._sift)
