"""Keeps the best few of an aggregate's results, by the first aggregate."""

from __future__ import annotations

from streamsort._core import Rank
from streamsort.engine.keying import Ranking
from streamsort.sources.results import Results
from streamsort.sources.rows import Rows
from streamsort.stages.sort import Limit


def rank(results: Rows, key_count: int, ranking: Ranking) -> Rows:
    """They come in the order of their keys, so that order settles ties."""
    schema = results.schema
    assert isinstance(schema, Results)
    keys = [schema.order_of(index) for index in range(ranking.fields)]
    if ranking.rank is not Rank.NONE:
        first = schema.order_of(key_count)
        keys.append(first.replace(reverse=ranking.rank is Rank.LARGEST))
    return Limit(results, ranking, keys)
