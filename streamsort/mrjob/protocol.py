"""MessagePack inside lines. Users store this encoding: docs/formats.md defines it, for good."""

from __future__ import annotations

import math
from typing import Any

import msgpack

from streamsort.records.values import UNPACKING

_ESCAPES = [(b"\\", b"\\\\"), (b"\t", b"\\t"), (b"\n", b"\\n"), (b"\r", b"\\r")]


class MsgpackProtocol:
    """An mrjob protocol that carries bytes, and gives equal keys equal bytes."""

    def read(self, line: bytes) -> tuple[Any, Any]:
        key, value = line.split(b"\t", 1)
        return _unpack(key), _unpack(value)

    def write(self, key: Any, value: Any) -> bytes:
        return encode_key(key) + b"\t" + encode_value(value)


def encode_key(key: Any) -> bytes:
    return _escape(_canonical(key))


def encode_value(value: Any) -> bytes:
    return _escape(msgpack.packb(value))


def _canonical(key: Any) -> bytes:
    """MessagePack with a map's members in order, so that equal keys have the same bytes."""
    if isinstance(key, dict):
        members = sorted(_canonical(name) + _canonical(item) for name, item in key.items())
        return b"".join([msgpack.Packer().pack_map_header(len(key)), *members])
    if isinstance(key, list | tuple) and not isinstance(key, msgpack.ExtType):
        return b"".join([msgpack.Packer().pack_array_header(len(key)), *map(_canonical, key)])
    if isinstance(key, float):
        key = float("nan") if math.isnan(key) else key + 0.0  # one NaN, and -0.0 becomes 0.0
    return bytes(msgpack.packb(key))


def _escape(packed: bytes) -> bytes:
    for raw, escaped in _ESCAPES:
        packed = packed.replace(raw, escaped)
    return packed


def _unpack(field: bytes) -> Any:
    if b"\\" in field:
        pieces = field.split(b"\\\\")
        for raw, escaped in _ESCAPES[1:]:
            pieces = [piece.replace(escaped, raw) for piece in pieces]
        field = b"\\".join(pieces)
    return msgpack.unpackb(field, **UNPACKING)
