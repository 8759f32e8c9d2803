"""The `streamsort` command on a table. Its plan waits for the first file to show its format."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import closing

from streamsort._core import Block
from streamsort.base.errors import UsageError, quoted
from streamsort.cli import checking, exits, progress, table_options
from streamsort.cli.arguments import Arguments
from streamsort.cli.inputs import Paths
from streamsort.cli.options import OPTIONS
from streamsort.cli.outputs import Heading, Output
from streamsort.cli.table_inputs import TableInputs
from streamsort.pipeline.chunks import BOM
from streamsort.pipeline.plan import Method
from streamsort.pipeline.presorted import Disorder
from streamsort.pipeline.resources import Resources
from streamsort.pipeline.shuffle import shuffle
from streamsort.system import standard_streams
from streamsort.tables.layout import DelimitedLayout, Layout
from streamsort.tables.plan import TablePlan
from streamsort.tables.recognition import format_named_by
from streamsort.tables.results import Results


def run_on_table(arguments: Arguments, paths: Paths, resources: Resources) -> int:
    return _TableCommand(arguments, paths, resources).run()


class _TableCommand:
    def __init__(self, arguments: Arguments, paths: Paths, resources: Resources) -> None:
        self._arguments = arguments
        self._resources = resources
        self._question = table_options.question_from(arguments)
        self._method = table_options.method_from(arguments)
        self._ranking = table_options.ranking_from(arguments, self._question)
        self._to = arguments.choice("to", OPTIONS["to"].choices)
        hints = table_options.hints_from(arguments)
        self._inputs = TableInputs(arguments, paths, self._question, hints, resources.stats)
        self._plan: TablePlan | None = None
        self._results: Results | None = None

    def run(self) -> int:
        arguments, resources = self._arguments, self._resources
        self._refuse_losses()
        with progress.reports(arguments, self._inputs, resources.stats), closing(resources.store):
            if arguments.among(checking.CHECKS):
                status = self._check()
            else:
                Output(arguments, self._inputs, resources.stats, self._heading).write(self._blocks)
                status = 0
        if status == 0 and self._plan and (report := self._plan.survey.report_on_bad_rows()):
            exits.say(f"streamsort: {report}\n")
        return status

    def _refuse_losses(self) -> None:
        path = self._arguments.only("output")
        replaced = None if path is None else self._inputs.index_of(standard_streams.follow(path))
        if "skip-bad" in self._arguments and replaced is not None:
            raise UsageError(
                f"--skip-bad would drop rows from the only copy of "
                f"{quoted(self._inputs.paths[replaced])}; give -o a new name"
            )
        if self._question.calls and progress.is_in_task():
            from streamsort.hadoop.stage import refuse_parts_of_aggregates

            refuse_parts_of_aggregates(self._arguments.words)

    def _make_plan(self, layout: Layout) -> TablePlan:
        question, path = self._inputs.question, self._arguments.only("output") or ""
        if question.calls:
            self._results = Results(question, layout, self._to, path)
        elif self._to not in (None, layout.format):
            raise UsageError(
                f"rows keep their bytes, so --to {self._to} is only for the results of --combine"
            )
        elif (named := format_named_by(path)) and (named == "jsonl") != (layout.format == "jsonl"):
            raise UsageError(
                f"rows keep their bytes, so {quoted(path)} would hold {layout.format}; give -o "
                "another name"
            )
        self._plan = TablePlan(
            question,
            layout,
            self._inputs.of_words,
            self._results,
            method=self._method,
            unique="unique" in self._arguments,
            ranking=self._ranking,
            skips_bad_rows="skip-bad" in self._arguments,
        )
        return self._plan

    def _blocks(self) -> Iterable[Block]:
        # Python's work is by the chunk, and aggregates leave little else to do but parse.
        chunk_size = self._resources.budget.chunk_size * (2 if self._question.calls else 1)
        self._inputs.look_at_first_rows()
        sources = self._inputs.sources(chunk_size)
        if self._inputs.first is None:
            for source in sources:  # for any comments that they hold
                next(source.chunks, None)
            return ()
        plan = self._make_plan(self._inputs.first)
        blocks = shuffle(sources, plan, self._resources)
        if plan.merges_as_it_reads or plan.method is Method.NEIGHBOURS:
            return _judged_at_end(blocks, plan)
        plan.survey.judge()
        return blocks

    def _heading(self) -> Heading:
        first = self._inputs.first
        if self._results:
            return Heading(self._results.header(), self._results.dialect())
        return Heading(
            first.header if first else b"",
            first.quoting.dialect if isinstance(first, DelimitedLayout) else None,
            self._inputs.preamble,
            BOM if first and first.has_byte_order_mark else b"",
        )

    def _check(self) -> int:
        self._inputs.look_at_first_rows()
        [source] = self._inputs.sources(self._resources.budget.chunk_size)
        if self._inputs.first is None:
            return 0
        plan = self._make_plan(self._inputs.first)
        try:
            checking.check(source, plan, self._resources.budget)
        except Disorder as disorder:
            return checking.report(disorder, plan, self._arguments, is_as_written=False)
        plan.survey.judge()
        return 0


def _judged_at_end(blocks: Iterable[Block], plan: TablePlan) -> Iterator[Block]:
    yield from filter(len, blocks)  # so that a refusal with no rows has no header either
    plan.survey.judge()
