"""A job's own functions in a plain loop, with a process for each half of the input.

Nothing is encoded or sorted between them. With `mapper`, the mapper's records are only dropped,
which is the floor for any runner. Usage: python -m benchmarks.job_floor SCRIPT INPUT all|mapper
"""

from __future__ import annotations

import os
import runpy
import sys
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import chain
from multiprocessing import get_context
from typing import Any

from mrjob.job import MRJob

Pairs = Iterable[tuple[Any, Any]]
BATCH = 1 << 20


def applied(step: Any, role: str, pairs: Pairs) -> Iterator[tuple[Any, Any]]:
    method, first, last = (step[role + suffix] for suffix in ("", "_init", "_final"))
    yield from (first and first()) or ()
    for key, value in pairs:
        yield from method(key, value) or ()
    yield from (last and last()) or ()


def grouped(pairs: Pairs) -> Pairs:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups.items()


def lines_of_half(path: str, half: int) -> Iterator[bytes]:
    with open(path, "rb") as file:
        file.seek(os.path.getsize(path) // 2)
        middle = file.tell() + len(file.readline())
        file.seek(middle * half)
        left = os.path.getsize(path) - middle if half else middle
        while left:
            lines = file.read(min(left, BATCH))
            lines += b"" if lines.endswith(b"\n") else file.readline()
            left -= len(lines)
            yield from lines.splitlines()


def map_half(half: int) -> list[tuple[Any, Any]]:
    step = job.steps()[0]
    mapped = applied(step, "mapper", map(job.input_protocol().read, lines_of_half(path, half)))
    if functions == "mapper":
        return list(deque(mapped, maxlen=0))
    return list(applied(step, "combiner", grouped(mapped)))


if __name__ == "__main__":
    script, path, functions = sys.argv[1:]
    classes = (each for each in runpy.run_path(script).values() if isinstance(each, type))
    job = [each for each in classes if issubclass(each, MRJob)][-1]([])
    with ProcessPoolExecutor(2, get_context("fork")) as pool:
        results: Pairs = chain(*pool.map(map_half, range(2)))
    for step in job.steps():
        results = list(applied(step, "reducer", grouped(results)))
    write = job.output_protocol().write
    sys.stdout.buffer.writelines(write(key, value) + b"\n" for key, value in results)
