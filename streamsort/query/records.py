"""The two ends of a pipeline of key/value records: the files that it reads, and its output."""

from __future__ import annotations

from functools import partial

from streamsort.engine.resources import Resources
from streamsort.query.planner import Pipeline
from streamsort.query.query import Query, RecordQuery
from streamsort.sinks.destination import Destination
from streamsort.sources.files import Files
from streamsort.sources.record_files import RecordFiles
from streamsort.sources.rows import Request
from streamsort.system.compression import suffix_of


def write_records(
    query: Query, files: Files, destination: Destination, resources: Resources
) -> None:
    assert isinstance(query.about, RecordQuery)
    combiner = query.about.combiner
    with destination.opened(files) as write:
        source = _source(query, files, resources, destination.replaced_input(files) is not None)
        source.may_be_read_again = not destination.is_a_program()  # which might overwrite it
        destination.rest_matters = lambda: bool(combiner) or source.rest_matters()
        with source.blamed_first():
            output = Pipeline(query, source, resources).output(Request())
            write(output, partial(source.heading, combiner))


def check_records(query: Query, files: Files, resources: Resources) -> None:
    source = _source(query, files, resources, is_replaced=False)
    with source.blamed_first():
        Pipeline(query, source, resources).check_order()


def _source(query: Query, files: Files, resources: Resources, is_replaced: bool) -> RecordFiles:
    records = query.about
    assert isinstance(records, RecordQuery)
    needs_values = bool(records.combiner or (query.ranking and query.ranking.is_by_value))
    keying = records.keying.replace(skips_empty_rows=records.has_header and needs_values)
    format, mapper = keying.format, records.mapper
    # A file is not torn for good without a look at its quotes.
    may_be_torn = is_replaced and suffix_of(files.paths[0]) == ".tsv" and not records.are_lines
    if not (format.is_csv or records.has_header or (may_be_torn and format.is_text)):
        return RecordFiles(files, keying, mapper, records.separator, resources)
    from streamsort.sources.record_rows import RecordRows

    quotes = "none" if records.are_lines else records.quotes
    return RecordRows(
        files, keying, mapper, records.separator, resources, records.has_header, quotes
    )
