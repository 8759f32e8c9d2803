"""How a stream of bytes divides into records, and a record into key and value.

Text has settings of its own. The binary formats have none, and come from the core's list.
"""

from __future__ import annotations

from streamsort import _core
from streamsort._core import LineEnds
from streamsort.base.frozen import Frozen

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
    ) -> None:
        self.name = name
        self.separator = separator  # if it is empty, the whole line is the key
        self.key_fields = key_fields
        self.terminator = terminator
        self.line_ends = line_ends

    @property
    def is_text(self) -> bool:
        return self.name == "text"

    @property
    def binary(self) -> _core.BinaryFormat | None:
        """What the core knows about the format, unless it is text."""
        return None if self.is_text else BINARY_FORMATS[self.name]

    def native(self) -> _core.Format:
        if self.binary:
            return self.binary.format
        return _core.text_format(self.terminator, self.line_ends, self.separator, self.key_fields)
