"""What a query says about the layout of its files, and which side of a join that is meant for."""

from __future__ import annotations

from collections.abc import Iterable

from streamsort._core import JoinKind
from streamsort.columns.column import CHANGE, Column, Name
from streamsort.query.query import JoinQuery, TableQuery
from streamsort.sources.files import Files
from streamsort.sources.formats import format_named_by
from streamsort.sources.layout import Hints, Layout


def hints_for_inputs(table: TableQuery, files: Files) -> Hints:
    """The header must have the columns that are named. Taking whole rows implies a header."""
    if table.join is None:
        names = _names_of(_columns_read(table))
        return table.hints.replace(names=names, implies_header=not (names or table.calls))
    hints = table.hints
    formats = [format_named_by(each.paths[0]) for each in (files, table.join.right)]
    if formats[0] == "jsonl" != formats[1] and hints.format is None:
        hints = Hints(skip=hints.skip)
    hints = hints.replace(pattern="") if formats[0] and not formats[1] else hints
    return _for_side(hints, table, [ours for ours, _ in table.join.on])


def hints_for_right(table: TableQuery, join: JoinQuery, left: Layout | None) -> Hints:
    """The same as for the inputs, unless its name says that it has another format."""
    hints, named = table.hints, format_named_by(join.right.paths[0])
    if left and named not in (None, left.format):
        hints = Hints() if named == "jsonl" else hints.replace(format=None)
        hints = hints.replace(separator=None, quotes="") if left.dialect else hints
    hints = hints.replace(pattern="") if named else hints
    # Lines to skip may be rows in another kind of file, but a diff is of two of a kind.
    hints = hints if join.kind is JoinKind.DIFF else hints.replace(skip=None)
    keys = [theirs for _, theirs in join.on]
    may_be_list = named is None and _names_of(keys) == (Name("1", is_number=True),)
    return _for_side(hints, table, keys).replace(may_be_list=may_be_list)


def _for_side(hints: Hints, table: TableQuery, keys: list[Column]) -> Hints:
    """Only its keys are known to be its own columns."""
    assert table.join is not None
    all_keys = [key for pair in table.join.on for key in pair]
    is_other_numbered = not all(map(_has_names, zip(*table.join.on, strict=True)))
    if _has_names(keys) and is_other_numbered:  # so a word on headers is meant for that
        hints = hints.replace(has_header=None)
    is_diff = table.join.kind is JoinKind.DIFF
    of_files = [each for each in _columns_read(table) if not (is_diff and each.name.text == CHANGE)]
    implies_header = not _has_names(all_keys) and _has_names(of_files)
    return hints.replace(names=_names_of(keys), implies_header=implies_header)


def _columns_read(table: TableQuery) -> list[Column]:
    columns = [*table.keys, *(each.column for each in table.conditions)]
    columns += [each.other for each in table.conditions if each.other]
    if table.calls:
        return columns + [call.column for call in table.calls if call.column]
    return [*columns, *table.split_keys, *(output.column for output in table.outputs)]


def _names_of(columns: Iterable[Column]) -> tuple[Name, ...]:
    return tuple(dict.fromkeys(column.name for column in columns))


def _has_names(columns: Iterable[Column]) -> bool:
    return not all(column.name.is_number for column in columns)
