"""When the filter's records are CSV rows, and which bytes then end a field."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import closing

from streamsort.base.errors import StreamsortError
from streamsort.cli.arguments import Arguments
from streamsort.records.formats import USUAL_DELIMITERS, outside_quotes
from streamsort.system.compression import suffix_of
from streamsort.system.descriptors import pieces_of
from streamsort.system.reading import InputFile

_SAMPLE_SIZE = 32 << 10


def csv_delimiters(arguments: Arguments, paths: Sequence[str], separator: bytes) -> bytes:
    """Empty if the records are not CSV rows. `separator` is the user's, if they gave one."""
    if "format" in arguments or arguments.only("order") == "gnu" or b'"' in separator:
        return b""
    if "header" in arguments and separator in (b",", b";"):
        return separator
    named = [path for path in paths if suffix_of(path) == ".csv"]
    if not named or "mapper" in arguments:  # a name says nothing about what a mapper writes
        return b""
    if separator in USUAL_DELIMITERS:
        return separator
    # Any other -t may be meant to cut inside the file's own fields, as in -t@.
    sample = next(filter(None, map(_start_of, named)), b"")
    return _in_most_rows(sample) or separator or b","


def _start_of(path: str) -> bytes:
    if not os.path.isfile(path):  # a pipe can be read only once
        return b""
    try:
        with closing(InputFile(path)) as file:
            file.decompress_by_content()
            return bytes(next(pieces_of(file.read_into), b"")[:_SAMPLE_SIZE])
    except StreamsortError:  # which is reported in its turn, when the file is read
        return b""


def _in_most_rows(sample: bytes) -> bytes:
    rows = [row for row in outside_quotes(sample).splitlines() if row and not row.startswith(b"#")]
    return b"".join(
        delimiter
        for delimiter in USUAL_DELIMITERS
        if sum(delimiter in row for row in rows) > len(rows) / 2
    )
