"""The shortcuts for encoding, against mrjob's own protocol on any pairs."""

import io
import json
from tempfile import mkdtemp

from hypothesis import given
from hypothesis import strategies as st
from mrjob.protocol import StandardJSONProtocol

from streamsort.mrjob import quick_json
from streamsort.mrjob.batches import Batching, Encoding, Gatherer
from streamsort.mrjob.streams import WatchedOutput

ALIKE = st.sampled_from([0, 1, 1.0, True, None, "1", "", "\t"])
KEYS = ALIKE | st.tuples(ALIKE) | st.lists(ALIKE, max_size=2)
VALUES = st.recursive(
    ALIKE | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(ALIKE, inner),
    max_leaves=4,
)


def outcome(function, argument):
    try:
        return repr(function(argument))
    except (TypeError, ValueError) as error:
        return repr(error)


@given(VALUES | st.sets(ALIKE))
def test_quick_json_writes_what_json_does(value):
    assert outcome(quick_json.dumps, value) == outcome(lambda v: json.dumps(v).encode(), value)


@given(VALUES.map(json.dumps) | st.text('[]{}",: 1e-\\\ufeffNa', max_size=6))
def test_quick_json_reads_what_json_does(text):
    assert outcome(quick_json.loads, text.encode()) == outcome(json.loads, text)


@given(st.lists(st.tuples(KEYS, VALUES), max_size=30), st.sampled_from([0, 1000, 1 << 20]))
def test_batches_stand_for_the_plain_lines(pairs, memory):
    batching = Batching("mark", memory, mkdtemp(dir="."))
    encoding = Encoding(quick_json.dumps, quick_json.dumps, True, False)
    written = io.BytesIO()
    output = WatchedOutput(written, 100)
    Gatherer(batching, encoding, output).gather(pairs)
    output.flush()

    def shuffled(lines):
        return sorted((tuple(line.split(b"\t", 1)) for line in lines), key=lambda pair: pair[0])

    batches = shuffled(written.getvalue().splitlines())
    plain = shuffled(StandardJSONProtocol().write(*pair) for pair in pairs)
    assert list(batching.spelt_out(batches)) == plain
    assert batching.lines_saved() == len(plain) - len(batches)
