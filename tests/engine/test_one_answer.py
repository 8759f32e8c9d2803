"""Every mix of algorithm, combiner, ranking, format, buffer and threads, against a model."""

import io
import random
import struct
from contextlib import closing
from decimal import Context
from fractions import Fraction
from itertools import groupby, islice, product

import msgpack
import pytest
from record_support import output_of, query_about
from support import COMBINER_MODELS

import streamsort
from streamsort._core import GroupBy, Rank
from streamsort.engine.budget import Budget
from streamsort.engine.chunks import read_chunks
from streamsort.engine.delivery import rendered
from streamsort.engine.keying import Ranking
from streamsort.engine.presorted import Source
from streamsort.engine.resources import Resources
from streamsort.engine.spills import SpillStore
from streamsort.engine.stats import Stats
from streamsort.query.query import Method
from streamsort.records import typedbytes
from streamsort.records.combiners import COMBINERS
from streamsort.records.formats import FORMAT_NAMES, RecordFormat
from streamsort.records.order import natural_order
from streamsort.records.sorters import BUILT_IN

# The memory, and the size of a block.
BUFFERS = [(1500, 64), (9000, 300), (10**6, 5000)]
THREADS = [0, 3]


class Text:
    format = RecordFormat(key_fields=2)
    has_floats = True

    def key(self, number):
        return f"g{number % 3}\t{number:03}"

    def group(self, key):
        return key[:2]

    def order(self, key):
        return key

    def write(self, key, value):
        if isinstance(value, Fraction):
            value = Context(17).divide(value.numerator, value.denominator)
        return f"{key}\t{value}\n".encode()


class Binary:
    def __init__(self, name, key, order, write, group=None, has_floats=True):
        self.format, self.key, self.order, self._write = RecordFormat(name), key, order, write
        self.group, self.has_floats = group or order, has_floats

    def write(self, key, value):
        if isinstance(value, Fraction):
            value = float(value) if self.has_floats else int(value)
        return self._write(key, value)


MODELS = {
    "text": Text(),
    "msgpack": Binary(
        "msgpack", lambda n: [n % 3, -n], list, lambda *p: msgpack.packb(p), lambda key: key[0]
    ),
    "typedbytes": Binary(
        "typedbytes",
        lambda n: n - 9,
        typedbytes.encode,
        lambda *pair: b"".join(map(typedbytes.encode, pair)),
    ),
    "intwritable": Binary(
        "intwritable", lambda n: n - 9, int, lambda *p: struct.pack(">ii", *p), has_floats=False
    ),
    "rawbytes": Binary(
        "rawbytes",
        lambda n: b"%d" % n,
        bytes,
        lambda key, value: b"".join(len(p).to_bytes(4) + p for p in (key, b"%d" % value)),
    ),
}
RESULTS = {
    **COMBINER_MODELS,
    "function": lambda values: values[0] - values[-1],
    "repeatable": sum,
}
RANKINGS = [None, *product([Rank.NONE, Rank.LARGEST, Rank.SMALLEST], [0, 1])]


def as_function(name):
    def function(key, values):
        result = RESULTS[name]([int(value) for value in values])
        yield key, b"%d" % result if isinstance(key, bytes) else result

    return streamsort.repeatable(function) if name == "repeatable" else function


def expected_output(model, pairs, combiner, ranking):
    pairs = sorted(pairs, key=lambda pair: model.order(pair[0]))
    if combiner:
        groups = groupby(pairs, lambda pair: pair[0])
        pairs = [(key, RESULTS[combiner]([value for _, value in group])) for key, group in groups]
    if ranking:
        rank, per = ranking
        sign = {Rank.NONE: 0, Rank.LARGEST: -1, Rank.SMALLEST: 1}[rank]

        def group_of(pair):
            return model.group(pair[0]) if per else 0

        pairs.sort(key=lambda pair: (group_of(pair), sign * pair[1]))
        pairs = [pair for _, group in groupby(pairs, group_of) for pair in islice(group, 4)]
    return b"".join(model.write(*pair) for pair in pairs)


def outcome(inputs, query, algorithm, buffer, threads):
    """The output, and the error if there is one."""
    budget = Budget(threads=threads, width=3)
    budget.memory, budget.block_size = buffer
    budget.chunk_size = budget.slice_size = 2 * budget.block_size
    budget.share = lambda fraction: budget  # a real share is never this small
    stats, output = Stats(), bytearray()
    format = query.about.keying.format
    sources = [
        Source(read_chunks(io.BytesIO(data).readinto, format, f"f{n}", budget.chunk_size))
        for n, data in enumerate(inputs)
    ]
    with closing(SpillStore(stats)) as store:
        resources = Resources(budget, BUILT_IN[algorithm], store, stats)
        try:
            for piece in rendered(output_of(query, sources, resources), stats):
                output += piece
        except streamsort.StreamsortError as error:
            return bytes(output), str(error)
    return bytes(output), None


def is_possible(name, combiner, ranking):
    binary = RecordFormat(name).binary
    needs_numbers = combiner in COMBINERS or (ranking and ranking[0] is not Rank.NONE)
    if binary and needs_numbers and not binary.has_numbers:
        return False
    return not (
        ranking and ranking[1] and combiner in COMBINERS and name not in ("text", "msgpack")
    )


