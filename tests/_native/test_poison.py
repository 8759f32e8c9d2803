"""Under AddressSanitizer, an arena is poisoned past what is in use and its padding."""

import ctypes

import pytest

from streamsort._core import Bytes, Encoder, MapBuffer
from streamsort.records.formats import RecordFormat
from streamsort.records.order import natural_order

PADDING = 32
first_poisoned = getattr(ctypes.CDLL(None), "__asan_region_is_poisoned", None)
pytestmark = pytest.mark.skipif(not first_poisoned, reason="needs scripts/sanitize address")


def readable_bytes(buffer):
    """How many bytes from the start of `buffer` on may be read."""
    first_poisoned.restype = ctypes.c_size_t
    first_poisoned.argtypes = [ctypes.c_size_t, ctypes.c_size_t]
    start = ctypes.addressof(ctypes.c_char.from_buffer(buffer))
    return first_poisoned(start, 4096) - start


def test_bytes():
    assert readable_bytes(Bytes(5)) == 5 + PADDING


def test_a_map_buffer_through_two_fills():
    text = RecordFormat()
    encoder = Encoder(text.native(), natural_order(text).native(text))
    buffer = MapBuffer(1 << 20, None)
    for records in (100, 3):
        buffer.clear()
        buffer.add(encoder.encode(b"key\tvalue\n" * records, 1 << 16)[0], 0)
        frames = memoryview(buffer.frames())
        assert readable_bytes(frames) == len(frames) + PADDING
