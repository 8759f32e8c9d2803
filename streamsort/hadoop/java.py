"""Values as Java decodes and prints them, which is how they appear in part files.

Each function gives what Hadoop gives for the same bytes, however ill-formed they are as UTF-8.
"""

from __future__ import annotations

import math
import re
import struct
from decimal import Decimal
from typing import Any

from streamsort.records import typedbytes
from streamsort.records.typedbytes import Code

_SURROGATE = re.compile(rb"\xed[\xa0-\xbf][\x80-\xbf]?")


def decode(data: bytes) -> str:
    """Python would make three replacement characters of an encoded surrogate; Java makes one."""
    return _SURROGATE.sub(b"\xff", data).decode(errors="replace")


def double_text(value: float) -> str:
    return _number_text(value, repr(value))


def _float_text(value: float) -> str:
    """With the fewest digits that tell it from every other 32-bit float."""

    def reads_back(digits: str) -> bool:
        try:
            return struct.pack("f", float(digits)) == struct.pack("f", value)
        except OverflowError:
            return False

    candidates = (f"{value:.{places}e}" for places in range(1, 9))
    return _number_text(value, next(filter(reads_back, candidates), repr(value)))


def _number_text(value: float, digits: str) -> str:
    """Java always writes a point, and an exponent outside the range from 0.001 to 10 million."""
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    number = Decimal(digits).normalize()
    exponent = 0 if value == 0 or 1e-3 <= abs(value) < 1e7 else number.adjusted()
    text = format(number.scaleb(-exponent), "f")
    if "." not in text:
        text += ".0"
    return f"{text}E{exponent}" if exponent else text


def typedbytes_text(data: bytes) -> bytes:
    def build(code: int, content: Any) -> str:
        match code:
            case Code.BOOL:
                return str(content).lower()
            case Code.BYTE | Code.INT | Code.LONG:
                return str(content)
            case Code.FLOAT:
                return _float_text(content)
            case Code.DOUBLE:
                return double_text(content)
            case Code.STRING:
                return decode(content)
            case Code.VECTOR | Code.LIST:
                return f"[{', '.join(content)}]"
            case Code.MAP:
                return "{" + ", ".join(map("=".join, content)) + "}"
        return str(content.hex())

    return str(typedbytes.walk(data, build)).encode()


def rawbytes_text(data: bytes) -> bytes:
    return data.hex(" ").encode()


def serialized_text(text: bytes) -> bytes:
    """A Text as a Writable: its length in Hadoop's variable width, then its bytes."""
    size = len(text)
    if size < 128:
        return bytes([size]) + text
    width = (size.bit_length() + 7) // 8
    marker = 0x90 - width  # as a signed byte, -113 announces one byte of length, and so on down
    return bytes([marker]) + size.to_bytes(width) + text
