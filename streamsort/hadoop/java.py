"""Values as Java prints them, which is how they appear in part files."""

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


def double_text(value: float, digits: str = "") -> str:
    if not math.isfinite(value):
        return "NaN" if math.isnan(value) else "-Infinity" if value < 0 else "Infinity"
    number = Decimal(digits or repr(value)).normalize()
    exponent = 0 if value == 0 or 1e-3 <= abs(value) < 1e7 else number.adjusted()
    text = format(number.scaleb(-exponent), "f")
    return text + ".0" * ("." not in text) + f"E{exponent}" * bool(exponent)


def _float_text(value: float) -> str:
    def survives(text: str) -> bool:
        try:
            return struct.pack("f", float(text)) == struct.pack("f", value)
        except OverflowError:
            return False

    return double_text(value, next(filter(survives, (f"{value:.{n}e}" for n in range(1, 9))), ""))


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
    return bytes([0x90 - width]) + size.to_bytes(width) + text
