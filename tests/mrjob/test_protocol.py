import pytest
from hypothesis import given
from hypothesis import strategies as st

from streamsort.mrjob import MsgpackProtocol

PROTOCOL = MsgpackProtocol()
SCALARS = (
    st.none()
    | st.booleans()
    | st.integers(-(2**63), 2**64 - 1)
    | st.floats(allow_nan=False)
    | st.text("\t\n\r\\tnré")
    | st.binary()
)
VALUES = st.recursive(
    SCALARS, lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner), max_leaves=9
)


@pytest.mark.parametrize(
    ("key", "value", "line"),
    [
        (None, True, b"\xc0\t\xc3"),
        (9, 10, b"\\t\t\\n"),
        (13, 92, b"\\r\t\\\\"),
        (1.0, -300, b"\xcb?\xf0\0\0\0\0\0\0\t\xd1\xfe\xd4"),
        ("é\\t", b"\t", b"\xa4\xc3\xa9\\\\t\t\xc4\x01\\t"),
        ([{"b": 1, "a": 2}], {"b": 1, "a": 2}, b"\x91\x82\xa1a\2\xa1b\1\t\x82\xa1b\1\xa1a\2"),
    ],
)
def test_the_stored_encoding_never_changes(key, value, line):
    assert PROTOCOL.write(key, value) == line
    assert PROTOCOL.read(line) == (key, value)


@given(VALUES, VALUES)
def test_anything_survives_a_line(key, value):
    line = PROTOCOL.write(key, value)
    assert line.count(b"\t") == 1
    assert line.splitlines() == [line]
    assert PROTOCOL.read(line) == (key, value)


def test_equal_keys_have_equal_bytes():
    def spelling(key):
        return PROTOCOL.write(key, None)

    assert spelling(({"a": 1, (2,): -0.0},)) == spelling([{(2,): 0.0, "a": 1}])
    assert len({spelling(1), spelling(1.0), spelling(True)}) == 3
