"""Which columns a join or a diff writes."""

from __future__ import annotations

from collections.abc import Sequence

from streamsort._core import Reading
from streamsort.columns.column import CHANGE, PERIODS, Column, Output
from streamsort.columns.statistics import TIMES
from streamsort.sources.joined_schema import Field, Origin
from streamsort.sources.side import Side


def fields_of_join(left: Side, right: Side, keeps_right: bool) -> list[Field]:
    """The left's columns, and then the right's without its keys."""
    lefts, rights = left.columns(), right.columns()
    stand_ins: dict[int, Output] = {}
    repeated = set()  # the right's columns that say no more than the left's keys
    for ours, theirs in zip(left.keys, right.keys, strict=True):
        on_left, on_right = left.field_of(ours.name, lefts), right.field_of(theirs.name, rights)
        if on_left is None:
            continue
        if on_right is not None and not _holds_more(right, theirs):
            repeated.add(on_right)
        if keeps_right and _holds_more(right, theirs) and not _holds_more(left, ours):
            stand_ins.setdefault(on_left, Output(theirs))
        elif keeps_right:
            as_path = Output(Column(theirs.name), theirs.name.text)
            stand_ins.setdefault(on_left, as_path if on_right is None else rights[on_right])
    return [
        Field(each.title or "", each, stand_ins.get(index), is_on_left=True)
        for index, each in enumerate(lefts)
    ] + [
        Field(each.title or "", None, each, is_on_left=False)
        for index, each in enumerate(rights)
        if index not in repeated
    ]


def fields_of_diff(new: Side, old: Side) -> tuple[list[Field], list[Origin]]:
    """The columns of both in pairs, and those of them that are to be compared."""
    news, olds = new.columns(), old.columns()
    keys = {}
    for ours, theirs in zip(new.keys, old.keys, strict=True):
        in_new, in_old = new.field_of(ours.name, news), old.field_of(theirs.name, olds)
        if None not in (in_new, in_old) and not (
            _holds_more(new, ours) or _holds_more(old, theirs)
        ):
            keys[in_new] = in_old
    unpaired = {index: each for index, each in enumerate(olds) if index not in keys.values()}
    index_of = _namesakes(new, old, news, unpaired)
    fields, compared = [Field(CHANGE, None, None, is_on_left=True)], []
    for index, column in enumerate(news):
        if (key := keys.get(index)) is not None:
            fields.append(Field(column.title or "", column, olds[key], is_on_left=True))
            continue
        found = (
            index_of.get(column.title)
            if new.has_names and old.has_names
            else next(iter(unpaired), None)
        )
        partner = None if found is None else unpaired.pop(found, None)
        fields.append(Field(column.title or "", column, partner, is_on_left=True))
        compared.append(fields[-1])
    gone = [Field(each.title or "", None, each, is_on_left=True) for each in unpaired.values()]
    return fields + gone, [each.as_shown() for each in compared + gone]


def _namesakes(
    new: Side, old: Side, news: Sequence[Output], olds: dict[int, Output]
) -> dict[str | None, int]:
    """For each new name, the old column that has it, or else has it but for case and spaces."""

    def loose(title: str | None) -> str:
        return (title or "").strip().casefold()

    exact = {each.title: index for index, each in olds.items()}
    if new.schema.outputs is None and old.schema.outputs is None:  # JSON's names match only so
        return exact
    titles = {each.title for each in news}
    spare = {loose(title): index for title, index in exact.items() if title not in titles}
    return {title: spare[loose(title)] for title in titles if loose(title) in spare} | exact


def _holds_more(side: Side, key: Column) -> bool:
    """Whether a key is only a part of its column's times, such as their day."""
    if key.function is None or key.reading is Reading.TIME:
        return False
    if key.bin or not key.is_implied or side.table.layout is None:
        return bool(key.bin) or not key.is_implied
    first = side.schema.first_values(key.name).first(TIMES)
    return first is not None and len(first.text) > len(PERIODS[key.reading])
