"""Telling from its first bytes that an input is not the plain records that its name suggests.

No more is read than it takes to tell, so a slow pipe is not kept waiting.
"""

from __future__ import annotations

from io import BytesIO

from streamsort.base.errors import StorageError, option, quoted
from streamsort.system.compression import CODECS, Codec
from streamsort.system.descriptors import ReadInto

LONGEST_SIGNATURE = 16

_OTHER_PACKAGINGS = {
    b"PK\3\4": "zip",
    b"7z\xbc\xaf\x27\x1c": "7-Zip",
    b"\x04\x22\x4d\x18": "lz4",
    b"\x1f\x9d\x90": "compress",
    b"\x5d\0\0\x80\0": "lzma",
    b"LZIP\1": "lzip",
    b"\x89LZO\0": "lzop",
    b"\xff\6\0\0sNaPpY": "snappy",
}
_ANY_SIGNATURE = (*(each for codec in CODECS for each in codec.signatures), *_OTHER_PACKAGINGS)
# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
_BYTE_ORDER_MARKS = {
    b"\xff\xfe\0\0": "UTF-32",
    b"\0\0\xfe\xff": "UTF-32",
    b"\xff\xfe": "UTF-16",
    b"\xfe\xff": "UTF-16",
}
_ORDINARY = frozenset(b"\t\r\n" + bytes(range(ord(" "), 256)))
_CHARACTERS_TO_TELL = 16


class Lookahead:
    """A reader whose first bytes can be looked at before they are read."""

    def __init__(self, read_into: ReadInto) -> None:
        self._read_into = read_into
        self._head = b""
        self._ended = False

    def byte(self, index: int) -> int | None:
        while len(self._head) <= index and not self._ended:
            more = memoryview(bytearray(64))
            count = self._read_into(more)
            self._head += more[:count]
            self._ended = count == 0
        return self._head[index] if index < len(self._head) else None

    def starts_with(self, *signatures: bytes) -> bool:
        """With any of them."""
        while not (self._ended or self._head.startswith(signatures) or self._rules_out(signatures)):
            self.byte(len(self._head))
        return self._head.startswith(signatures)

    def _rules_out(self, signatures: tuple[bytes, ...]) -> bool:
        is_long_enough = len(self._head) >= LONGEST_SIGNATURE
        return is_long_enough or not any(each.startswith(self._head) for each in signatures)

    def read_into(self, buffer: memoryview) -> int:
        if not self._head:
            return 0 if self._ended else self._read_into(buffer)
        count = min(len(buffer), len(self._head))
        buffer[:count], self._head = self._head[:count], self._head[count:]
        return count


def compression_of(content: Lookahead) -> Codec | None:
    if not content.starts_with(*_ANY_SIGNATURE):
        return None
    return next((c for c in CODECS if content.starts_with(*c.signatures)), None)


def refuse_packed(content: Lookahead, path: str) -> None:
    if not content.starts_with(*_ANY_SIGNATURE):
        return
    if codec := compression_of(content):
        raise StorageError(
            f"{quoted(path)} holds {codec.name} data that its name does not account for; "
            f"unpack it, or give a file of that compression the suffix {codec.suffix}"
        )
    for signature, name in _OTHER_PACKAGINGS.items():
        if content.starts_with(signature):
            raise StorageError(f"{quoted(path)} is compressed with {name}; unpack it first")


def refuse_wide_text(
    content: Lookahead, path: str, has_nuls: bool, can_decode: bool = False
) -> None:
    """`has_nuls` says that NUL divides the lines or fields, so that it is no sign of UTF-16."""
    marked = (name for mark, name in _BYTE_ORDER_MARKS.items() if content.starts_with(mark))
    encoding = next(marked, None)
    if not (encoding or has_nuls):
        if _is_unmarked_utf16(content, low=0, high=1):
            encoding = "UTF-16LE"
        elif _is_unmarked_utf16(content, low=1, high=0):
            encoding = "UTF-16BE"
    if encoding:
        advice = f"convert it with iconv -f {encoding} -t UTF-8"
        if can_decode:
            advice = f"say {option('encoding', encoding.lower())}"
        raise StorageError(f"{quoted(path)} is {encoding} text; {advice}")


def is_plain_text(head: bytes) -> bool:
    """Whether nothing here would unpack or refuse an input that starts so."""
    content = Lookahead(BytesIO(head).readinto)
    try:
        refuse_packed(content, "")
        refuse_wide_text(content, "", has_nuls=False)
    except StorageError:
        return False
    return True


def _is_unmarked_utf16(content: Lookahead, low: int, high: int) -> bool:
    """Whether every other byte is NUL, for long enough or through a short file of whole lines."""
    characters = bytearray()
    for start in range(0, 2 * _CHARACTERS_TO_TELL, 2):
        if content.byte(start) is None:
            if not characters.endswith(b"\n"):
                return False
            break
        character = content.byte(start + low)
        if character is None or character not in _ORDINARY or content.byte(start + high) != 0:
            return False
        characters.append(character)
    return not characters.isspace()  # NUL, tab, NUL, LF is a line of MsgpackProtocol
