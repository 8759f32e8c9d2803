"""The arguments that the library's functions have in common."""

from __future__ import annotations

from collections.abc import Mapping

from streamsort.base.errors import RecordError, UsageError
from streamsort.base.sizes import parse_size
from streamsort.system.limits import usable_memory


def bytes_in(buffer_size: int | str) -> int:
    if isinstance(buffer_size, str):
        return parse_size(buffer_size, usable_memory())
    if not isinstance(buffer_size, int) or buffer_size < 0:
        raise UsageError(f"buffer_size must be a number of bytes, not {buffer_size!r}")
    return buffer_size


def refuse_mapping(pairs: object) -> None:
    if isinstance(pairs, Mapping):
        raise RecordError("a mapping gives only its keys, and not pairs; pass its .items()")
