"""Chunks to blocks: each record gets the key by which it sorts, or an error that explains it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from operator import itemgetter

from streamsort._core import BadRecord, Block, Cause, Encoder
from streamsort.base.errors import RecordError, option, quoted, shown
from streamsort.engine.chunks import Chunk
from streamsort.records.formats import RecordFormat

NAME_THE_SEPARATOR = f"name the separator with {option('field-separator')}"


class ChunkEncoder:
    """An encoder that needs more of a chunk than its bytes, as a table's does."""

    def pieces(self, chunk: Chunk, block_size: int) -> Iterator[tuple[Block, int]]:
        """Each block, and the offset in the chunk at which its records end."""
        raise NotImplementedError


AnyEncoder = Encoder | ChunkEncoder


class Batched:
    """Blocks in batches, which threads may take in turn and then go through at the same time."""

    def __init__(self, batches: Iterator[Iterator[Block]]) -> None:
        self._batches = batches

    @staticmethod
    def of(blocks: Iterable[Block]) -> Batched:
        return blocks if isinstance(blocks, Batched) else Batched(iter([each]) for each in blocks)

    def __iter__(self) -> Iterator[Block]:
        return chain.from_iterable(self._batches)

    def batches(self) -> Iterator[Iterator[Block]]:
        return self._batches


class Encoded(Batched):
    """Taking a batch reads a chunk, and going through it encodes that chunk."""

    def __init__(self, chunks: Iterable[Chunk], encoder: AnyEncoder, block_size: int) -> None:
        super().__init__(encode(chunk, encoder, block_size) for chunk in chunks)


def encode(chunk: Chunk, encoder: AnyEncoder, block_size: int) -> Iterator[Block]:
    return map(itemgetter(0), pieces(chunk, encoder, block_size))


def pieces(chunk: Chunk, encoder: AnyEncoder, block_size: int) -> Iterator[tuple[Block, int]]:
    """Each block, and the offset in the chunk at which its records end."""
    if isinstance(encoder, ChunkEncoder):
        yield from encoder.pieces(chunk, block_size)
        return
    start = 0
    while start < len(chunk.data):
        try:
            block, used = encoder.encode(chunk.data[start:], block_size)
        except BadRecord as error:
            message, cause, text, offset = error.args
            block, _ = encoder.encode(chunk.data[start : start + offset], block_size)
            yield block, start + offset  # the records before the bad one
            raise _explain(chunk, start + offset, message, cause, text) from None
        start += used
        yield block, start


def shown_in(format: RecordFormat, raw: bytes) -> str:
    """A key or a value as its writer knew it, and not as the format packed it."""
    if format.is_text:
        return quoted(raw)
    from streamsort.records.values import codec_for

    try:
        return shown(codec_for(format).decode(raw))
    except (ValueError, TypeError):  # the format allows it, but Python has no such value
        return quoted(raw)


def _explain(chunk: Chunk, offset: int, message: str, cause: Cause, text: bytes) -> RecordError:
    format = chunk.format
    if cause is Cause.NO_VALUE:
        message = f"{quoted(text)} has no value after {_describe_key(format)}"
    elif cause is Cause.NOT_A_NUMBER and format.is_text:
        advice = _why_not_a_number(text.strip(), format, chunk.number(offset) == 1)
        message = "; ".join([f"the value {quoted(text)} {message}", *advice])
    elif cause is Cause.NOT_A_NUMBER:
        _, values = format.native().split(chunk.data[offset:])
        message = f"the value {shown_in(format, values[0])} {message}"
    return RecordError(f"{chunk.place(offset)}: {message}")


def _describe_key(format: RecordFormat) -> str:
    separator = quoted(format.separator)
    if format.key_fields == 1:
        return f"{separator}; {NAME_THE_SEPARATOR}"
    return (
        f"{format.key_fields} key fields that end in {separator}; "
        f"{NAME_THE_SEPARATOR}, or lower {option('key-fields')}"
    )


def _why_not_a_number(value: bytes, format: RecordFormat, on_first_line: bool) -> list[str]:
    if b"\r" in value:
        return ["if lines end in CR alone, pipe the file through tr '\\r' '\\n'"]
    if b"\0" in value:
        return ["if the file is UTF-16, convert it with iconv"]
    reasons = {
        f"if the key has more fields, say so with {option('key-fields')}": format.separator
        in value,
        "quotes are removed only in CSV": value.startswith(b'"') and not format.is_csv,
        "a number has no commas": b"," in value and b"," not in format.separator,
        f"if this line is a header, add {option('header', True)}": on_first_line,
    }
    return [reason for reason, applies in reasons.items() if applies]
