"""The one interface of the pipeline: rows, which a source gives and each stage takes and gives.

Nothing is read until a sink asks for frames. Its request then travels down through the stages, and
each adds what it needs: a filter its conditions, a sort its keys. So the source can read, test, key
and write a row in one call of the core's, and the blocks travel back up.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from streamsort._core import Aggregation, Block, Likeness, Reading, RowWriter
from streamsort.base.frozen import Frozen
from streamsort.columns.column import Column, Condition, Name, Notation, Output
from streamsort.columns.names import all_different, find_field, matching_fields
from streamsort.columns.statistics import NUMBERS, TIMES, ColumnStatistics, Watch
from streamsort.engine.resources import Resources

_FIGURES_FOR_A_STRAY_WORD = 10


class Request(Frozen):
    """The frames that are wanted: one for each row that meets the conditions."""

    def __init__(
        self,
        columns: tuple[Column, ...] = (),
        writer: RowWriter | None = None,
        aggregation: Aggregation | None = None,
        keys: tuple[Column, ...] = (),
        group_size: int | None = None,
        is_unique: bool = False,
        conditions: tuple[Condition, ...] = (),
        watches: tuple[Watch, ...] = (),
        in_utf8: tuple[Column, ...] = (),
        is_all_utf8: bool = False,
        keeps_comments: bool = True,
    ) -> None:
        # A frame holds the columns as the writer or the aggregation makes them. With neither, it
        # holds the row as it came.
        self.columns = columns
        self.writer = writer
        self.aggregation = aggregation
        self.keys = keys
        self.group_size = group_size  # if it is set, so many of the keys make a group
        self.is_unique = is_unique  # so that no two spellings of a value tie
        self.conditions = conditions
        self.watches = watches
        self.in_utf8 = in_utf8  # a row is bad if one of these holds other text
        self.is_all_utf8 = is_all_utf8  # or if any part of it does
        self.keeps_comments = keeps_comments


class Schema:
    """What is known of some rows before any is read. This one has only a list of columns."""

    word_for_missing: str | None = None  # by which a condition may speak of a missing value

    def __init__(
        self, notation: Notation, outputs: Sequence[Output] | None, label: str = "the rows"
    ) -> None:
        self.notation = notation
        self.outputs = outputs  # None if each row has columns of its own
        self.names = [output.title or "" for output in outputs or ()]
        self.label = label  # for messages

    def field_of(self, name: Name) -> int:
        return find_field(name, self.names, self.label)

    def title_of(self, name: Name) -> str:
        """The column's name as the rows have it."""
        return self.names[self.field_of(name)]

    def has_column(self, name: Name) -> bool:
        return bool(matching_fields(name, self.names))

    def first_values(self, name: Name) -> ColumnStatistics:
        """Of the first rows, for a guess that a watch must then check."""
        return ColumnStatistics()

    def resolved(self, column: Column) -> Column:
        """What a column that the user wrote means for these rows."""
        if column.reading is not Reading.ANY:
            return column
        first = self.first_values(column.name)
        is_words = first.count(Likeness.WORDS) > 0 and first.count(Likeness.NUMBER) == 0
        return column.replace(is_finite=is_words)

    def with_markers_settled(self, column: Column) -> Column:
        """NA and the like are missing among numbers and times, and text among words."""
        if column.reading is not Reading.ANY or self.notation.missing is not None:
            return column
        first = self.first_values(column.name)
        words, figures = first.count(Likeness.WORDS), first.count(*NUMBERS, *TIMES)
        is_words = words > 0 and words * _FIGURES_FOR_A_STRAY_WORD >= figures
        return column.replace(skips_markers=column.skips_markers or not is_words)

    def titles(self, columns: Sequence[Column]) -> list[str]:
        """A function's column is named after the function, unless another is too."""

        def title(column: Column) -> str:
            if column.function is None:
                return self.title_of(column.name)
            rivals = {each.name for each in columns if each.reading is column.reading}
            is_alone = len(rivals) == 1
            return (
                column.function if is_alone else f"{column.function}_{self.title_of(column.name)}"
            )

        return list(map(title, columns))


def titled(columns: Iterable[Column], titles: Sequence[str]) -> list[Output]:
    return list(map(Output, columns, all_different(titles)))


class Rows:
    schema: Schema
    holds_buffers = False  # while its blocks are drawn, so that a later sort must share the budget

    def frames(self, request: Request, resources: Resources) -> Iterable[Block]:
        """It is called once."""
        raise NotImplementedError

    def check(self) -> None:
        """Once all frames are drawn, fail if the whole input shows that they would mislead."""


class Stage(Rows):
    """This one passes its input on. A subclass adds to the request, or works on the blocks."""

    def __init__(self, input: Rows) -> None:
        self.input = input
        self.schema = input.schema
        self.holds_buffers = input.holds_buffers
        self.watches: tuple[Watch, ...] = ()

    def frames(self, request: Request, resources: Resources) -> Iterable[Block]:
        return self.input.frames(request.replace(watches=request.watches + self.watches), resources)

    def check(self) -> None:
        self.input.check()
        for watch in self.watches:
            watch.check()
