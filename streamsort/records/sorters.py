"""The sort algorithms. One base owns the buffer, and each algorithm adds only its sort."""

from __future__ import annotations

from streamsort._core import ALGORITHMS, Algorithm, MapBuffer
from streamsort.base import plugins
from streamsort.base.errors import PluginError, UsageError, quoted
from streamsort.base.hints import ClassVar


class SorterBase:
    """Subclass this and define `sort`. An instance sorts one buffer, and several may run at once.

    `offsets` is a writable memoryview of unsigned 32-bit integers, one for each record.
    `data` is the buffer that they point into; docs/library.md has its layout.
    """

    offsets: memoryview
    data: memoryview

    # Peak memory as a multiple of the buffer, which is made smaller to match.
    memory_factor: ClassVar[int] = 1

    _buffer: MapBuffer

    def key(self, offset: int) -> bytes:
        """The bytes by which the record at `offset` sorts."""
        return self._buffer.key(offset)

    def sort(self) -> None:
        """Permute `offsets` so that their keys ascend. Ties may fall in any order."""
        raise NotImplementedError("a sorter must define sort(self)")

    @classmethod
    def sort_buffer(cls, buffer: MapBuffer) -> None:
        from xxhash import xxh3_64_intdigest as checksum

        name = f"the sorter {cls.__name__}"
        offsets, data = memoryview(buffer.lend_offsets()).cast("I"), memoryview(buffer.frames())
        before = checksum(data)
        with plugins.blaming(lambda: name):
            sorter = cls()
            sorter._buffer, sorter.offsets, sorter.data = buffer, offsets, data
            sorter.sort()
        if sorter.offsets is not offsets:
            raise PluginError(f"{name} replaced self.offsets; assign to self.offsets[:] instead")
        if checksum(buffer.frames()) != before:
            raise PluginError(f"{name} changed self.data")
        try:
            buffer.adopt_offsets()
        except ValueError as error:
            raise PluginError(f"{name} {error}") from None


class Objects(SorterBase):
    """Python's own sort over one object a record, the counterpart of Java's Arrays.sort."""

    memory_factor = 5

    def sort(self) -> None:
        from array import array

        self.offsets[:] = array("I", sorted(self.offsets, key=self._buffer.key))


def _native(algorithm: Algorithm) -> type[SorterBase]:
    class Native(SorterBase):
        @classmethod
        def sort_buffer(cls, buffer: MapBuffer) -> None:
            buffer.sort(algorithm)

    return Native


BUILT_IN = {**{a.name: _native(a) for a in ALGORITHMS}, "objects": Objects}
_HADOOP = {
    "org.apache.hadoop.util.QuickSort": "hybrid",  # it too has the two fallbacks
    "org.apache.hadoop.util.HeapSort": "heapsort",
}


def find_sorter(algorithm: str | type[SorterBase]) -> type[SorterBase]:
    found = algorithm
    if isinstance(algorithm, str):
        if ":" in algorithm:
            found = plugins.load(algorithm)
        elif (name := _HADOOP.get(algorithm, algorithm)) in BUILT_IN:
            found = BUILT_IN[name]
        else:
            choices = ", ".join([*BUILT_IN, *_HADOOP])
            raise UsageError(f"unknown algorithm {quoted(name)}; use {choices} or module:Class")
    if not (isinstance(found, type) and issubclass(found, SorterBase)):
        raise UsageError(f"{quoted(str(algorithm))} is not a subclass of streamsort.SorterBase")
    return found
