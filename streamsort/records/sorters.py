"""The sort algorithms: the core's list, one in Python, and the base for users' own.

The choice never changes the output, since ties are put back in arrival order afterwards. A sort
done in Python is checked, so that it cannot lose or alter a record.
"""

from __future__ import annotations

from streamsort._core import ALGORITHMS, Algorithm, MapBuffer, checksum
from streamsort.base import plugins
from streamsort.base.errors import PluginError, UsageError, quoted


class SorterBase:
    """Subclass this and define `sort`. An instance sorts one buffer, and several may run at once.

    `offsets` is a writable memoryview of unsigned 32-bit integers, one for each record.
    `data` is the buffer that they point into; docs/library.md has its layout.
    """

    offsets: memoryview
    data: memoryview
    _buffer: MapBuffer

    # Peak memory as a multiple of the buffer, which is made smaller to match.
    memory_factor = 1

    def key(self, offset: int) -> bytes:
        """The bytes by which the record at `offset` sorts."""
        return self._buffer.key(offset)

    def sort(self) -> None:
        """Permute `offsets` so that their keys ascend. Ties may fall in any order."""
        raise NotImplementedError("a sorter must define sort(self)")

    @classmethod
    def sort_buffer(cls, buffer: MapBuffer) -> None:
        name = f"the sorter {cls.__name__}"
        offsets = memoryview(buffer.lend_offsets()).cast("I")
        data = memoryview(buffer.frames())
        before = checksum(data)
        with plugins.blaming(lambda: name):
            sorter = cls()
            sorter._buffer = buffer
            sorter.offsets = offsets
            sorter.data = data
            sorter.sort()
        if sorter.offsets is not offsets:
            raise PluginError(f"{name} replaced self.offsets; assign to self.offsets[:] instead")
        if checksum(memoryview(buffer.frames())) != before:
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


def _in_the_core(algorithm: Algorithm) -> type[SorterBase]:
    class Native(SorterBase):
        @classmethod
        def sort_buffer(cls, buffer: MapBuffer) -> None:
            buffer.sort(algorithm)

    return Native


BUILT_IN = {algorithm.name: _in_the_core(algorithm) for algorithm in ALGORITHMS}
BUILT_IN["objects"] = Objects

_HADOOP_CLASSES = {
    "org.apache.hadoop.util.QuickSort": "hybrid",  # it too has the two fallbacks
    "org.apache.hadoop.util.HeapSort": "heapsort",
}


def find_sorter(algorithm: str | type[SorterBase]) -> type[SorterBase]:
    """From a name, a `module:Class` or the class itself."""
    found = _by_name(algorithm) if isinstance(algorithm, str) else algorithm
    if not (isinstance(found, type) and issubclass(found, SorterBase)):
        raise UsageError(f"{quoted(str(algorithm))} is not a subclass of streamsort.SorterBase")
    return found


def _by_name(name: str) -> object:
    if ":" in name:
        return plugins.load(name)
    if found := BUILT_IN.get(_HADOOP_CLASSES.get(name, name)):
        return found
    choices = ", ".join([*BUILT_IN, *_HADOOP_CLASSES])
    raise UsageError(f"unknown algorithm {quoted(name)}; use {choices} or module:Class")
