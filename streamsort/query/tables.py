"""The two ends of a table's pipeline: the files that it reads, and its output."""

from __future__ import annotations

from streamsort.base.errors import UsageError, option, quoted
from streamsort.engine.delivery import Prerendered
from streamsort.engine.resources import Resources
from streamsort.query.planner import Pipeline
from streamsort.query.query import Query, TableQuery
from streamsort.query.writing import format_asked_for, sink_for
from streamsort.sinks.destination import Destination
from streamsort.sources.files import Files
from streamsort.sources.heading import Heading
from streamsort.sources.layout import Hints
from streamsort.sources.table import Table


def open_table(query: Query, files: Files, resources: Resources) -> Table:
    """Reads the first rows. If there are none, it has no layout, and there is nothing to plan."""
    table = query.about
    assert isinstance(table, TableQuery)
    return Table(files, _with_names(table), table.notation, table.skips_bad_rows, resources)


def write_table(
    query: Query, files: Files, destination: Destination, resources: Resources
) -> Table:
    """Returns the source, which knows of any rows that were skipped."""
    table = query.about
    assert isinstance(table, TableQuery)
    if table.skips_bad_rows and (index := destination.replaced_input(files)) is not None:
        raise UsageError(
            f"{option('skip-bad')} would drop rows from the only copy of "
            f"{quoted(files.paths[index])}; give the output a new name"
        )
    with destination.opened(files) as write:
        source = open_table(query, files, resources)
        pipeline = Pipeline(query, source, resources) if source.layout else None
        to = format_asked_for(table, source.layout, files.paths[0], destination.path or "")
        if pipeline:
            sink = sink_for(table, source, pipeline.rows.schema, to)
            write(Prerendered(pipeline.run(sink.request())), sink.heading)
        else:
            write((), Heading if table.calls or table.outputs or to else source.heading)
    return source


def check_table(query: Query, files: Files, resources: Resources) -> Table:
    if (source := open_table(query, files, resources)).layout:
        Pipeline(query, source, resources).check_order()
    return source


def _with_names(table: TableQuery) -> Hints:
    """The names that the header must have. To take whole rows implies that there is one."""
    columns = [*table.keys, *(each.column for each in table.conditions)]
    columns += [call.column for call in table.calls if call.column]
    columns += [] if table.calls else [output.column for output in table.outputs]
    names = tuple(dict.fromkeys(column.name for column in columns))
    return table.hints.replace(names=names, implies_header=not (names or table.calls))
