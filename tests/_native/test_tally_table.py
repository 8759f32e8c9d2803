"""The table that combines keys on arrival. No output shows whether it works, only the room used."""

import pytest

from streamsort._core import Encoder, MapBuffer
from streamsort.records.combiners import COMBINERS
from streamsort.records.formats import RecordFormat
from streamsort.records.order import Order

TEXT = RecordFormat()


@pytest.mark.parametrize("keys", [10, 150_000])
def test_a_key_is_found_again_after_the_table_grows_and_after_it_is_cleared(keys):
    aggregate = COMBINERS["sum"]
    encoder = Encoder(TEXT.native(), Order().native(TEXT), aggregate=aggregate)
    buffer = MapBuffer(64 << 20, aggregate.absorber())
    for count in (keys, 2 * keys):
        block, _ = encoder.encode(b"".join(b"%d\t1\n" % key for key in range(count)), 1 << 24)
        for _ in range(2):
            assert buffer.add(block, 0) == len(block)
        assert len(buffer) == count
        buffer.clear()
