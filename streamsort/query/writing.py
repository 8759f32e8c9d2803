"""The choice of a sink: the format in which a table is written, unless rows keep their bytes."""

from __future__ import annotations

from collections.abc import Sequence

from streamsort._core import Formulas, Quotes
from streamsort.base.errors import UsageError, quoted
from streamsort.query.query import TableQuery
from streamsort.records.dialect import Dialect
from streamsort.sinks.delimited import DIALECTS, DelimitedSink
from streamsort.sinks.jsonl import JsonSink
from streamsort.sinks.sink import AsTheyCame, Sink
from streamsort.sources.formats import OTHER_SUFFIXES, format_named_by
from streamsort.sources.heading import Heading
from streamsort.sources.layout import Layout
from streamsort.sources.schema import Schema
from streamsort.sources.table import Table
from streamsort.system.compression import suffix_of


def format_asked_for(
    table: TableQuery, source: Table, is_planned: bool, input: str, output: str
) -> str | None:
    """By its option, or by the output's name."""
    if table.is_partial:
        if format_named_by(output) in ("csv", "jsonl") or suffix_of(output) in OTHER_SUFFIXES:
            raise UsageError(
                f"{quoted(output)} would hold partial lines, and not what its name promises"
            )
        return None
    named, has_own_suffix = format_named_by(output), suffix_of(output) == suffix_of(input)
    if source.layout is None and is_planned:  # so the rows are those of a join's right side
        return table.to or named or format_named_by(input)
    if has_own_suffix or source.layout is None:
        return table.to or (None if has_own_suffix else named)
    to = table.to or (named if named != source.layout.format else None)
    _refuse_other_format(output, to or source.layout.format)
    return to


def _refuse_other_format(path: str, format: str) -> None:
    suffix = suffix_of(path)
    if suffix in OTHER_SUFFIXES and (suffix, format) != (".json", "jsonl"):
        raise UsageError(
            f"{quoted(path)} would not be what its name promises; the formats that can be written "
            "are .csv, .tsv and .jsonl"
        )


def sink_for(
    table: TableQuery,
    source: Table,
    layouts: Sequence[Layout],
    schema: Schema,
    to: str | None,
    output: str,
) -> Sink:
    """`layouts` has one for each side with rows, and `schema` is that of the last stage."""
    if table.is_partial:
        return AsTheyCame(Heading)
    layout = layouts[0]
    dialect = layout.dialect
    has_usual_separator = dialect is None or dialect.separators in (
        b"",
        DIALECTS[layout.format].separators,
    )
    is_as_read = to is None or (to == layout.format and has_usual_separator)
    if is_as_read and source.layout and schema is source.schema:
        return AsTheyCame(source.heading, layout.format)
    schema = source.with_every_column(schema)
    if to == "chart":
        from streamsort.sinks.chart import Chart

        return Chart(schema, _first_aggregate(table, schema))
    format = to or (layout.format if layout.format in (*DIALECTS, "jsonl") else "tsv")
    if format == "jsonl":
        return JsonSink(schema)
    everywhere = [name for each in layouts for name in (each.format, *each.other_formats)]
    # An output's name that converts none of the left side may still convert the right.
    is_asked_for = to is not None or (len(everywhere) > 1 and format_named_by(output) == format)
    formulas = [
        _formulas(schema.formats_of(each.column.name) or everywhere, format)
        if is_asked_for and not table.keeps_formulas
        else Formulas.KEEP
        for each in schema.outputs or ()
    ]
    written = DIALECTS[format] if to else dialect_like(layout, format)
    return DelimitedSink(schema, written, _has_header(table, layout, to), formulas)


def dialect_like(layout: Layout, format: str) -> Dialect:
    """The input's, and a log's text is never in quotes."""
    dialect = layout.dialect
    quotes = dialect.quotes if dialect else Quotes.NONE
    is_standard = format == "csv" or quotes is Quotes.BACKSLASHED
    written = DIALECTS[format].replace(quotes=Quotes.DOUBLED if is_standard else quotes)
    if dialect and (layout.column_names is None or len(layout.column_names) > 1):
        return written.replace(separators=dialect.separators)
    return written


def _has_header(table: TableQuery, layout: Layout, to: str | None) -> bool:
    if table.reads_parts and table.hints.has_header is False:
        return False
    titles = [each.title for each in table.outputs] + [each.title for each in table.calls]
    has_names = bool(table.calls) or layout.has_names
    is_composed = to is not None or table.join is not None
    return bool(
        layout.header or layout.titles_results or any(titles) or (is_composed and has_names)
    )


def _first_aggregate(table: TableQuery, schema: Schema) -> int | None:
    """Among the columns that are written."""
    fields = (schema.field_before(output) for output in schema.outputs or ())
    results = (index for index, field in enumerate(fields) if field >= len(table.keys))
    return next(results, None) if table.calls else None


def _formulas(sources: Sequence[str], written: str) -> Formulas:
    """For a column that comes from files of some formats."""
    if any(format not in DIALECTS for format in sources):
        return Formulas.GUARD_ALL
    return Formulas.KEEP if set(sources) == {written} else Formulas.GUARD_EQUALS
