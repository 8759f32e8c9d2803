"""Key/value records through the planner, for tests that choose the chunks and the budget."""

from streamsort.engine.keying import Keying
from streamsort.query.planner import Pipeline
from streamsort.query.query import Method, Query, RecordQuery
from streamsort.records.order import natural_order
from streamsort.sources.records import Records
from streamsort.sources.rows import Request


def query_about(format, order=None, combiner=None, method=Method.SORT, ranking=None):
    keying = Keying(format, order or natural_order(format))
    return Query(RecordQuery(keying, combiner), method, ranking=ranking)


def output_of(query, sources, resources):
    records = Records(query.about.keying, lambda size: sources)
    return Pipeline(query, records, resources).output(Request())
