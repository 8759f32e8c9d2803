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
        fills = len(files) * room_per_byte / self._buffers.size
        self._share_needed = fills / self._buffers.count
        is_too_large = len(files) > self._buffers.count * self._buffers.size
        self._may_fit = self._share_needed < _SURELY_SPILLS and not is_too_large
        self._stretch_size = ceil(len(files) / self._number_of_stretches(fills))
        self._starts = iter(range(0, len(files), self._stretch_size))
        self._fills = count(1)
        self._gave_up = False
        self._largest_texts: list[int] = []

    @property
    def longest_line(self) -> int:
        """Once it has run, a size that no line passes."""
        return max(self._largest_texts)

    def run(self) -> Merge | None:
        """None if the files are better read as a stream.

        That explains a bad record, and packs the buffers tightly where this could avoid a spill.
        """
        if self._may_fit and self._share_needed > _SURELY_FITS:
            return None
        try:
            threads.run_together(self._work, self._resources.budget.threads)
        except BaseException:
            self._gave_up = True
            raise
        return None if self._gave_up else self._buffers.merge()

    def _number_of_stretches(self, fills: float) -> int:
        """Every thread gets as many, so that all finish together."""
        workers = max(1, self._resources.budget.threads)
        if self._may_fit:
            return min(self._buffers.count, workers * ceil(fills / _SURELY_FITS / workers))
        return workers * ceil(fills / _AIMED_FILL / workers)

    def _work(self) -> None:
        try:
            for start in self._starts:
                if not self._gave_up:
                    self._sort_stretch(start)
        except BadRecord:
            self._gave_up = True

    def _sort_stretch(self, start: int) -> None:
        end, numbers = start + self._stretch_size, count(start)
        stretch = Stretch(self._files, start, end, self._encoder, self._as_proxies)
        while not self._gave_up and stretch.has_frames():
            if self._may_fit and next(self._fills) > self._buffers.count:
                self._gave_up = True
                return
            buffer = self._buffers.take_empty()
            self._pour(stretch, buffer)
            while len(buffer) == 0 and stretch.has_frames():
                self._buffers.add_run(next(numbers), stretch.take_frame())
                self._pour(stretch, buffer)
            self._buffers.add_run(next(numbers), buffer)
        self._largest_texts.append(stretch.largest_text)

    def _pour(self, stretch: Stretch, buffer: MapBuffer) -> None:
        can_go_on = True
        while can_go_on:
            can_go_on = stretch.pour_into(buffer)
            lines, size = stretch.progress()
            self._resources.stats.add(RECORDS_IN, lines)
            self._resources.stats.add(BYTES_IN, size)
