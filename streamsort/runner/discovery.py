"""Finding the files that a job's input paths stand for.

Their order is the job's input order: paths as they were given, and by name within a glob or a
folder. A path that stands for nothing is an error, and a file that is named twice is read twice.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator

from streamsort.base.errors import StorageError, UsageError, quoted
from streamsort.hadoop import globs, names
from streamsort.hadoop.job_settings import InputSettings
from streamsort.system.reading import is_visible, visible_entries


class MissingInput(StorageError):
    pass


def find_files(
    patterns: Iterable[str], settings: InputSettings, takes_hidden: bool = False
) -> Iterator[str]:
    """With `takes_hidden`, a name that starts with _ or . counts if it is given outright."""
    for pattern in map(globs.local_path, patterns):
        if takes_hidden and not is_visible(pattern) and os.path.exists(pattern):
            paths = [os.path.abspath(pattern)]
        else:
            paths = _visible_matches(pattern)
        for path in paths:
            if os.path.isdir(path):
                yield from _files_in(path, settings)
            else:
                yield path


def _visible_matches(pattern: str) -> list[str]:
    matches = globs.expand(pattern)
    if not matches and os.path.exists(pattern):  # a name like `a[1]` need not be escaped
        matches = [os.path.abspath(pattern)]
    if visible := list(filter(is_visible, matches)):
        return visible
    message = f"the input path {quoted(pattern)} does not exist"
    if matches:
        message += "; names that start with _ or . are skipped"
    raise MissingInput(message)


def files_under(folder: str) -> Iterator[str]:
    """To any depth."""
    for path in visible_entries(folder):
        yield from files_under(path) if os.path.isdir(path) else [path]


def _files_in(folder: str, settings: InputSettings) -> Iterator[str]:
    for path in visible_entries(folder):
        if not os.path.isdir(path):
            yield path
        elif settings.recursive:
            yield from files_under(path)
        elif not settings.ignore_subfolders:
            raise UsageError(
                f"the input {quoted(path)} is not a file; to read folders inside folders, "
                f"set {names.RECURSIVE}=true"
            )
