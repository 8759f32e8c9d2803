"""A query about key/value records as a pipeline: a source, the shuffle, and a destination."""

from __future__ import annotations

from functools import partial

from streamsort._core import Aggregate
from streamsort.engine.plan import Method, Plan, UserCombiner
from streamsort.engine.resources import Resources
from streamsort.query.query import Query, RecordQuery
from streamsort.records.formats import RecordFormat
from streamsort.sinks.destination import Destination
from streamsort.sources.files import Files
from streamsort.sources.records import Records
from streamsort.stages.shuffle import Shuffle
from streamsort.system.compression import suffix_of


def shuffle_plan(query: Query, format: RecordFormat) -> Plan:
    records = query.about
    assert isinstance(records, RecordQuery)
    needs_values = bool(records.combiner or (query.ranking and query.ranking.is_by_value))
    return Plan(
        format,
        records.order,
        records.partitioner,
        method=query.method,
        unique=query.is_unique,
        combiner=_combiner(records, format, query.method),
        partial=records.is_partial,
        ranking=query.ranking,
        skips_empty_rows=records.has_header and needs_values,
    )


def write_records(
    query: Query, files: Files, destination: Destination, resources: Resources
) -> None:
    with destination.opened(files) as write:
        source = _source(query, files, resources, destination.replaced_input(files) is not None)
        plan = shuffle_plan(query, source.format)
        destination.rest_matters = lambda: bool(plan.combiner) or source.rest_matters()
        with source.blamed_first():
            may_read_again = not destination.is_a_program()  # which might overwrite an input
            write(
                Shuffle(source, plan).blocks(resources, may_read_again),
                partial(source.heading, plan),
            )


def check_records(query: Query, files: Files, resources: Resources) -> None:
    source = _source(query, files, resources, is_replaced=False)
    with source.blamed_first():
        Shuffle(source, shuffle_plan(query, source.format)).check_order(resources)


def _source(query: Query, files: Files, resources: Resources, is_replaced: bool) -> Records:
    records = query.about
    assert isinstance(records, RecordQuery)
    format, mapper = records.format, records.mapper
    # A file is not torn for good without a look at its quotes.
    may_be_torn = is_replaced and suffix_of(files.paths[0]) == ".tsv" and not records.are_lines
    if not (format.is_csv or records.has_header or (may_be_torn and format.is_text)):
        return Records(files, format, mapper, records.separator, resources)
    from streamsort.sources.record_rows import RecordRows

    quotes = "none" if records.are_lines else records.quotes
    return RecordRows(
        files, format, mapper, records.separator, resources, records.has_header, quotes
    )


def _combiner(
    records: RecordQuery, format: RecordFormat, method: Method
) -> Aggregate | UserCombiner | None:
    combiner = records.combiner
    if isinstance(combiner, str):
        from streamsort.engine.command_combiner import CommandCombiner

        return CommandCombiner(combiner, format, is_live=method is Method.NEIGHBOURS)
    if callable(combiner):
        from streamsort.engine.function_combiner import FunctionCombiner

        return FunctionCombiner(combiner, format)
    return combiner
