"""The choice of a sink: the format in which a table is written, unless rows keep their bytes."""

from __future__ import annotations

from streamsort._core import Formulas, Quotes
from streamsort.base.errors import UsageError, option, quoted
from streamsort.engine.delivery import Prerendered
from streamsort.engine.resources import Resources
from streamsort.query.planner import Pipeline
from streamsort.query.query import Query, TableQuery
from streamsort.sinks.delimited import DIALECTS, DelimitedSink
from streamsort.sinks.destination import Destination
from streamsort.sinks.jsonl import JsonSink
from streamsort.sinks.sink import AsTheyCame, Sink
from streamsort.sources.files import Files
from streamsort.sources.formats import OTHER_SUFFIXES, format_named_by
from streamsort.sources.heading import Heading
from streamsort.sources.layout import Layout
from streamsort.sources.table import Table
from streamsort.system.compression import suffix_of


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
    path = destination.path or ""
    has_own_suffix = suffix_of(path) == suffix_of(files.paths[0])
    with destination.opened(files) as write:
        named = None if has_own_suffix else format_named_by(path)
        pipeline = Pipeline(query, files, resources)
        sink: Sink = AsTheyCame(pipeline.source.heading)
        if layout := pipeline.source.layout:
            to = table.to or (named if named != layout.format else None)
            if not has_own_suffix:
                _refuse_other_format(path, to or layout.format)
            sink = _sink_for(table, pipeline, layout, to) or sink
        elif table.calls or table.outputs or table.to or named:
            sink = AsTheyCame(Heading)
        write(Prerendered(pipeline.run(sink)), sink.heading)
    return pipeline.source


def check_table(query: Query, files: Files, resources: Resources) -> Table:
    """Raises Disorder at the first row that is out of order."""
    pipeline = Pipeline(query, files, resources)
    for _ in pipeline.run(AsTheyCame(Heading)):
        pass
    return pipeline.source


def _refuse_other_format(path: str, format: str) -> None:
    suffix = suffix_of(path)
    if suffix in OTHER_SUFFIXES and (suffix, format) != (".json", "jsonl"):
        raise UsageError(
            f"{quoted(path)} would not be what its name promises; the formats that can be written "
            "are .csv, .tsv and .jsonl"
        )


def _sink_for(table: TableQuery, pipeline: Pipeline, layout: Layout, to: str | None) -> Sink | None:
    """None if rows keep their bytes. `to` is the format that was asked for by name."""
    dialect, schema = layout.dialect, pipeline.rows.schema
    has_usual_separator = dialect is None or dialect.separators in (
        b"",
        DIALECTS[layout.format].separators,
    )
    is_as_read = to is None or (to == layout.format and has_usual_separator)
    if is_as_read and schema is pipeline.source.schema:
        return None
    format = to or (layout.format if layout.format in (*DIALECTS, "jsonl") else "tsv")
    if format == "jsonl":
        return JsonSink(schema)
    written = DIALECTS[format]
    if to is None:  # so it is the input's, and a log's text is never in quotes
        quotes = dialect.quotes if dialect else Quotes.NONE
        is_standard = format == "csv" or quotes is Quotes.BACKSLASHED
        written = written.replace(quotes=Quotes.DOUBLED if is_standard else quotes)
        if dialect and len(layout.column_names or ()) > 1:
            written = written.replace(separators=dialect.separators)
    formulas = Formulas.GUARD_EQUALS if dialect else Formulas.GUARD_ALL
    if to in (None, layout.format) or table.keeps_formulas:
        formulas = Formulas.KEEP
    is_renamed = any(each.title for each in table.outputs) or any(
        each.title for each in table.calls
    )
    has_names = bool(table.calls) or dialect is None
    has_header = bool(layout.header) or is_renamed or (to is not None and has_names)
    return DelimitedSink(schema, written, has_header, formulas)
