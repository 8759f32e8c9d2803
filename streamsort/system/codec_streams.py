"""Reading and writing through a codec.

A compressed file is a sequence of streams, and every byte of it must belong to one or be padding
that the codec's own tool accepts. Codecs get their input in steps of one size, so that neither
their output nor the place where they notice damage depends on buffers or on timing.
"""

from __future__ import annotations

from collections.abc import Iterator

from streamsort.base.errors import StorageError, quoted
from streamsort.base.sizes import KIB
from streamsort.system.compression import Codec
from streamsort.system.descriptors import ReadInto

TYPE_CHECKING = False
if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

    from streamsort.system.descriptors import Write

STEP = 64 * KIB
# ISA-L loses its place in a gzip header that comes in two pieces.
_ROOM_FOR_HEADER = 16 * KIB


class Decompressor:
    def __init__(self, read_into: ReadInto, codec: Codec, path: str) -> None:
        self._read_packed = read_into
        self._codec = codec
        self._path = path
        self._pieces = self._decode_streams()
        self._piece = memoryview(b"")
        self._failure: StorageError | None = None

    def read_into(self, buffer: memoryview) -> int:
        """All that comes before any damage is read before the damage is reported."""
        filled = 0
        try:
            while filled < len(buffer):
                self._piece = self._piece or memoryview(next(self._pieces, b""))
                if not self._piece:
                    break
                count = min(len(self._piece), len(buffer) - filled)
                buffer[filled : filled + count] = self._piece[:count]
                self._piece = self._piece[count:]
                filled += count
        except StorageError as error:
            self._failure = error
        if self._failure and not filled:
            raise self._failure
        return filled

    def _decode_streams(self) -> Iterator[bytes]:
        packed = self._next_step()
        if not packed:
            raise self._damaged("the file is empty")
        while packed:
            while len(packed) < _ROOM_FOR_HEADER and (more := self._next_step()):
                packed += more
            decoder = self._codec.decoder()
            while not decoder.eof:
                try:
                    piece = decoder.decompress(packed, STEP)
                except Exception as error:  # each library has its own
                    raise self._damaged(str(error)) from error
                if piece:
                    yield piece
                is_hungry = decoder.needs_input and not (decoder.eof or piece)
                packed = self._next_step() if is_hungry else b""
                if is_hungry and not packed:
                    raise self._damaged("the file is cut short, or has other data at its end")
            packed = self._start_of_next_stream(decoder.unused_data)

    def _start_of_next_stream(self, packed: bytes) -> bytes:
        zeros = 0
        while not (unpadded := packed.lstrip(b"\0")):
            zeros += len(packed)
            if not (packed := self._next_step()):
                break
        zeros += len(packed) - len(unpadded)
        if zeros and not self._codec.allows_padding(zeros, not unpadded):
            raise self._damaged("there are stray zero bytes after a stream")
        return unpadded

    def _next_step(self) -> bytes:
        step = memoryview(bytearray(STEP))
        filled = 0
        while filled < STEP and (count := self._read_packed(step[filled:])):
            filled += count
        return bytes(step[:filled])

    def _damaged(self, why: str) -> StorageError:
        return StorageError(f"cannot decompress {quoted(self._path)} as {self._codec.name}: {why}")


class Compressor:
    def __init__(self, write: Write, codec: Codec) -> None:
        self._write_packed = write
        self._encoder = codec.encoder()
        self._step = bytearray()

    def write(self, *pieces: ReadableBuffer) -> None:
        for piece in pieces:
            self._add(memoryview(piece))

    def _add(self, rest: memoryview) -> None:
        while len(rest) >= (room := STEP - len(self._step)):
            self._step += rest[:room]
            rest = rest[room:]
            self._write_packed(self._encoder.compress(self._step))
            self._step.clear()
        self._step += rest

    def finish(self) -> None:
        self._write_packed(self._encoder.compress(self._step) + self._encoder.flush())
