"""What a shuffle may use. None of this bears on the output."""

from __future__ import annotations

from streamsort.engine.budget import Budget
from streamsort.engine.spills import SpillStore
from streamsort.engine.stats import Stats
from streamsort.records.sorters import SorterBase


class Resources:
    def __init__(
        self, budget: Budget, sorter: type[SorterBase], store: SpillStore, stats: Stats
    ) -> None:
        self.budget = budget
        self.sorter = sorter
        self.store = store
        self.stats = stats

    def share(self, fraction: float) -> Resources:
        """For a stage that runs while another does, and so has only part of the memory."""
        if fraction == 1:
            return self
        return Resources(self.budget.share(fraction), self.sorter, self.store, self.stats)
