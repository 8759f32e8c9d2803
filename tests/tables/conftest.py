import random

import pytest

from streamsort.cli import filter
from streamsort.engine.budget import Budget
from streamsort.library import tables


@pytest.fixture
def rng(request, monkeypatch):
    """It also gives queries in this process smaller chunks and buffers than -S allows."""
    rng = random.Random(request.node.name)
    budget = Budget(threads=rng.choice([1, 2, 3]), width=rng.choice([2, 256]))
    budget.chunk_size = rng.choice([16, 100, 4000])
    budget.block_size = rng.choice([64, 1000])
    budget.slice_size = 4 * budget.block_size
    size = rng.choice([2000, 20_000, 1_000_000])
    budget.buffers = lambda one_each: (budget.threads, size)
    budget.share = lambda fraction: budget
    monkeypatch.setattr(Budget, "room_for_values", rng.choice([100, 2000, 1_000_000]))
    monkeypatch.setattr(filter, "Budget", lambda *_: budget)
    monkeypatch.setattr(tables, "Budget", lambda *_: budget)
    return rng
