"""What stands above the rows of all the inputs, kept until it is written on top of the output."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from streamsort.base.errors import quoted, reporting
from streamsort.base.sizes import KIB
from streamsort.records.dialect import Dialect
from streamsort.system.descriptors import private_file, write_all

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import IO

    from streamsort.sources.opening import Opening

_MOST_IN_MEMORY = 64 * KIB
_MOST_REMEMBERED = 10_000


class Heading:
    def __init__(
        self,
        header: bytes = b"",
        dialect: Dialect | None = None,
        preamble: Iterable[bytes] = (),
        byte_order_mark: bytes = b"",
    ) -> None:
        self.header = header
        self.dialect = dialect
        self.preamble = preamble
        self.byte_order_mark = byte_order_mark


class Preamble:
    """The lines above the headers. One that an earlier input had is not repeated.

    Only so many are remembered for that, and the lines themselves go to a temporary file, so that
    memory does not grow with the number of inputs.
    """

    def __init__(self, temporary_folder: str) -> None:
        self._temporary_folder = temporary_folder
        self._file: IO[bytes] | None = None
        self._latest = bytearray()
        self._hashes: set[int] = set()  # of lines, and of the whole top of an input

    def add(self, opening: Opening, end: int, keeps: Callable[[bytes], bool] = bool) -> None:
        whole = hash(tuple(map(hash, opening.pieces(opening.start, end))))
        if whole in self._hashes:
            return
        new = {whole}
        for line in filter(keeps, opening.lines(opening.start, end)):
            if hash(line) not in self._hashes:
                self._append(line)
                if len(new) < _MOST_REMEMBERED:
                    new.add(hash(line))
        if len(self._hashes) < _MOST_REMEMBERED:
            self._hashes |= new

    def __iter__(self) -> Iterator[bytes]:
        if self._file:
            with reporting("read a temporary file"):
                self._file.seek(0)
                while piece := self._file.read(_MOST_IN_MEMORY):
                    yield piece
        yield bytes(self._latest)

    def _append(self, line: bytes) -> None:
        self._latest += line
        if len(self._latest) > _MOST_IN_MEMORY:
            with reporting(f"write a temporary file in {quoted(self._temporary_folder)}"):
                self._file = self._file or private_file(self._temporary_folder)
                write_all(self._file.fileno(), self._latest)
            self._latest = bytearray()
