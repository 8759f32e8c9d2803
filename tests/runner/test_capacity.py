"""Tasks and their buffers fit together in the memory that the process may use."""

from itertools import product
from pathlib import Path

import pytest

from streamsort.base.sizes import MIB
from streamsort.hadoop import names
from streamsort.hadoop.properties import Properties
from streamsort.runner.capacity import TASK_OVERHEAD
from streamsort.runner.streaming import Streaming
from streamsort.system import limits


@pytest.fixture
def plan(monkeypatch):
    def job(megabytes, cores, properties=(), combiner=None):
        monkeypatch.setattr(limits, "usable_memory", lambda: megabytes * MIB)
        monkeypatch.setattr(limits, "usable_cpus", lambda: cores)
        return Streaming(["in"], "out", Properties(properties), "cat", combiner).job()

    Path("in").touch()
    return job


def test_all_tasks_fit(plan):
    choices = [(), [(names.BUFFER_MB, "2000")], [(names.LOCAL_REDUCES, "99")]]
    for case in product([128, 300, 1024, 9000], [1, 2, 64], choices, [None, "cat"]):
        megabytes, _, _, combiner = case
        job = plan(*case)
        tasks = max(job.capacity.maps_at_once, job.capacity.reduces_at_once)
        buffers = 2 if combiner else 1
        assert 0 < tasks * (buffers * job.tuning.memory + TASK_OVERHEAD) <= megabytes * MIB, case


def test_ample_memory_changes_nothing(plan):
    job = plan(16_000, 8)
    assert (job.capacity.maps_at_once, job.tuning.memory) == (8, 100 * MIB)


def test_a_default_buffer_gives_way_to_cores_and_a_chosen_one_does_not(plan):
    assert plan(1024, 8).capacity.maps_at_once == 8
    chosen = plan(1024, 8, [(names.BUFFER_MB, "300")])
    assert (chosen.capacity.maps_at_once, chosen.tuning.memory) == (2, 300 * MIB)
