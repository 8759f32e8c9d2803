"""How a stream of bytes divides into records, and a record into key and value."""

from __future__ import annotations

from streamsort import _core
from streamsort._core import LineEnds
from streamsort.base.hints import NamedTuple, TypeAlias

Data: TypeAlias = "bytes | memoryview | _core.Bytes"

_BINARY = {format.name: format for format in _core.BINARY_FORMATS}
FORMAT_NAMES = ("text", *_BINARY)


class RecordFormat(NamedTuple):
    name: str = "text"
    separator: bytes = b"\t"  # if empty, the whole line is the key
    key_fields: int = 1
    terminator: bytes = b"\n"
    line_ends: LineEnds = LineEnds.CRLF

    @property
    def is_text(self) -> bool:
        return self.name == "text"

    @property
    def binary(self) -> _core.BinaryFormat | None:
        """What the core knows about the format, unless it is text."""
        return None if self.is_text else _BINARY[self.name]

    def native(self) -> _core.Format:
        if self.is_text:
            return _core.text_format(
                self.terminator, self.line_ends, self.separator, self.key_fields
            )
        return _BINARY[self.name].format
