"""Hadoop's typed bytes as Python objects. The core has already checked what is decoded here."""

from __future__ import annotations

import struct
from collections.abc import Callable
from enum import IntEnum
from io import BytesIO
from typing import Any


class Code(IntEnum):
    BYTES = 0
    BYTE = 1
    BOOL = 2
    INT = 3
    LONG = 4
    FLOAT = 5
    DOUBLE = 6
    STRING = 7
    VECTOR = 8
    LIST = 9
    MAP = 10
    END_OF_LIST = 255


_FIXED: dict[int, struct.Struct] = {
    code: struct.Struct(">" + letter) for code, letter in enumerate("b?iqfd", start=Code.BYTE)
}


def walk(data: bytes, build: Callable[[int, Any], Any]) -> Any:
    """Call `build(code, content)` on each object, innermost first, and return the last result."""
    stream = BytesIO(data)

    def read() -> Any:
        code = stream.read(1)[0]
        if code in _FIXED:
            return build(code, *_FIXED[code].unpack(stream.read(_FIXED[code].size)))
        if code == Code.LIST:
            items = []
            while data[stream.tell()] != Code.END_OF_LIST:
                items.append(read())
            stream.read(1)
            return build(code, items)
        size = int.from_bytes(stream.read(4))
        if code == Code.VECTOR:
            return build(code, tuple(read() for _ in range(size)))
        if code == Code.MAP:
            return build(code, [(read(), read()) for _ in range(size)])
        return build(code, stream.read(size))

    return read()


def decode(data: bytes) -> Any:
    def build(code: int, content: Any) -> Any:
        if code == Code.STRING:
            return content.decode(errors="surrogateescape")
        return dict(content) if code == Code.MAP else content

    return walk(data, build)


def encode(value: Any) -> bytes:
    def fixed(code: Code) -> bytes:
        return bytes([code]) + _FIXED[code].pack(value)

    def sized(code: Code, size: int, content: bytes) -> bytes:
        return struct.pack(">Bi", code, size) + content

    match value:
        case bool():
            return fixed(Code.BOOL)
        case int():
            return fixed(Code.INT if -(2**31) <= value < 2**31 else Code.LONG)
        case float():
            return fixed(Code.DOUBLE)
        case bytes():
            return sized(Code.BYTES, len(value), value)
        case str():
            text = value.encode(errors="surrogateescape")
            return sized(Code.STRING, len(text), text)
        case tuple():
            return sized(Code.VECTOR, len(value), b"".join(map(encode, value)))
        case list():
            return b"%c%b%c" % (Code.LIST, b"".join(map(encode, value)), Code.END_OF_LIST)
        case dict():
            members = b"".join(encode(key) + encode(item) for key, item in value.items())
            return sized(Code.MAP, len(value), members)
    raise TypeError(f"typedbytes cannot hold a {type(value).__name__}")