@pytest.mark.parametrize(
    ("name", "combiner"),
    [
        (name, combiner)
        for name in FORMAT_NAMES
        for combiner in (None, *COMBINERS, "function", "repeatable")
        if is_possible(name, combiner, None)
    ],
)
def test_the_cross_product(name, combiner):
    model, rng = MODELS[name], random.Random(f"{name}{combiner}")
    unit = 1 if model.has_floats else 720_720  # which makes every mean whole
    pairs = [(model.key(rng.randrange(30)), unit * rng.randint(-9, 9)) for _ in range(90)]
    data = b"".join(model.write(*pair) for pair in pairs)
    for ranking in RANKINGS:
        if not is_possible(name, combiner, ranking):
            continue
        runnable = combiner and (COMBINERS.get(combiner) or as_function(combiner))
        query = query_about(model.format, natural_order(model.format).by_key_alone(), runnable)
        if ranking:
            rank, per = ranking
            group_by = GroupBy.KEY_FIELDS if per else GroupBy.NOTHING
            query = query.replace(ranking=Ranking(4, rank, group_by, per))
        expected = expected_output(model, pairs, combiner, ranking), None
        for how in product(BUILT_IN, BUFFERS, THREADS):
            assert outcome([data], query, *how) == expected, (ranking, how)


def only_outcome(inputs, query):
    outcomes = {outcome(inputs, query, "radix", *how) for how in product(BUFFERS, [0, 1, 2, 5])}
    assert len(outcomes) == 1
    return outcomes.pop()


@pytest.mark.parametrize("algorithm", BUILT_IN)
def test_a_large_key_survives_being_kept_in_memory(algorithm):
    data = b"z" * 300_000 + b"\n" + b"".join(b"%d\n" % n for n in range(30_000))
    query = query_about(RecordFormat(), combiner=COMBINERS["count"])
    output, _ = outcome([data], query, algorithm, (10 << 20, 16 << 10), 1)
    assert output.count(b"\t1\n") == 30_001


@pytest.mark.parametrize("method", [Method.SORT, Method.MERGE, Method.NEIGHBOURS])
@pytest.mark.parametrize("seed", range(8))
def test_the_first_of_several_faults_is_blamed(method, seed):
    rng, format = random.Random(seed), RecordFormat("msgpack")
    inputs = [[msgpack.packb([key, 1]) for key in range(200, 350)] for _ in range(3)]
    faults = [b"\xc1" * 4, msgpack.packb([201, None])]
    if method is Method.MERGE:
        faults.append(msgpack.packb([199, 1]))
    places = sorted(rng.sample(list(product(range(3), range(1, 55))), 6))
    for file, record in places:
        inputs[file][record] = rng.choice(faults)
    query = query_about(format, method=method, combiner=COMBINERS["sum"])
    _, error = only_outcome([b"".join(records) for records in inputs], query)
    assert error.startswith(f"f{places[0][0]}: byte offset {4 * places[0][1]}:")


def test_a_plain_merge_blames_its_earliest_bad_input():
    format = RecordFormat("msgpack")
    good = b"".join(msgpack.packb([key, 1]) for key in range(2000))
    query = query_about(format, method=Method.MERGE)
    for how in product(BUFFERS, THREADS):
        _, error = outcome([good, good + b"\xc1", b"\xc1", good, b"\xc1"], query, "radix", *how)
        assert error.startswith(f"f1: byte offset {len(good)}:")


def test_a_result_that_does_not_fit_ends_the_output_at_its_key():
    format = RecordFormat("intwritable")
    pairs = [(key, 2**30 if key in (70, 90) else 1) for key in range(99, -1, -1)] * 2
    query = query_about(format, combiner=COMBINERS["sum"])
    output, error = only_outcome([b"".join(struct.pack(">ii", *pair) for pair in pairs)], query)
    assert output == b"".join(struct.pack(">ii", key, 2) for key in range(70))
    assert error.startswith("the sum for the key 70 is")


DESCENDING = b"".join(b"%03d\t1\n" % key for key in range(150, 0, -1))


def test_a_repeatable_function_is_blamed_for_the_first_key_that_fails():
    @streamsort.repeatable
    def picky(key, values):
        yield key, sum(map(int, values)) // (key not in ("020", "149"))

    text = RecordFormat()
    query = query_about(text, combiner=picky)
    output, error = only_outcome([DESCENDING], query)
    assert (output.count(b"\n"), "on the key '020'" in error) == (19, True)


def test_a_command_is_blamed_for_the_first_key_that_it_changes():
    text = RecordFormat()
    combiner = "sed s/^020/x/\\;s/^149/y/"
    query = query_about(text, combiner=combiner)
    outcomes = {outcome([DESCENDING], query, "radix", buffer, 0) for buffer in BUFFERS}
    [(output, error)] = outcomes
    assert (output.count(b"\n"), "the key 'x'" in error) == (19, True)


def test_a_command_that_fails_on_some_runs_is_judged_on_all_the_records():
    text = RecordFormat()
    query = query_about(text, combiner="grep ^007")
    for buffer in BUFFERS:
        assert outcome([DESCENDING], query, "radix", buffer, 0) == (b"007\t1\n", None)


def test_lines_with_too_few_fields_keep_their_keys_before_a_spill():
    @streamsort.repeatable
    def count(key, values):
        yield key, sum(int(value or 1) for value in values)

    format = RecordFormat(key_fields=2)
    query = query_about(format, combiner=count)
    assert only_outcome([b"a\na\tb\t1\n" * 200], query) == (b"a\t200\na\tb\t200\n", None)
