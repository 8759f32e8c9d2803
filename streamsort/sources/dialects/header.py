"""Telling a file's header from the comments and titles above it, and from the rows below."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from streamsort._core import DecimalMark, Likeness, likeness_of
from streamsort.base.errors import RecordError, option, quoted
from streamsort.engine.encoding import NAME_THE_SEPARATOR
from streamsort.records.dialect import Dialect
from streamsort.sources.dialects.sample import Row, Sample, is_figure
from streamsort.sources.opening import Opening

_MOST_TITLES = 50
_FILLED = re.compile(rb"[^ \t,;|\r\n\0]")
_EMPTY_ROW = re.compile(rb'(?:""|[ \t,;|\r\n\0])*')
_COMMENT = re.compile(rb"#[# \r\n\0]")
_SEPARATOR_HINT = re.compile(rb"sep=(.)[\r\n\0]+")  # Excel reads a first line like sep=;


class Top:
    """The comments and empty lines with which a file starts, and the row that follows them."""

    def __init__(self, opening: Opening, start: int, has_comments: bool = True) -> None:
        self.opening = opening
        self.start = start
        self.last_comment: int | None = None
        self.hinted_separator = b""
        end_of_comments = re.compile(
            b"%b(?!%b)" % (re.escape(opening.terminator), _COMMENT.pattern)
        )
        while (filled := opening.find(_FILLED, start)) < len(opening):
            start = max(start, opening.start_of_line(filled))
            line = opening.line_at(start)
            if has_comments and _COMMENT.match(line):
                start = opening.find(end_of_comments, start, size=3) + 1
                self.last_comment = opening.start_of_line(start - 1)
            elif has_comments and (hint := _SEPARATOR_HINT.fullmatch(line)):
                self.hinted_separator = hint[1]
                self.start = start = start + len(line)
            elif is_empty_row(line):
                start += len(line)
            else:
                break
        else:
            start = filled
        self.first_row = opening.require_within_limit(start)

    @property
    def has_rows(self) -> bool:
        return self.first_row < len(self.opening)

    def commented_header(self, dialect: Dialect) -> Row | None:
        """NumPy writes `# x,y`, and people write `# of items`."""
        at = self.last_comment
        if at is None or self.opening.between(at, at + 2) != b"# ":
            return None
        return Row(self.opening, at, dialect, dialect.tokenizer())


def is_empty_row(line: bytes) -> bool:
    """Under any of the usual separators."""
    return _EMPTY_ROW.fullmatch(line) is not None


def broken_header(opening: Opening, header: Row) -> RecordError:
    return RecordError(
        f"{opening.place(header.start)}: in the header, a quote is not closed, or text follows its "
        f"closing quote; {NAME_THE_SEPARATOR}, or say {option('quotes', 'none')}"
    )


def could_be_headers(sample: Sample) -> Iterator[Row]:
    """The rows above which all could be titles, since they have fewer filled fields."""
    rows, fullest_title = sample.table or sample.rows, -1
    for index, row in enumerate(rows[:_MOST_TITLES]):
        # A row that alone is wider than a table is only a bad one.
        is_borne_out = any(later.width >= row.filled for later in rows[index + 1 :])
        if _filled(row) > fullest_title and (fullest_title <= 1 or is_borne_out):
            yield row
        fullest_title = max(fullest_title, _filled(row))


def named_header(top: Top, sample: Sample, has_names: Callable[[Row], bool]) -> Row | None:
    """The first row that has the names, unless it is a title that happens to spell them."""
    header = None
    for row in filter(has_names, could_be_headers(sample)):
        if header and not _is_title(header, row, sample):
            break
        header = row
    comment = top.commented_header(sample.dialect)
    if comment is None or not has_names(comment):
        return header
    if header is None:
        return comment if comment.width > 1 or sample.width == 1 else None
    is_over_figures = header.holds_figure and not comment.holds_figure
    return comment if is_over_figures and comment.width == header.width else header


def declared_header(top: Top, first: Row) -> Row:
    """Of a file that is only said to have one, given its first row."""
    comment = top.commented_header(first.dialect)
    if comment is None or first.text.startswith(b"#"):
        return first
    names, values = comment.fields, first.fields
    if first.width == 1:
        names, values = comment.text.split()[1:], first.text.split()
    if len(names) != len(values):
        return first
    if any(map(_starts_as_number, values)) and not any(map(_starts_as_number, names)):
        return comment
    if first.width > 1:
        raise RecordError(
            f"{top.opening.place(comment.start)}: {quoted(comment.text.rstrip())} may be the "
            "header or a comment; start a comment with ##, or a header with no space after #"
        )
    return first


def require_plain_header(opening: Opening, header: Row, sample: Sample) -> None:
    """Nothing but the question implies it, so it must not look like a row or a title."""
    later = next((row for row in sample.table if row.start > header.start), None)
    if later and _is_title(header, later, sample):
        kind, otherwise = "a title", f"if not, pass over it with {option('skip')}"
    elif header.holds_figure:
        kind, otherwise = "a row", f"if it is a row, {option('no-header', True)}"
    else:
        return
    raise RecordError(
        f"{opening.place(header.start)}: this line looks like {kind}; if it is the header, add "
        f"{option('header', True)}, and {otherwise}"
    )


def starts_with_names(sample: Sample) -> bool:
    """Whether the first row has no figure, although a column has nothing else."""
    if len(sample.table) < 2 or sample.table[0].holds_figure:
        return False
    first, *rows = sample.table
    for at, name in enumerate(first.fields):
        values = (row.fields[at] for row in rows if at < len(row.fields))
        present = filter(_is_present, values)
        if _is_present(name) and is_figure(next(present, b"")) and all(map(is_figure, present)):
            return True
    return False


def _filled(row: Row) -> int:
    """pandas and R leave the name of the first column empty."""
    has_row_names = row.filled == row.width - 1 and not row.fields[0]
    return row.filled + has_row_names


def _is_title(row: Row, later: Row, sample: Sample) -> bool:
    below = [each for each in sample.table if each.start > row.start]
    is_sparse = 2 * sum(_filled(each) > _filled(row) for each in below) > len(below)
    # Two names with a row of figures below them are a header, whatever else that row holds.
    return is_sparse and (_filled(row) == 1 or not later.holds_figure)


def _is_present(field: bytes) -> bool:
    return likeness_of(field, DecimalMark.UNSTATED) not in (Likeness.BLANK, Likeness.MARKER)


def _starts_as_number(field: bytes) -> bool:
    return field.strip().lstrip(b"-+.")[:1].isdigit()
