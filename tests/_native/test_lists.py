"""What each entry in the core's lists says of itself is true."""

import pytest
from support import STREAMSORT, run

from streamsort._core import ALGORITHMS, BINARY_FORMATS, COLLATIONS, OPERATIONS


@pytest.mark.parametrize("listed", [ALGORITHMS, BINARY_FORMATS, COLLATIONS, OPERATIONS])
def test_names_are_distinct(listed):
    assert len({each.name for each in listed}) == len(listed)


@pytest.mark.parametrize("operation", OPERATIONS, ids=lambda operation: operation.name)
def test_an_operation_refuses_a_word_only_if_it_needs_numbers(operation):
    result = run(STREAMSORT, "--combine", operation.name, stdin=b"key\tword\n")
    assert (b"is not a number" in result.stderr) == operation.needs_numbers
    assert result.returncode == (2 if operation.needs_numbers else 0)
