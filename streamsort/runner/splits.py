"""Finding a job's input files, and dividing them among map tasks."""

from __future__ import annotations

import glob
import os
import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from streamsort.base.errors import StorageError, UsageError, quoted, reporting
from streamsort.hadoop.properties import Properties
from streamsort.system.compression import is_compressed
from streamsort.system.reading import check_readable

_INPUT = "mapreduce.input.fileinputformat."
LOCAL_BLOCK = 32 << 20
_LEAST_WORTH_A_CORE = 1 << 20
_SLOP = 1.1  # the last split may be this much longer than the others


class MissingInput(StorageError):
    pass


class Split(NamedTuple):
    """Owns the lines that start after `start` and no later than its end, and a file's first."""

    path: str
    start: int
    length: int

    def __str__(self) -> str:
        return f"{quoted(self.path)[1:-1]}:{self.start}+{self.length}"


def local_path(uri: str) -> str:
    if re.match(r"(?!file:)[a-z][a-z0-9]*://", uri):
        raise UsageError(f"{quoted(uri)} is not on this machine; only local paths are supported")
    return re.sub("^file:(//)?(?=/)", "", uri)


def find_files(patterns: Iterable[str], properties: Properties) -> list[str]:
    recursive = properties.boolean(_INPUT + "input.dir.recursive")
    ignoring = properties.boolean(_INPUT + "input.dir.nonrecursive.ignore.subdirs")

    def inside(folder: str) -> Iterator[str]:
        with reporting(f"list {quoted(folder)}"):
            paths = _visible(os.path.join(folder, name) for name in os.listdir(folder))
        for path in paths:
            if not os.path.isdir(path):
                yield path
            elif recursive:
                yield from inside(path)
            elif not ignoring:
                raise UsageError(
                    f"the input {quoted(path)} is not a file; to read folders inside folders, "
                    f"set {_INPUT}input.dir.recursive=true"
                )

    files: list[str] = []
    for pattern in map(local_path, patterns):
        found = [pattern] if os.path.exists(pattern) else _matches(pattern)
        if not (paths := _visible(map(os.path.abspath, found))):
            hidden = "; names that start with _ or . are skipped" * bool(found)
            raise MissingInput(f"the input path {quoted(pattern)} does not exist{hidden}")
        for path in paths:
            files += inside(path) if os.path.isdir(path) else [path]
    return files


def _visible(paths: Iterable[str]) -> list[str]:
    return sorted(path for path in paths if not os.path.basename(path).startswith(("_", ".")))


def _matches(pattern: str) -> set[str]:
    if braces := re.search(r"\{([^{}]*)\}", pattern):
        before, after = pattern[: braces.start()], pattern[braces.end() :]
        return set().union(*(_matches(before + each + after) for each in braces[1].split(",")))
    return set(glob.glob(pattern.replace("[^", "[!")))


def cut_by_size(files: list[str], properties: Properties, cores: int, block: int) -> list[Split]:
    """Hadoop's splits in local mode, made smaller if that gives each of `cores` an equal share."""
    sizes = [_size(path) for path in files]
    total = sum(sizes)
    size = min(total // max(1, properties.integer("mapreduce.job.maps", 1)), block)
    if cores > 1 and size > _LEAST_WORTH_A_CORE:
        rounds = -(-total // (cores * size))
        size = max(_LEAST_WORTH_A_CORE, total // (rounds * cores))
    size = max(size, 1, properties.integer(_INPUT + "split.minsize", 1))
    splits = []
    for path, left in zip(files, sizes, strict=True):
        start = 0
        while left > size * _SLOP and not is_compressed(path):
            splits.append(Split(path, start, size))
            start, left = start + size, left - size
        splits.append(Split(path, start, left))
    return _longest_first(splits)


def whole_files(files: list[str]) -> list[Split]:
    return _longest_first(Split(path, 0, _size(path)) for path in files)


def cut_by_lines(files: list[str], lines_each: int) -> list[Split]:
    splits = []
    for path in files:
        if is_compressed(path):
            raise UsageError(f"NLineInputFormat cannot cut the compressed file {quoted(path)}")
        starts, end = [], 0
        with reporting(f"read {quoted(path)}"), open(path, encoding="latin-1", newline="") as file:
            for number, line in enumerate(file):
                starts += [end] * (number % lines_each == 0)
                end += len(line)
        # A line on a boundary belongs to the split before, so each boundary moves back a byte.
        edges = [max(0, offset - 1) for offset in [*starts, end]]
        splits += [Split(path, a, b - a) for a, b in pairwise(edges)]
    return _longest_first(splits)


def _size(path: str) -> int:
    check_readable(path)
    if path.endswith((".snappy", ".lz4")):
        raise UsageError(f"{quoted(path)} is in one of Hadoop's own block formats; use gzip")
    if not os.path.isfile(path):
        raise UsageError(f"the input {quoted(path)} is not a regular file")
    return os.path.getsize(path)


def _longest_first(splits: Iterable[Split]) -> list[Split]:
    return sorted(splits, key=lambda split: -split.length)
