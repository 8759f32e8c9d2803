import json
import os
import random
import signal
import tracemalloc

import pytest

import streamsort

DEEP = json.loads("[" * 300 + "]" * 300)


def pairs(count, keys=500):
    rng = random.Random(1)
    return [(rng.randrange(keys), i) for i in range(count)]


def open_files():
    return len(os.listdir("/dev/fd"))


@pytest.mark.parametrize("algorithm", ["radix", "quicksort", "objects"])
def test_sort_is_stable_across_spills(algorithm):
    data = pairs(20_000)
    result = streamsort.sort(iter(data), buffer_size="64K", algorithm=algorithm)
    assert list(result) == sorted(data, key=lambda pair: pair[0])


def test_anything_that_msgpack_carries():
    data = [(("b", 1), {(1, 2): b"x"}), (None, 1.5), ("a", [None])]
    assert list(streamsort.sort(data)) == [(None, 1.5), ("a", [None]), (["b", 1], {(1, 2): b"x"})]


def test_combiners():
    data = [("b", 1), (1, 4), ("b", 2), (1.0, 5), (True, 6)]
    assert list(streamsort.sort(data, combine="mean")) == [(True, 6), (1, 4), (1.0, 5), ("b", 1.5)]
    listed = streamsort.sort(data, combine=lambda key, values: [(key, list(values))])
    assert list(listed) == [(True, [6]), (1, [4]), (1.0, [5]), ("b", [1, 2])]


def test_a_repeatable_function_survives_spills():
    @streamsort.repeatable
    def total(key, values):
        yield key, sum(values)

    data = pairs(20_000)
    by_function = streamsort.sort(data, combine=total, buffer_size=0)
    assert list(by_function) == list(streamsort.sort(data, combine="sum"))


def test_a_dropped_iterator_closes_its_spills():
    before, handler = open_files(), signal.getsignal(signal.SIGINT)
    result = streamsort.sort(pairs(20_000), buffer_size=0)
    next(result)
    assert open_files() > before
    assert signal.getsignal(signal.SIGINT) is handler
    del result
    assert open_files() == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: streamsort.sort([], combine="avg"), "unknown combiner"),
        (lambda: streamsort.sort([], buffer_size=1.5), "buffer_size"),
        (lambda: streamsort.sort([], algorithm=int), "not a subclass"),
        (lambda: list(streamsort.sort([(1, 1), (object(), 1)])), "pair 2"),
        (lambda: list(streamsort.sort([(1, 1), (1, 2, 3)])), "pair 2"),
        (lambda: list(streamsort.sort([(1, 1), (1, "x")], combine="sum")), "pair 2: the value 'x'"),
        (lambda: list(streamsort.sort([(1, 1)], combine=lambda k, v: [(2, 0)])), "changed the key"),
        (lambda: streamsort.top([("a", float("nan"))], 1), "not a number"),
        (lambda: list(streamsort.sort([{"a": 1, "b": 2}])), "pair 1: {'a': 1, 'b': 2} is not a"),
        (lambda: list(streamsort.sort([(1, 1), "ab"])), "pair 2: 'ab' is not a"),
        (lambda: streamsort.top([{1, 2}], 1), "pair 1: {1, 2} is not a"),
        (lambda: streamsort.sort({("a", 1): 2}), "pass its .items"),
        (lambda: list(streamsort.sort([("a", 1)], combine=lambda k, v: ["ab"])), "'ab' is not a"),
        (lambda: list(streamsort.sort([(1, [1, 2]), 7], combine="sum")), r"the value \[1, 2\] is"),
        (
            lambda: list(streamsort.sort([(["k" * 300, 1], 2**64 - 1)] * 2, combine="sum")),
            r"the key \['kkk",
        ),
        (lambda: list(streamsort.sort([(1, 1)], combine=lambda k, v: [(k, DEEP)])), "256 levels"),
        (lambda: streamsort.top([], -1), "at least 0"),
    ],
)
def test_errors_share_a_base_class(call, message):
    with pytest.raises(streamsort.StreamsortError, match=message):
        call()


def test_errors_of_the_input_pass_through():
    with pytest.raises(ZeroDivisionError):
        list(streamsort.sort((1, 1 / n) for n in (1, 0)))


@pytest.mark.parametrize("n", [0, 1, 30, 5000])
def test_top_agrees_with_sorted(n):
    data = [(value, key) for key, value in pairs(3000, keys=40)][::-1]
    assert streamsort.top(iter(data), n) == sorted(data, key=lambda p: (-p[1], p[0]))[:n]


def test_top_holds_only_n():
    tracemalloc.start()
    best = streamsort.top(((str(i), i) for i in range(30_000)), 2)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert best == [("29999", 29_999), ("29998", 29_998)]
    assert peak < 500_000


def test_top_keeps_a_key_as_it_was_given():
    def changing():
        key = [0]
        for key[0] in range(4):
            yield (key, "x"), key[0] // 2

    assert streamsort.top(changing(), 3) == [(([2], "x"), 1), (([3], "x"), 1), (([0], "x"), 0)]
    key = (object(), DEEP)
    assert streamsort.top([(key, 1)], 1) == [(key, 1)]
