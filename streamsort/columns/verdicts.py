"""The ways in which a whole column can show that an answer would mislead.

Each function takes the column's statistics last, and raises an error that says what to type.
"""

from __future__ import annotations

from streamsort._core import Likeness
from streamsort.base.errors import RecordError, option, quoted
from streamsort.columns.column import Column, Notation
from streamsort.columns.lookalikes import as_text, looks_like_time, would_compare_as_text
from streamsort.columns.statistics import (
    CLOCKS,
    LOOKALIKES,
    NUMBERS,
    TEXT,
    TIMES,
    ColumnStatistics,
    Example,
)


def require_order(
    notation: Notation,
    column: Column,
    statistics: ColumnStatistics,
    constant: Likeness | None = None,
) -> None:
    """Amounts and dates must not be ordered as text. `constant` is what they are compared with."""
    misleading = list(LOOKALIKES)
    if sum(bool(statistics.count(clock)) or clock is constant for clock in CLOCKS) > 1:
        misleading += CLOCKS
    if statistics.count(*TIMES):
        misleading.append(Likeness.NEAR_TIME)
        if infinity := statistics.first([Likeness.INFINITY]):
            raise RecordError(
                f"{_about(column, infinity)} would come before every time; to compare all as "
                f"text, write {as_text(column)}"
            )
    figures = statistics.count(*NUMBERS, *TIMES, *CLOCKS, *LOOKALIKES)
    example = statistics.first(misleading)
    if example and figures >= statistics.count(Likeness.WORDS):
        kind = "a time" if looks_like_time(notation, example.text) else "a number"
        explanation = would_compare_as_text(notation, column, example.text)
        raise RecordError(f"{_about(column, example)} looks like {kind}, but {explanation}")


def require_one_kind(column: Column, statistics: ColumnStatistics) -> None:
    kinds = {"numbers": NUMBERS, "times": TIMES, "text": TEXT}
    examples = {name: first for name, kind in kinds.items() if (first := statistics.first(kind))}
    if len(examples) < 2:
        return
    *_, (one, _), (other, example) = examples.items()
    name = column.name.spelling()
    strict = f"{name}:n" if one == "numbers" else f"time({name})"
    raise RecordError(
        f"{example.place}: column {quoted(column.name.text)} holds both {one} and {other}, such as "
        f"{quoted(example.text)}, so it has no plain least or greatest; write {as_text(column)} to "
        f"compare all as text, or {quoted(strict)} with {option('skip-bad', True)} to leave such "
        "rows out"
    )


def require_plain_markers(column: Column, has_words: bool, statistics: ColumnStatistics) -> None:
    """They were taken for missing values, which is plain only among numbers and times."""
    marker = statistics.first([Likeness.MARKER])
    if marker and (has_words or statistics.count(Likeness.WORDS)):
        raise RecordError(
            f"{_about(column, marker)} may be a missing value or text, since the column holds "
            f"words; say {option('missing', marker.text.strip())} if it is missing, or else write "
            f"{as_text(column)}"
        )


def require_unix_times(column: Column, statistics: ColumnStatistics) -> None:
    example = statistics.first([Likeness.COMPACT_TIME])
    if example and statistics.count(Likeness.COMPACT_TIME) > statistics.count(Likeness.TIME):
        pattern = "%Y%m%d%H" if len(example.text.strip()) < len("YYYYMMDDHHMM") else "%Y%m%d%H%M"
        raise RecordError(
            f"{_about(column, example)} may be a Unix time or a date; say "
            f"{option('time-format', pattern)}, or for Unix seconds {option('time-format', '%s')}"
        )


def _about(column: Column, example: Example) -> str:
    return f"{example.place}: {quoted(example.text)} in column {quoted(column.name.text)}"
