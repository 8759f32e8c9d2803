"""A query about a table as a pipeline: a source, a list of stages, and a sink."""

from __future__ import annotations

from collections.abc import Callable, Generator
from functools import partial

from streamsort._core import Rank
from streamsort.engine.delivery import Rendered, render
from streamsort.engine.encoding import Encoded
from streamsort.engine.intake import encoded_ahead
from streamsort.engine.plan import Method
from streamsort.engine.resources import Resources
from streamsort.query.query import Query, TableQuery
from streamsort.sinks.sink import Sink
from streamsort.sources.files import Files
from streamsort.sources.layout import Hints
from streamsort.sources.rows import Rows
from streamsort.sources.table import Table
from streamsort.stages.aggregate import Aggregate
from streamsort.stages.filter import Filter
from streamsort.stages.merge import CheckOrder, Merge, RequireOrder
from streamsort.stages.project import Project
from streamsort.stages.rank import rank
from streamsort.stages.sort import Limit, Sort


def stages_of(query: Query, table: TableQuery) -> list[Callable[[Rows], Rows]]:
    """In the order in which rows pass through them."""
    keys, ranking, is_unique = table.keys, query.ranking, query.is_unique
    # For unique rows, the spellings of a number must be set apart, and in sorted files they tie.
    only_merges = query.method is Method.MERGE and not (table.calls or ranking or is_unique)
    stages: list[Callable[[Rows], Rows]] = []
    if table.conditions:
        stages.append(partial(Filter, conditions=table.conditions))
    if query.method is Method.MERGE:
        stages.append(partial(Merge if only_merges else RequireOrder, keys=keys))
    if query.method is Method.CHECK:
        stages.append(partial(CheckOrder, keys=keys, is_unique=is_unique))
    elif table.calls:
        is_ranked = ranking is not None and ranking.rank is not Rank.NONE
        stages.append(partial(Aggregate, keys=keys, calls=table.calls, is_ranked=is_ranked))
        if ranking:
            stages.append(partial(rank, key_count=len(keys), ranking=ranking))
    elif ranking:
        limit, per = ranking.limit, ranking.fields
        stages.append(partial(Limit, keys=keys, limit=limit, per=per, is_unique=is_unique))
    elif keys and not only_merges:
        stages.append(partial(Sort, keys=keys, is_unique=is_unique))
    if table.outputs:
        stages.append(partial(Project, outputs=table.outputs))
    return stages


class Pipeline:
    """Making one reads the first rows of the input. The rest wait for `run`."""

    def __init__(self, query: Query, files: Files, resources: Resources) -> None:
        table = query.about
        assert isinstance(table, TableQuery)
        self._resources = resources
        hints = _with_names(table)
        self.source = Table(files, hints, table.notation, table.skips_bad_rows, resources)
        self.rows: Rows = self.source
        for stage in stages_of(query, table) if self.source.layout else ():
            self.rows = stage(self.rows)

    def run(self, sink: Sink) -> Generator[Rendered, None, None]:
        if self.source.layout is None:
            return
        blocks = self.rows.frames(sink.request(), self._resources)
        if isinstance(blocks, Encoded):
            # Nothing is written, not even a header, if the only thing to report is an error.
            blocks = filter(len, encoded_ahead(blocks, self._resources.budget.threads))
        yield from render(blocks)
        self.rows.check()


def _with_names(table: TableQuery) -> Hints:
    """The names that the header must have. To take whole rows implies that there is one."""
    columns = [*table.keys, *(each.column for each in table.conditions)]
    columns += [call.column for call in table.calls if call.column]
    columns += [] if table.calls else [output.column for output in table.outputs]
    names = tuple(dict.fromkeys(column.name for column in columns))
    return table.hints.replace(names=names, implies_header=not (names or table.calls))
