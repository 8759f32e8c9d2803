"""The sort stage for regular files: each thread reads a stretch of them into a buffer of its own.

Unlike threads that share a stream, these never wait for each other, and they seldom need the GIL.
A run is numbered by its stretch's offset, so equal keys keep their order.
"""

from __future__ import annotations

from itertools import count
from math import ceil

from streamsort._core import (
    ROOM_FOR_PROXY,
    BadRecord,
    Encoder,
    JoinedFiles,
    LineSample,
    MapBuffer,
    Stretch,
)
from streamsort.engine.buffers import Buffers
from streamsort.engine.combining import Shrinking
from streamsort.engine.merge import Merge
from streamsort.engine.resources import Resources
from streamsort.engine.stats import BYTES_IN, RECORDS_IN
from streamsort.system import threads

# A stretch that overflows its buffer makes a second run, so the aim is a little short of full.
_AIMED_FILL = 0.97
# A sample cannot tell whether an input fits, if it seems to need about all of the buffers.
_SURELY_FITS, _SURELY_SPILLS = 0.9, 1.1
# As a mean length. The sample may have missed a crowd of short lines.
_TOO_SHORT_FOR_PROXIES = 500


class ReadAsStream(Exception):
    """A stream names a bad record's place, relies on no sample, and packs buffers tightly."""


class StretchSort:
    def __init__(
        self,
        files: JoinedFiles,
        encoder: Encoder,
        resources: Resources,
        shrinking: Shrinking,
        sample: LineSample,
        as_proxies: bool = False,
    ) -> None:
        self._files = files
        self._encoder = encoder
        self._resources = resources
        self._as_proxies = as_proxies
        self._most_lines = len(files) // _TOO_SHORT_FOR_PROXIES if as_proxies else len(files)
        self._buffers = Buffers(resources, shrinking)
        workers = max(1, resources.budget.threads)
        if as_proxies:  # these fit wherever their lines would
            fills = len(files) * sample.lines_per_byte * ROOM_FOR_PROXY / self._buffers.size
            self._should_fit = False
        else:
            fills = len(files) * sample.room_per_byte / self._buffers.size
            self._should_fit = not _surely_spills(len(files), sample, self._buffers)
        stretches = _number_of_stretches(fills, self._should_fit, self._buffers.count, workers)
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
            if self._resources.stats.counts[RECORDS_IN] > self._most_lines:
                raise ReadAsStream


def _surely_spills(size: int, sample: LineSample, buffers: Buffers) -> bool:
    room = buffers.count * buffers.size
    return size > room or size * sample.least_room_per_byte > _SURELY_SPILLS * room


def _number_of_stretches(fills: float, should_fit: bool, buffers: int, workers: int) -> int:
    """For input that would fill a buffer `fills` times. Each worker gets as many as the others."""
    if not should_fit:
        return workers * ceil(fills / _AIMED_FILL / workers)
    if fills > _SURELY_FITS * buffers:
        raise ReadAsStream
    return min(buffers, workers * ceil(fills / _SURELY_FITS / workers))
