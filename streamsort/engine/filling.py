"""Pouring blocks into map buffers, and handing each buffer on when it is full.

Runs are numbered as they are handed on, so their numbers follow the order of their records.
"""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Callable, Iterator

from streamsort._core import Block, MapBuffer
from streamsort.engine.buffers import Buffers

# A run's number and its records: a full buffer, or a block of one record that no buffer can hold.
Filled = tuple[int, MapBuffer | Block]


class Filler:
    """Several threads may share one. `sift` drops records that are sure not to be needed."""

    def __init__(
        self,
        buffers: Buffers,
        run_numbers: Iterator[int],
        sift: Callable[[Block], Block] | None,
    ) -> None:
        self._buffers = buffers
        self._run_numbers = run_numbers
        self._sift = sift
        self._lock = threading.Lock()
        self._waiting: deque[Iterator[Block]] = deque()
        self._block: Block | None = None
        self._taken = 0  # bytes of that block
        self._buffer: MapBuffer | None = None
        self._failure: BaseException | None = None

    def add(self, blocks: Iterator[Block]) -> None:
        self._waiting.append(map(self._sift, blocks) if self._sift else blocks)

    def fill(self) -> Filled | None:
        """Pour in what has been added, until it runs out or a run is complete."""
        with self._lock:
            if self._failure:  # going on would find a later error, which might be reported first
                raise self._failure
            try:
                return self._fill()
            except BaseException as error:
                self._failure = error
                raise

    def flush(self) -> Filled | None:
        """The last buffer, however little it holds."""
        with self._lock:
            return self._hand_on_buffer()

    def _fill(self) -> Filled | None:
        while (block := self._next_block()) is not None:
            if self._buffer is None:
                self._buffer = self._buffers.take_empty(refill=self.add)
            self._taken = self._buffer.add(block, self._taken)
            if self._taken < len(block):
                return self._hand_on_buffer() or self._hand_on_record(block)
        return None

    def _next_block(self) -> Block | None:
        while self._block is None or self._taken == len(self._block):
            self._block, self._taken = None, 0
            if not self._waiting:
                return None
            self._block = next(self._waiting[0], None)
            if self._block is None:
                self._waiting.popleft()
        return self._block

    def _hand_on_buffer(self) -> Filled | None:
        if self._buffer is None or len(self._buffer) == 0:
            return None
        buffer, self._buffer = self._buffer, None
        return next(self._run_numbers), buffer

    def _hand_on_record(self, block: Block) -> Filled:
        alone = block if block.records == 1 else block.frame_at(self._taken)
        self._taken += len(alone)
        return next(self._run_numbers), alone
