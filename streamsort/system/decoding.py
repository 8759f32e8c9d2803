"""Text in any of Python's codecs, read as UTF-8."""

from __future__ import annotations

import codecs
from collections.abc import Iterator

from streamsort.base.errors import UnplacedError, option, quoted
from streamsort.system.descriptors import ReadInto, pieces_of


def as_utf8(read_into: ReadInto, encoding: str, path: str) -> Iterator[bytes]:
    """All that comes before an error is given first, so that a reader can name its line."""
    decoder = codecs.getincrementaldecoder(encoding)()
    state, piece = decoder.getstate(), b""
    try:
        for piece in map(bytes, pieces_of(read_into)):
            state = decoder.getstate()
            yield decoder.decode(piece).encode()
        piece = b""
        yield decoder.decode(piece, final=True).encode()
    except UnicodeError as error:
        if piece:
            decoder.setstate(state)
            yield from _until_error(decoder, piece)
        reason = getattr(error, "reason", error)
        problem = f"this is not {quoted(encoding)} text ({reason}); check {option('encoding')}"
        raise UnplacedError(path, problem) from None


def _until_error(decoder: codecs.IncrementalDecoder, piece: bytes) -> Iterator[bytes]:
    text = bytearray()
    try:
        for at in range(len(piece)):
            text += decoder.decode(piece[at : at + 1]).encode()
    except UnicodeError:
        yield bytes(text)
