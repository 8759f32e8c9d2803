"""Any bytes, cut anywhere, give the records of a reference reader."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from streamsort import RecordError, StorageError
from streamsort._core import LineEnds
from streamsort.engine.chunks import BOM, converted, pairs_of, read_chunks
from streamsort.records.formats import RecordFormat

LINE_ENDS = {LineEnds.EXACT: rb"\n", LineEnds.CRLF: rb"\r?\n", LineEnds.ANY: rb"\r\n|\r|\n"}
PIECES = st.sampled_from([b"\r", b"\n", b"\r\n", b"a", b"\0", b"\xff", BOM, BOM[:2], b"long" * 40])
TEXTS = st.lists(PIECES, max_size=30).map(b"".join)
STEPS = st.lists(st.integers(1, 9), min_size=1)


def reference(text, line_ends, drop_bom):
    text = text.removeprefix(BOM) if drop_bom else text
    if text and not text.endswith(b"\n"):
        text += b"\n"
    return re.split(LINE_ENDS[line_ends], text)[:-1]


def trickle(data, steps, then=None):
    def read_into(buffer):
        nonlocal data, steps
        if then and not data:
            raise then
        count = min(steps[0], len(buffer), len(data))
        buffer[:count], data, steps = data[:count], data[count:], [*steps[1:], steps[0]]
        return count

    return read_into


@settings(max_examples=600)
@given(TEXTS, st.sampled_from(list(LINE_ENDS)), st.booleans(), st.integers(4, 64), STEPS)
def test_lines_are_those_of_the_reference(text, line_ends, drop_bom, size, steps):
    format = RecordFormat(separator=b"", line_ends=line_ends)
    chunks = list(read_chunks(trickle(text, steps), format, "-", size, drop_bom))
    expected = reference(text, line_ends, drop_bom)
    assert [line for line, _ in pairs_of(chunks)] == expected
    assert [line for line, _ in pairs_of(converted(chunks, RecordFormat("rawbytes")))] == expected
    assert sum(chunk.records for chunk in chunks) == len(expected)


@given(TEXTS, st.integers(4, 64), STEPS)
def test_every_whole_line_comes_before_an_error_in_reading(text, size, steps):
    format = RecordFormat(separator=b"", line_ends=LineEnds.EXACT)
    delivered = []
    with pytest.raises(StorageError):
        delivered += read_chunks(trickle(text, steps, then=StorageError()), format, "-", size)
    assert b"".join(chunk.data for chunk in delivered) == text[: text.rfind(b"\n") + 1]


@given(st.integers(0, 20), st.integers(4, 64), STEPS)
def test_every_record_comes_before_a_malformed_one(count, size, steps):
    data = b"\x92\1\2" * count + b"\x92\xc1"
    delivered = []
    with pytest.raises(RecordError, match=f"byte offset {3 * count}:"):
        delivered += read_chunks(trickle(data, steps), RecordFormat("msgpack"), "-", size)
    assert sum(chunk.records for chunk in delivered) == count
