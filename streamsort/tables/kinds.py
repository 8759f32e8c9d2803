"""The guess at what a table's columns hold, from its first rows. The survey checks it."""

from __future__ import annotations

import os
from collections.abc import Sequence

from streamsort import _core
from streamsort._core import BadRecord, Likeness, Reading
from streamsort.sources.opening import Opening
from streamsort.tables.conditions import settled
from streamsort.tables.layout import Layout
from streamsort.tables.question import Column, Condition, Name, Question


def fitted(question: Question, layout: Layout, opening: Opening) -> tuple[Question, set[Name]]:
    """The question as it applies to this table, and the columns that start with words."""
    question = question.for_format(layout.format)
    conditions = [settled(condition, layout.format) for condition in question.conditions]
    conditions = [
        each.replace(names_a_column=_names_a_column(each, layout, opening)) for each in conditions
    ]
    question = question.replace(conditions=tuple(conditions))
    if question.missing is not None:
        return question, set()

    about_gaps = [each.column for each in conditions if not each.constant]
    undecided = [each for each in (*question.arguments, *about_gaps) if each.reading is Reading.ANY]
    of_words = _columns_of_words([column.name for column in undecided], question, layout, opening)

    def with_markers_settled(column: Column) -> Column:
        has_figures = column.reading is Reading.ANY and column.name not in of_words
        return column.replace(skips_markers=column.skips_markers or has_figures)

    calls = [
        call.replace(column=with_markers_settled(call.column)) if call.column else call
        for call in question.calls
    ]
    conditions = [
        each if each.constant else each.replace(column=with_markers_settled(each.column))
        for each in conditions
    ]
    return question.replace(calls=tuple(calls), conditions=tuple(conditions)), of_words


def _names_a_column(condition: Condition, layout: Layout, opening: Opening) -> bool:
    name = Name(condition.constant)
    likeness = _core.likeness_of(os.fsencode(name.text), _core.DecimalMark.UNSTATED)
    if condition.is_quoted or likeness is not Likeness.WORDS:
        return False
    if layout.format != "jsonl":
        return layout.has_column(name)
    return bool(_findings([name], Question(), layout, opening).ever_present[0])


def _columns_of_words(
    names: Sequence[Name], question: Question, layout: Layout, opening: Opening
) -> set[Name]:
    if not (names := list(dict.fromkeys(names))):
        return set()
    found = _findings(names, question, layout, opening).statistics
    return {
        name
        for name, statistics in zip(names, found, strict=True)
        if any(likeness is Likeness.WORDS for likeness, *_ in statistics.seen)
    }


def _findings(
    names: Sequence[Name], question: Question, layout: Layout, opening: Opening
) -> _core.Findings:
    text = opening.between(layout.rows_start, opening.end_of_sample(layout.rows_start))
    try:
        size, _, _ = layout.rows_format().native().measure(text)
    except BadRecord as error:  # which is reported in its turn
        *_, size = error.args
    is_json = layout.format == "jsonl"
    columns = [
        question.native_column(Column(name), cell, is_json) for cell, name in enumerate(names)
    ]
    watched = list(range(len(columns)))
    encoder = _core.RowEncoder(columns, 0, [], watched, None, None, False, True, False)
    _, _, findings = encoder.encode(layout.reader(names), text[:size], 0, 4 * size)
    return findings
