"""The two ends of a table's pipeline: the files that it reads, and its output."""

from __future__ import annotations

from streamsort._core import JoinKind
from streamsort.base.errors import UsageError, option, quoted
from streamsort.engine.delivery import Prerendered
from streamsort.engine.resources import Resources
from streamsort.query.hints import hints_for_inputs, hints_for_right
from streamsort.query.planner import Pipeline
from streamsort.query.query import Query, TableQuery
from streamsort.query.writing import format_asked_for, sink_for
from streamsort.sinks.destination import Destination, NamedParts, WriteAll
from streamsort.sinks.sink import Sink
from streamsort.sources.files import Files
from streamsort.sources.formats import suffix_for
from streamsort.sources.heading import Heading
from streamsort.sources.skipped import Skipped
from streamsort.sources.table import Table
from streamsort.stages.reorder import Reorder
from streamsort.system.reading import STDIN

_MAY_GIVE_RIGHT_ROWS_ALONE = (JoinKind.RIGHT, JoinKind.FULL, JoinKind.DIFF)


class TableRun:
    """One query on some files. Nothing is read until it is planned, checked or written."""

    source: Table
    right: Table | None = None

    def __init__(self, query: Query, files: Files, resources: Resources) -> None:
        assert isinstance(query.about, TableQuery)
        self.skipped = Skipped()
        self.inputs = inputs_of(query, files)
        self._query = query
        self._table = query.about
        self._resources = resources
        if len(self.inputs) > 1 and all(STDIN in each.paths for each in self.inputs):
            raise UsageError("standard input can be only one of the two sides")

    def plan(self) -> Pipeline | None:
        """Reads the first rows. None if there are none, and so nothing to plan by."""
        table, files, resources = self._table, self.inputs[0], self._resources
        skipped = self.skipped if table.skips_bad_rows else None
        if table.reads_parts:
            from streamsort.query.parts import question_of
            from streamsort.sources.partial import Parts

            self.source = Parts(
                files,
                question_of(table),
                table.hints.encoding,
                resources,
                # Results with no header follow those of another run, which had other lines.
                has_all_parts=not table.is_partial and table.hints.has_header is not False,
                keeps_format=not (table.is_partial or table.to),
            )
        else:
            hints = hints_for_inputs(table, files)
            self.source = Table(files, hints, table.notation, skipped, resources)
        has_rows = self.source.layout is not None
        if (join := table.join) and (has_rows or join.kind in _MAY_GIVE_RIGHT_ROWS_ALONE):
            hints = hints_for_right(table, join, self.source.layout)
            self.right = Table(join.right, hints, table.notation, skipped, resources)
            has_rows = has_rows or self.right.layout is not None
        # With no keys, even no rows have a result. Not so in parts, where tasks may be empty.
        is_one_result = table.calls and not (table.keys or table.is_partial or table.reads_parts)
        if is_one_result and not has_rows:
            self.source.stand_for_no_rows()
            has_rows = True
        return Pipeline(self._query, self.source, resources, self.right) if has_rows else None

    def check_order(self) -> None:
        if pipeline := self.plan():
            pipeline.check_order()

    def write(self, destination: Destination) -> None:
        table = self._table
        if table.skips_bad_rows and (replaced := destination.replaced_input(*self.inputs)):
            files, index = replaced
            raise UsageError(
                f"{option('skip-bad')} would drop rows from the only copy of "
                f"{quoted(files.paths[index])}; give the output a new name"
            )
        with destination.opened(*self.inputs) as write:
            pipeline, source = self.plan(), self.source
            layouts = [each.layout for each in (source, self.right) if each and each.layout]
            input, output = self.inputs[0].paths[0], destination.path or ""
            to = format_asked_for(table, source, pipeline is not None, input, output)
            if pipeline:
                sink = sink_for(table, source, layouts, pipeline.rows.schema, to, output)
                self._write_rows(pipeline, sink, write)
            elif not table.split_keys:
                write((), Heading if table.calls or table.outputs or to else source.heading)

    def _write_rows(self, pipeline: Pipeline, sink: Sink, write: WriteAll) -> None:
        if not self._table.split_keys:
            write(Prerendered(sink.finished(pipeline.run(sink.request()))), sink.heading)
            return
        from streamsort.sinks.split import files_by_key

        groups = next(stage for stage in pipeline.stages if isinstance(stage, Reorder))
        blocks = pipeline.rows.frames(sink.request(), self._resources)
        files = files_by_key(blocks, groups.tag, groups.titles, suffix_for(sink.format))
        write(NamedParts(files), sink.heading)


def inputs_of(query: Query, files: Files) -> list[Files]:
    """With the right side of any join."""
    join = query.about.join if isinstance(query.about, TableQuery) else None
    return [files, join.right] if join else [files]
