"""Sums up one part of a table as partial lines, which a later run can combine with others."""

from __future__ import annotations

from collections.abc import Sequence

from streamsort._core import PartialOptions
from streamsort.columns.column import Call, Column, Condition
from streamsort.columns.question import Question
from streamsort.columns.statistics import Watch
from streamsort.columns.traits import traits_of
from streamsort.engine.delivery import Prerendered
from streamsort.engine.resources import Resources
from streamsort.sources.description import Description
from streamsort.sources.partial import Parts
from streamsort.sources.rows import Request, Rows
from streamsort.sources.table import Table
from streamsort.stages.aggregate import Aggregate
from streamsort.stages.filter import Filter


class Summarize(Aggregate):
    def __init__(
        self,
        input: Rows,
        keys: Sequence[Column],
        calls: Sequence[Call],
        question: Question,
        source: Table,
        of_files: Description,
    ) -> None:
        """`of_files` is what is known of the part before any row is read."""
        super().__init__(input, keys, calls, is_ranked=False, is_in_parts=True)
        self._question = question
        self._source = source
        self._of_files = of_files
        source.is_part = True
        tested = (
            [input.settled[typed] for typed in question.conditions]
            if isinstance(input, Filter)
            else []
        )
        self._described = (*self.columns, *(condition.column for condition in tested))
        subjects: list[Column | Condition] = [*self.columns, *tested]
        self._seen = [Watch(subject, lambda _: None) for subject in subjects]
        self.watches += tuple(
            watch
            for watch, column in zip(self._seen, self._described, strict=True)
            if column.takes_text
        )

    def output(self, request: Request, resources: Resources) -> Prerendered:
        folding = self.folding(request, resources)
        label = f"{self._question.stamp}\t{self._description()}"
        lines = folding.lines(PartialOptions(label, isinstance(self.input, Parts)))
        return Prerendered(([text], count) for text, count in lines if len(text))

    def _description(self) -> Description:
        if isinstance(self.input, Parts):
            return self.input.description()
        question, schema = self._question, self.input.schema
        titles = (schema.title_of(column.name) for column in self.columns)
        names = [
            "" if title == typed.name.text else title
            for typed, title in zip(question.columns, titles, strict=True)
        ]
        names += [condition.column.name.text for condition in question.conditions]
        traits = (
            traits_of(column, index < question.key_count, schema.notation, watch.statistics)
            for index, (column, watch) in enumerate(zip(self._described, self._seen, strict=True))
        )
        types = {"types": "1" if schema.notation.has_types else ""}
        described = Description(self._of_files.members | question.settings | types)
        described = described.with_list("absent", sorted(self._source.absent_names()))
        return described.with_list("name", names).with_list("saw", traits)
