"""Reads and writes that finish the job, on descriptors that may be non-blocking or slow."""

from __future__ import annotations

import os
from collections.abc import Callable

from streamsort.base.hints import Any


def _when_ready(call: Callable[[int, Any], int], descriptor: int, buffers: list[memoryview]) -> int:
    while True:
        try:
            return call(descriptor, buffers)
        except BlockingIOError:
            import select

            poll = select.poll()
            poll.register(descriptor, select.POLLIN if call is os.readv else select.POLLOUT)
            poll.poll()


def _advance(buffers: list[memoryview], count: int) -> list[memoryview]:
    while buffers and count >= len(buffers[0]):
        count -= len(buffers.pop(0))
    return [buffers[0][count:], *buffers[1:]] if buffers else []


def read_into(descriptor: int, buffer: memoryview) -> int:
    return _when_ready(os.readv, descriptor, [buffer])


def read_at(descriptor: int, offset: int, *buffers: Any) -> bool:
    """Fill the buffers. False if the file ends first."""
    left = [memoryview(buffer) for buffer in buffers]
    while left and (count := os.preadv(descriptor, left, offset)):
        left, offset = _advance(left, count), offset + count
    return not left


def write_all(descriptor: int, *buffers: Any) -> None:
    left = _advance([memoryview(buffer) for buffer in buffers], 0)
    while left:
        left = _advance(left, _when_ready(os.writev, descriptor, left))
