"""`sorted` and `grouped` against Python's own, with buffers so small that every sort spills."""

import math
import pickle
from collections import OrderedDict, namedtuple
from dataclasses import dataclass
from datetime import UTC, timedelta, timezone
from decimal import Decimal
from enum import IntEnum
from fractions import Fraction
from functools import cmp_to_key
from itertools import groupby
from operator import itemgetter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import streamsort
from streamsort.engine.budget import Budget
from streamsort.library import objects

Point = namedtuple("Point", "x y")


class Level(IntEnum):
    LOW = 1
    HIGH = 2


@dataclass(order=True, frozen=True)
class Version:
    major: int
    name: str


class Backwards(str):
    def __lt__(self, other):
        return str.__gt__(self, other)


class OnlyLess:
    """Equal ones are not `==`."""

    def __init__(self, value):
        self.value = value

    def __lt__(self, other):
        return self.value < other.value


@pytest.fixture(autouse=True, scope="module")
def _tiny_buffers():
    def tiny(memory, threads):
        budget = Budget(memory, threads, width=3)
        budget.memory, budget.chunk_size, budget.block_size = 2000, 100, 100
        budget.buffers = lambda one_each: (2, 600)
        budget.share = lambda fraction: budget
        return budget

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(objects, "Budget", tiny)
        yield


def near(number):
    """Numbers of every type that are as close to one another as they can be."""
    as_float = float(number)
    floats = [math.nextafter(as_float, -math.inf), as_float, math.nextafter(as_float, math.inf)]
    decimals = [Decimal(f"{number}.5"), Decimal(f"{number}.000"), Decimal(as_float)]
    return st.sampled_from([number - 1, number, number + 1, *floats, *decimals])


EDGES = [0, 1, 2**53, 2**63, 2**64, 10**19, 10**130, 10**308]
NUMBERS = st.one_of(
    st.sampled_from([*EDGES, *(-edge for edge in EDGES)]).flatmap(near),
    st.sampled_from([1, -1]).map(lambda sign: sign * 10**5000),  # which has no repr
    st.sampled_from([0.1, -0.0, Level.LOW, Level.HIGH]),
    st.sampled_from(["0.1", "1e-400", "-1e-400", "1e400", "-1e999999", "-0"]).map(Decimal),
    st.integers(),
    st.booleans(),
    st.floats(allow_nan=False),
    st.decimals(allow_nan=False),
)
TEXT = st.text(st.sampled_from("\0\1\2aé\xff\u0100\ud800\udfff\uffff\U00010000"), max_size=4)
ZONES = st.sampled_from([UTC, timezone(timedelta(hours=-8)), timezone(timedelta(microseconds=1))])
KINDS = [
    NUMBERS,
    TEXT,
    st.binary(max_size=3),
    st.dates(),
    st.datetimes(),
    st.datetimes(timezones=ZONES),
    st.tuples(st.booleans(), TEXT, NUMBERS),
    st.lists(st.lists(st.integers(0, 2), max_size=2), max_size=3),
    st.builds(Point, st.integers(0, 2), TEXT) | st.tuples(st.integers(0, 2)),
    st.tuples(st.just(0), TEXT) | st.tuples(st.just(1), NUMBERS) | st.just((2, None)),
    # Only Python can compare these, and some of them come after many that the core can.
    st.integers(0, 9) | st.floats(0, 9) | st.integers(0, 30).map(lambda n: Fraction(n, 3)),
    st.builds(Version, st.integers(0, 2), TEXT),
    st.tuples(st.integers(0, 2), TEXT.map(Backwards)),
    st.timedeltas(),
]
ITEMS = st.recursive(
    st.one_of(*KINDS, st.none(), st.just("long" * 100), st.frozensets(st.integers(), max_size=1)),
    lambda inner: st.one_of(
        st.lists(inner, max_size=3),
        st.lists(inner, max_size=3).map(tuple),
        st.dictionaries(TEXT | st.integers(), inner, max_size=3),
        st.dictionaries(TEXT, inner, max_size=1).map(OrderedDict),
    ),
    max_leaves=6,
)


def order_of(sort, keys, key=itemgetter(0), **options):
    """Where each key went, which shows whether ties kept their order."""
    return [number for _, number in sort(zip(keys, range(999), strict=False), key=key, **options)]


@pytest.mark.parametrize("kind", range(len(KINDS)))
@settings(max_examples=60)
@given(data=st.data(), reverse=st.booleans())
def test_the_order_is_the_built_ins(kind, data, reverse):
    keys = data.draw(st.lists(KINDS[kind], max_size=40)) * 2
    assert order_of(streamsort.sorted, keys, reverse=reverse) == order_of(
        sorted, keys, reverse=reverse
    )


@given(st.lists(st.integers(0, 5), max_size=99), st.booleans())
@pytest.mark.parametrize(
    "key", [cmp_to_key(lambda a, b: b[0] % 3 - a[0] % 3), lambda item: OnlyLess(item[0])]
)
def test_keys_that_cannot_be_pickled_or_have_only_less_than(key, keys, reverse):
    expected = order_of(sorted, keys, key, reverse=reverse)
    assert order_of(streamsort.sorted, keys, key, reverse=reverse) == expected


@given(st.lists(st.one_of(*KINDS, st.none(), st.tuples(st.just(0), st.one_of(KINDS))), max_size=3))
@settings(max_examples=400)
def test_keys_are_refused_just_where_python_refuses_them(keys):
    def outcome(sort):
        try:
            return order_of(sort, keys)
        except TypeError:
            return TypeError

    assert outcome(streamsort.sorted) == outcome(sorted)


def described(item):
    if type(item) in (list, tuple):
        return type(item), [described(member) for member in item]
    if type(item) is dict:
        return dict, described(list(item.items()))
    return type(item), item, pickle.dumps(item) if type(item) is float else getattr(item, "fold", 0)


@given(st.lists(ITEMS, max_size=9))
def test_items_come_back_equal_and_of_the_same_type(items):
    assert described(list(streamsort.sorted(items, key=lambda _: 0))) == described(items)


@given(st.lists(st.tuples(st.sampled_from([1, 1.0, True, 2, 0.5]), st.integers())), st.booleans())
def test_groups_are_those_of_groupby(items, reverse):
    def listed(groups):
        return [(repr(key), list(group)) for key, group in groups]

    first = itemgetter(0)
    expected = listed(groupby(sorted(items, key=first, reverse=reverse), first))
    assert listed(streamsort.grouped(items, key=first, reverse=reverse)) == expected


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("other", [2, Fraction(2)])
@pytest.mark.parametrize("wrap", [lambda key: key, lambda key: (0, [key])])
def test_nan_comes_last_in_either_direction(reverse, other, wrap):
    keys = map(wrap, [math.nan, math.inf, Decimal("NaN"), other, -math.nan, -1.5] * 9)
    order = [number % 6 for number in order_of(streamsort.sorted, keys, reverse=reverse)]
    numbers = [5] * 9 + [3] * 9 + [1] * 9
    assert order == (numbers[::-1] if reverse else numbers) + [0, 2, 4] * 9
