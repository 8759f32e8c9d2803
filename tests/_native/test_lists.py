"""What each entry in the core's lists says of itself is true."""

import pytest
from support import STREAMSORT, run

from streamsort._core import AGGREGATES, ALGORITHMS, BINARY_FORMATS, COLLATIONS
from streamsort.records.combiners import COMBINERS


@pytest.mark.parametrize("listed", [ALGORITHMS, BINARY_FORMATS, COLLATIONS, AGGREGATES])
def test_names_are_distinct(listed):
    assert len({each.name for each in listed}) == len(listed)


@pytest.mark.parametrize("aggregate", COMBINERS.values(), ids=COMBINERS)
def test_a_combiner_refuses_a_word_only_if_it_needs_numbers(aggregate):
    result = run(STREAMSORT, "--combine", aggregate.name, stdin=b"key\tword\n")
    assert (b"is not a number" in result.stderr) == aggregate.needs_numbers
    assert result.returncode == (2 if aggregate.needs_numbers else 0)
