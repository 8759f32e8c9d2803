"""Files whose names say that they are compressed."""

from __future__ import annotations

import os
import sys

from streamsort.base.hints import IO

_MODULES = {
    ".gz": "isal.igzip",
    ".bz2": "bz2",
    ".xz": "lzma",
    ".zst": "compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd",
    ".deflate": "streamsort.system.deflate",
}


def is_compressed(path: str) -> bool:
    return path.endswith(tuple(_MODULES))


def open_compressed(file: IO[bytes], name: str, writing: bool = False) -> IO[bytes]:
    from importlib import import_module

    suffix = os.path.splitext(f"_{os.path.basename(name)}")[1]
    # At higher presets, xz needs more memory than the whole of our allowance.
    options = {"preset": 0} if writing and suffix == ".xz" else {}
    codec = import_module(_MODULES[suffix])
    opened: IO[bytes] = codec.open(file, "wb" if writing else "rb", **options)
    return opened
