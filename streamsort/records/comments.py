"""The comments that may come before a header, and the header that looks like one."""

from __future__ import annotations

from collections.abc import Iterable

from streamsort.base.errors import RecordError, quoted
from streamsort.records.formats import outside_quotes


def is_comment(line: bytes) -> bool:
    return line.startswith((b"##", b"# ")) or line == b"#" or separator_hinted_by(line) is not None


def separator_hinted_by(line: bytes) -> bytes | None:
    """Excel reads a first line like `sep=;`."""
    return line[-1:] if line[:-1] == b"sep=" else None


def names_the_columns(comment: bytes, row: bytes, separators: Iterable[bytes], place: str) -> bool:
    """Whether a last comment is the header: NumPy writes `# x,y`, and people write `# of items`."""
    if not comment.startswith(b"# ") or row.startswith(b"#"):
        return False
    names, values = outside_quotes(comment.removeprefix(b"# ")), outside_quotes(row)
    separator = next((each for each in separators if each in values), None)
    fields = values.split(separator)
    if len(names.split(separator)) != len(fields):
        return False
    if _holds_number(fields) and not _holds_number(names.split(separator)):
        return True
    if separator:
        raise RecordError(
            f"{place}: {quoted(comment)} may be the header or a comment; start a comment with ##, "
            "or a header with no space after #"
        )
    return False


def _holds_number(fields: list[bytes]) -> bool:
    return any(field.strip().lstrip(b"-+.")[:1].isdigit() for field in fields)
