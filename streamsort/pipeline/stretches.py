"""The sort stage for regular files: each thread reads a stretch of them into a buffer of its own.

Unlike threads that share a stream, these never wait for each other, and they seldom need the GIL.
A run is numbered by its stretch's offset, so equal keys keep their order.
"""

from __future__ import annotations

from itertools import count
from math import ceil

from streamsort._core import BadRecord, Encoder, JoinedFiles, MapBuffer, Stretch
from streamsort.pipeline.buffers import Buffers
from streamsort.pipeline.combining import Shrinking
from streamsort.pipeline.merge import Merge
from streamsort.pipeline.resources import Resources
from streamsort.pipeline.stats import BYTES_IN, RECORDS_IN
from streamsort.system import threads

# A stretch that overflows its buffer makes a second run, so the aim is a little short of full.
_AIMED_FILL = 0.97
# A sample cannot tell whether an input fits, if it seems to need about all of the buffers.
_SURELY_FITS, _SURELY_SPILLS = 0.9, 1.1


class ReadAsStream(Exception):
    """A stream names a bad record's place, and packs buffers so tightly that it may not spill."""


class StretchSort:
    """`room_per_byte` is an estimate of what a byte of the files takes in a buffer."""

    def __init__(
        self,
        files: JoinedFiles,
        encoder: Encoder,
        resources: Resources,
        shrinking: Shrinking,
        room_per_byte: float,
        as_proxies: bool = False,
    ) -> None:
        self._files = files
        self._encoder = encoder
        self._resources = resources
        self._as_proxies = as_proxies
        self._buffers = Buffers(resources, shrinking)
        workers = max(1, resources.budget.threads)
        stretches, self._should_fit = _divide(len(files), room_per_byte, self._buffers, workers)
        self._stretch_size = ceil(len(files) / stretches)
        self._starts = iter(range(0, len(files), self._stretch_size))
        self._buffers_taken = count(1)
        self._is_stopping = False
        self._line_size_bounds: list[int] = []

    @property
    def line_size_bound(self) -> int:
        """Once it has run, a size that no line passes."""
        return max(self._line_size_bounds)

    def run(self) -> Merge:
        """Raises ReadAsStream only once every thread has let go of its buffer."""
        try:
            threads.run_together(self._work, self._resources.budget.threads)
        except BaseException:
            self._is_stopping = True
            raise
        if self._is_stopping:
            raise ReadAsStream
        return self._buffers.merge()

    def _work(self) -> None:
        try:
            for start in self._starts:
                self._sort_stretch(start)
        except (BadRecord, ReadAsStream):
            self._is_stopping = True

    def _sort_stretch(self, start: int) -> None:
        end, numbers = start + self._stretch_size, count(start)
        stretch = Stretch(self._files, start, end, self._encoder, self._as_proxies)
        while not self._is_stopping and stretch.load_frames():
            if self._should_fit and next(self._buffers_taken) > self._buffers.count:
                raise ReadAsStream
            buffer = self._buffers.take_empty()
            self._pour(stretch, buffer)
            while len(buffer) == 0 and stretch.load_frames():  # a line that no buffer can hold
                self._buffers.add_run(next(numbers), stretch.take_frame())
                self._pour(stretch, buffer)
            self._buffers.add_run(next(numbers), buffer)
        self._line_size_bounds.append(stretch.line_size_bound)

    def _pour(self, stretch: Stretch, buffer: MapBuffer) -> None:
        can_go_on = True
        while can_go_on:
            can_go_on = stretch.pour_into(buffer)
            lines, size = stretch.take_progress()
            self._resources.stats.add(RECORDS_IN, lines)
            self._resources.stats.add(BYTES_IN, size)


def _divide(size: int, room_per_byte: float, buffers: Buffers, workers: int) -> tuple[int, bool]:
    """How many stretches to make of `size` bytes, and whether they should fit without a spill."""
    fills = size * room_per_byte / buffers.size

    def stretches_filling(part_of_buffer: float) -> int:
        """Every worker gets as many, so that all finish together."""
        return workers * ceil(fills / part_of_buffer / workers)

    cannot_fit = size > buffers.count * buffers.size
    if cannot_fit or fills >= _SURELY_SPILLS * buffers.count:
        return stretches_filling(_AIMED_FILL), False
    if fills > _SURELY_FITS * buffers.count:
        raise ReadAsStream
    return min(buffers.count, stretches_filling(_SURELY_FITS)), True
