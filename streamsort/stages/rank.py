"""Keeps the best few of an aggregate's results, by the first aggregate."""

from __future__ import annotations

from streamsort._core import Rank
from streamsort.engine.keying import Ranking
from streamsort.sources.rows import Rows
from streamsort.stages.aggregate import Aggregate
from streamsort.stages.sort import Limit


def rank(results: Rows, key_count: int, ranking: Ranking) -> Rows:
    """They come in the order of their keys, so that order settles ties."""
    assert isinstance(results, Aggregate)
    keys = [results.order_of_result(index) for index in range(ranking.fields)]
    if ranking.rank is not Rank.NONE:
        first = results.order_of_result(key_count)
        keys.append(first.replace(reverse=ranking.rank is Rank.LARGEST))
    return Limit(results, ranking, keys)
