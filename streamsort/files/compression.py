"""Files whose names say that they are compressed."""

from __future__ import annotations

import os
from typing import IO, cast

SUFFIXES = (".gz", ".bz2", ".xz", ".zst", ".deflate")


def is_compressed(path: str) -> bool:
    return path.endswith(SUFFIXES)


def open_compressed(file: IO[bytes], name: str, writing: bool = False) -> IO[bytes]:
    if name.endswith(".deflate"):
        from streamsort.files.deflate import DeflateReader, DeflateWriter

        return cast(IO[bytes], DeflateWriter(file) if writing else DeflateReader(file))
    from xopen import xopen

    format = os.path.splitext(name)[1][1:]
    if not writing:
        return xopen(file, "rb", threads=0, format=format)
    # Above level 1, xz needs more memory than the whole of our allowance.
    return xopen(file, "wb", compresslevel=1 if format == "xz" else None, threads=0, format=format)
