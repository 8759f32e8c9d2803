"""When the filter's records are CSV rows, and which bytes then end a field."""

from __future__ import annotations

from collections.abc import Sequence

from streamsort.cli.arguments import Arguments
from streamsort.system.compression import codec_named_by

_USUAL_DELIMITERS = b",;\t|"


def csv_delimiters(arguments: Arguments, paths: Sequence[str], separator: bytes) -> bytes:
    """Empty if the records are not CSV rows. `separator` is the user's, if they gave one."""
    if "format" in arguments or arguments.only("order") == "gnu" or b'"' in separator:
        return b""
    is_table = "header" in arguments and separator in (b",", b";")
    # A file's name says nothing about what a mapper makes of it.
    is_named = "mapper" not in arguments and any(map(_has_csv_name, paths))
    if not (is_table or is_named):
        return b""
    # Any other -t may be meant to cut inside the fields.
    is_usual = len(separator) == 1 and separator in _USUAL_DELIMITERS
    return separator if is_usual else _USUAL_DELIMITERS + separator


def _has_csv_name(path: str) -> bool:
    name = path.lower()
    codec = codec_named_by(name)
    return name.removesuffix(codec.suffix if codec else "").endswith(".csv")
