"""What this process may use: the machine's resources, or its container's where those are less."""

from __future__ import annotations

import math
import os
import resource
from functools import cache

from streamsort.system import linux

_UNLIMITED = 2**62


@cache
def usable_cpus() -> int:
    fewest = min([os.cpu_count() or 1, *linux.cpu_limits()])
    return math.ceil(fewest)  # part of a CPU is still worth a thread


@cache
def usable_memory() -> int:
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([physical, *linux.memory_limits()])


def address_space() -> int:
    return min(_soft_limit(resource.RLIMIT_AS), _soft_limit(resource.RLIMIT_DATA))


def spare_descriptors() -> int:
    """How many files a stage may open, leaving the rest for spills, children and imports."""
    return max(2, _soft_limit(resource.RLIMIT_NOFILE) // 2 - 4)


def _soft_limit(kind: int) -> int:
    soft, _ = resource.getrlimit(kind)
    return _UNLIMITED if soft == resource.RLIM_INFINITY else soft
