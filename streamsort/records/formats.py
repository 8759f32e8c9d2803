"""How a stream of bytes divides into records, and a record into key and value.

Text has settings of its own, and CSV is text with quoting. The binary formats have no settings, and
come from the core's list.
"""

from __future__ import annotations

from streamsort import _core
from streamsort._core import LineEnds, Quotes
from streamsort.base.frozen import Frozen
from streamsort.records.dialect import Dialect

BINARY_FORMATS = {format.name: format for format in _core.BINARY_FORMATS}
FORMAT_NAMES = ("text", *BINARY_FORMATS)


class RecordFormat(Frozen):
    def __init__(
        self,
        name: str = "text",
        separator: bytes = b"\t",
        key_fields: int = 1,
        terminator: bytes = b"\n",
        line_ends: LineEnds = LineEnds.CRLF,
        dialect: Dialect | None = None,
    ) -> None:
        self.name = name
        self.separator = separator  # if it is empty, the whole line is the key
        self.key_fields = key_fields
        self.terminator = terminator
        self.line_ends = line_ends
        self.dialect = dialect  # if records are rows, and not plain lines

    @property
    def is_text(self) -> bool:
        return self.name == "text"

    @property
    def is_csv(self) -> bool:
        return self.dialect is not None

    @property
    def has_plain_lines(self) -> bool:
        """Whether each terminator ends a record, and nothing else does."""
        return self.is_text and not self.is_csv and self.line_ends is not LineEnds.ANY

    @property
    def binary(self) -> _core.BinaryFormat | None:
        """What the core knows about the format, unless it is text."""
        return None if self.is_text else BINARY_FORMATS[self.name]

    def in_dialect(self, dialect: Dialect) -> RecordFormat:
        """Where nothing hides a line end, rows are plain lines."""
        return self.replace(dialect=None if dialect.quotes is Quotes.NONE else dialect)

    def native(self) -> _core.Format:
        if self.binary:
            return self.binary.format
        if self.dialect:
            return _core.csv_format(self.dialect.tokenizer(), self.separator, self.key_fields)
        return _core.text_format(self.terminator, self.line_ends, self.separator, self.key_fields)

    def without_line_end(self, record: bytes) -> bytes:
        line = record.removesuffix(self.terminator)
        return line.removesuffix(b"\r") if self.terminator == b"\n" else line

    def without_needless_quotes(self, fields: bytes) -> bytes:
        """The one spelling of some CSV fields. Other text stays as it is."""
        if self.dialect is None or b'"' not in fields:
            return fields
        return bytes(self.dialect.tokenizer().without_needless_quotes(fields))
