"""How many tasks run at once, and how large a buffer each gets, so that all fit in memory.

Where memory is short, a buffer that the user did not choose shrinks first, since a few more
spills cost less than an idle core. Then fewer tasks run at once. A buffer that the user chose
shrinks only if a single task would not fit.
"""

from __future__ import annotations

from typing import NamedTuple

from streamsort.base.sizes import MIB
from streamsort.hadoop.job_settings import JobSettings
from streamsort.system import limits

# What a task needs beside its buffer: 24 MiB of its own, and an interpreter for its command.
TASK_OVERHEAD = 64 * MIB
_SMALLEST_WORTH_A_CORE = 16 * MIB
_SMALLEST_BUFFER = 1 * MIB
_DESCRIPTORS_PER_TASK = 6


class Capacity(NamedTuple):
    cores: int
    maps_at_once: int
    reduces_at_once: int
    buffer: int


def fit(settings: JobSettings, parallel: int | None, has_combiner: bool) -> Capacity:
    """`parallel` is the most tasks that the user wants at once, whatever the properties say."""
    cores = parallel or limits.usable_cpus()
    room = limits.usable_memory() * 3 // 4  # the rest is for the launcher and the page cache
    buffers = 2 if has_combiner else 1  # a combiner may gather as much again
    wanted = settings.tuning.memory
    if settings.reducers == 0:
        needed = 0
    elif settings.tuning.memory_was_chosen:
        needed = wanted
    else:
        needed = min(wanted, _SMALLEST_WORTH_A_CORE)

    fit_in_memory = room // (buffers * needed + TASK_OVERHEAD)
    fit_in_descriptors = limits.spare_descriptors() // _DESCRIPTORS_PER_TASK + 1
    most = max(1, min(fit_in_memory, fit_in_descriptors, parallel or fit_in_memory))
    maps = min(settings.maps_at_once.on(cores), most)
    reduces = min(settings.reduces_at_once.on(cores), most)

    share = (room // max(maps, reduces) - TASK_OVERHEAD) // buffers
    return Capacity(cores, maps, reduces, min(wanted, max(share, _SMALLEST_BUFFER)))
