"""The core's loops around a job's methods, against mrjob's own code on any pairs."""

import gc
import io
import json
import weakref
from itertools import groupby, islice
from tempfile import mkdtemp

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from mrjob.protocol import PickleProtocol, ReprProtocol, StandardJSONProtocol, TextValueProtocol

from streamsort._core import Calls, Decoding, Groups, JsonLines, Reader, Shortcut
from streamsort.mrjob.batches import Batching, Encoding, Gatherer
from streamsort.mrjob.streams import WatchedOutput

JSON = StandardJSONProtocol()
ALIKE = st.sampled_from([0, 1, 1.0, True, None, "1", "", "\t"])
KEYS = ALIKE | st.tuples(ALIKE) | st.lists(ALIKE, max_size=2)
TEXT = st.text(st.characters(exclude_categories=())) | st.text('"\\/\x7f\n\ud83d\ude00é')
FLOATS = st.floats() | st.sampled_from([1e-4, 9.9e-5, 1e16, 1e16 - 2, 2.0**53, 5e-324, 1e22])
VALUES = st.recursive(
    ALIKE | st.integers() | st.sampled_from([2**63, 2**63 - 1, -(2**63)]) | FLOATS | TEXT,
    lambda inner: st.lists(inner) | st.tuples(inner) | st.dictionaries(ALIKE | TEXT, inner),
    max_leaves=4,
)
NEARLY_JSON = st.lists(
    st.sampled_from(
        [*'[]{}",: 01e-+.\\é\r', ", ", ": ", "NaN", "null", "\\u00", "\\ud83d", "e999"]
    ),
    max_size=7,
).map("".join)


def outcome(function):
    try:
        return repr(function())
    except (TypeError, ValueError) as error:
        return repr(error)


def reader(lines, protocol, decoding, ending=b""):
    pairs = Reader(lines, protocol.read, JSON._loads, ending)
    pairs.decoding = decoding
    return pairs


@settings(max_examples=500)
@given(VALUES | st.sets(ALIKE))
def test_json_is_written_as_json_writes_it(value):
    ours = outcome(lambda: next(JsonLines([(value, value)], JSON._dumps)))
    assert ours == outcome(lambda: JSON.write(value, value) + b"\n")


@settings(max_examples=1500)
@given(VALUES.map(json.dumps) | NEARLY_JSON, st.sampled_from(["1\t{}\n", "{}\t1\r\n", "{}"]))
def test_json_is_read_as_json_reads_it(text, shape):
    line = shape.format(text).encode()
    ours = outcome(lambda: next(reader([line], StandardJSONProtocol(), Decoding.JSON)))
    assert ours == outcome(lambda: StandardJSONProtocol().read(line.rstrip(b"\r\n")))


def test_common_values_need_no_python():
    value = {"a": [1, -2.5, 1e-7, None, True], "é\n😀": {"": []}}
    line = next(JsonLines([("k", value)], pytest.fail))
    pairs = Reader([line], pytest.fail, pytest.fail, b"")
    pairs.decoding = Decoding.JSON
    assert list(pairs) == [("k", value)]


def test_json_that_holds_itself_is_left_to_python():
    cycle = []
    cycle.append(cycle)
    with pytest.raises(ValueError, match="Circular"):
        next(JsonLines([(1, cycle)], JSON._dumps))


@given(st.binary())
def test_text_is_read_as_mrjob_reads_it(line):
    protocol = TextValueProtocol()
    assert next(reader([line], protocol, Decoding.TEXT_VALUE)) == protocol.read(
        line.rstrip(b"\r\n")
    )


@pytest.mark.parametrize(
    ("protocol", "shortcut", "decoding"),
    [
        (StandardJSONProtocol, Shortcut.JSON, Decoding.JSON),
        (PickleProtocol, Shortcut.REMEMBER_SCALARS, Decoding.REPEATABLE),
        (ReprProtocol, Shortcut.REMEMBER_TUPLES, Decoding.REPEATABLE),
    ],
)
@given(st.lists(st.tuples(KEYS, KEYS | TEXT), max_size=30), st.sampled_from([0, 1000, 1 << 20]))
def test_batches_stand_for_the_plain_lines(protocol, shortcut, decoding, pairs, memory):
    batching, dumps = Batching("mark", memory, mkdtemp(dir=".")), protocol()._dumps
    written = io.BytesIO()
    output = WatchedOutput(written, 100)
    gatherer = Gatherer(batching, Encoding(dumps, dumps, shortcut), output)
    gatherer.write(gatherer.fill(iter(pairs)))
    output.flush()

    def shuffled(lines):
        return sorted(lines, key=lambda line: line.split(b"\t")[0])

    def records(lines):
        return [tuple(line[:-1].split(b"\t", 1)) for line in lines]

    batches = shuffled(written.getvalue().splitlines(keepends=True))
    plain = shuffled(protocol().write(*pair) + b"\n" for pair in pairs)
    assert list(batching.spelt_out(records(batches))) == records(plain)
    saved = len(plain) - len(batches), len(b"".join(plain)) - len(b"".join(batches))
    assert batching.savings() == saved
    assert sum(batching.records_in(fields) for _, fields in records(batches)) == len(plain)
    read = list(reader(batches, protocol(), decoding, batching.ending))
    assert repr(read) == repr([protocol().read(line[:-1]) for line in plain])


@given(st.lists(st.tuples(KEYS, st.integers())), st.integers(0, 3))
def test_groups_are_those_of_groupby_however_much_of_each_is_taken(pairs, taken):
    def seen(groups):
        earlier, found = iter(()), []
        for key, values in groups:
            found.append((key, list(earlier), list(islice(values, taken))))
            earlier = values
        return found

    plain = ((key, (pair[1] for pair in group)) for key, group in groupby(pairs, lambda p: p[0]))
    assert seen(Groups(pairs, lambda *_: True, iter)) == seen(plain)


@pytest.mark.parametrize("item", [(1,), (1, 2, 3), [], 7, None, "ab", "abc", [1, 2], {1: 2, 3: 4}])
def test_what_is_not_a_pair_fails_as_in_python(item):
    def plainly():
        key, value = item
        return JSON.write(key, value) + b"\n"

    assert outcome(lambda: next(JsonLines([item], JSON._dumps))) == outcome(plainly)


def test_a_method_that_raises_stopiteration_does_not_end_the_input():
    with pytest.raises(RuntimeError, match="StopIteration"):
        list(Calls(lambda key, value: next(iter(())), [(1, 2)]))


def test_a_job_that_keeps_its_values_is_still_freed():
    class Job:
        def reducer(self, key, values):
            self.values = values

        def pairs(self):
            yield from [(1, 2), (3, 4)]

    job = Job()
    job.reducer(*next(Groups(job.pairs(), pytest.fail, iter)))
    reference = weakref.ref(job)
    del job
    gc.collect()
    assert reference() is None
