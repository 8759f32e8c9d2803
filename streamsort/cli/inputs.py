"""The files that the command line names."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import closing

from streamsort.base.errors import UsageError, quoted
from streamsort.cli.arguments import Arguments
from streamsort.sources.files import Paths, label
from streamsort.system.descriptors import pieces_of
from streamsort.system.reading import STDIN, InputFile


def input_paths(arguments: Arguments) -> Paths:
    named = _listed_paths(arguments) if "files0-from" in arguments else arguments.files or [STDIN]
    is_as_gnu = arguments.only("order") == "gnu"  # which refuses a folder
    return Paths(named) if is_as_gnu else Paths.with_folders(named)


def _listed_paths(arguments: Arguments) -> Iterator[str]:
    listing = arguments.last("files0-from", "")
    if arguments.files:
        raise UsageError(f"{quoted(arguments.files[0])} cannot go with --files0-from")
    with closing(InputFile(listing)) as file:
        names = b"".join(map(bytes, pieces_of(file.read_into))).removesuffix(b"\0") + b"\0"
    start = number = 0
    while start < len(names):
        name, number = names[start : names.index(0, start)], number + 1
        if not name or name == b"-":
            raise UsageError(f"{label(listing)}:{number}: {quoted(name)} is not a file name")
        start += len(name) + 1
        yield os.fsdecode(name)
