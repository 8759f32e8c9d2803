"""Hadoop's default compression, a bare zlib stream, for which Python has no file class."""

from __future__ import annotations

import zlib
from io import RawIOBase
from typing import IO, Any


def open(file: IO[bytes], mode: str) -> RawIOBase:
    return _Writer(file) if mode == "wb" else _Reader(file)


class _Reader(RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._stream = file, zlib.decompressobj()
        self._begun = False

    def readinto(self, buffer: Any) -> int:
        while True:
            packed = self._stream.unused_data if self._stream.eof else self._stream.unconsumed_tail
            packed = packed or self._file.read(1 << 16)
            if self._stream.eof or not self._begun:  # streams may follow each other
                if not packed:
                    return 0
                self._stream, self._begun = zlib.decompressobj(), True
            if data := self._stream.decompress(packed, len(buffer)):
                buffer[: len(data)] = data
                return len(data)
            if not packed:
                raise EOFError("the file ends before its end-of-stream marker")


class _Writer(RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._stream = file, zlib.compressobj()

    def write(self, data: Any) -> int:
        self._file.write(self._stream.compress(data))
        return len(data)

    def close(self) -> None:
        if not self.closed:
            super().close()
            self._file.write(self._stream.flush())
