"""Lines that a pattern describes, as nginx's log_format does. A web log is one such pattern."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Sequence

from streamsort import _core
from streamsort._core import LOG_FIELDS, REQUEST_FIELDS, Reading, RowReader, StepKind
from streamsort.base.errors import UsageError, option, quoted
from streamsort.columns.column import Column, Name
from streamsort.columns.names import all_different, find_field
from streamsort.sources.layout import Hints, Layout
from streamsort.sources.opening import Opening

_VARIABLE = re.compile(r"\$(?:(\w+)|\{([^{}]+)\})", re.ASCII)
_KINDS = {"combined": StepKind.ENTRY, "request": StepKind.REQUEST, "time_local": StepKind.LOG_TIME}
_LISTS = re.compile(r"upstream_\w+|\w+_x_forwarded_for")
_ESCAPES = {"t": "\t", '"': '"', "\\": "\\", "'": "'"}  # of nginx's configuration

# Its kind, the text that ends it, whether it is in quotes, and what a message calls it.
Step = tuple[StepKind, bytes, bool, str]


class Patterned(Layout):
    format = "log"
    word_for_missing = "-"
    column_names: Sequence[str]

    def __init__(self, opening: Opening, start: int, pattern: str, earlier: Layout | None) -> None:
        super().__init__(opening, start)
        self._steps = _steps_of(pattern)
        fields = list(_fields_of(pattern))
        vhosts = [index for index, field in enumerate(fields) if field == ("vhost", False)]
        # Whole rows have a vhost if the first ones do, and otherwise no later row may.
        self._unexpected: list[int] = vhosts
        if isinstance(earlier, Patterned):
            self._unexpected = earlier._unexpected
        elif self._has_any(vhosts, opening.lines(start, opening.end_of_sample(start))):
            self._unexpected = []
        # What another column holds already is not written with whole rows, but can be named.
        written = [
            index
            for index, (_, is_written) in enumerate(fields)
            if is_written or (index in vhosts and not self._unexpected)
        ]
        self._fields = written + [index for index in range(len(fields)) if index not in written]
        self._names = all_different([fields[index][0] for index in self._fields])
        self.column_names = self._names[: len(written)]
        self.other_names = self._names[len(written) :]
        has_entry = "combined" in _variables_in(pattern)
        self._times = ["time_local", "time"] if has_entry else ["time_local"]

    @classmethod
    def in_file(cls, opening: Opening, hints: Hints, earlier: Layout | None) -> Layout:
        return cls(opening, hints.start_in(opening), hints.pattern or "$combined", earlier)

    def reader(self, names: Sequence[Name]) -> RowReader:
        fields = [self._fields[self.field_of(name)] for name in names]
        unexpected = self._unexpected if any(name.is_optional for name in names) else []
        return _core.pattern_reader(self.terminator, self._steps, fields, unexpected)

    def field_of(self, name: Name) -> int:
        return find_field(name if name.is_optional else Name(name.text), self._names, self.source)

    def title_of(self, name: Name) -> str:
        return self._names[self.field_of(name)]

    def resolved(self, column: Column) -> Column:
        is_time = column.reading is Reading.ANY and self.title_of(column.name) in self._times
        return column.replace(reading=Reading.TIME, is_implied=True) if is_time else column

    def advice_on_first_row(self) -> str:
        return f"a blank in {option('pattern')} is any run of them, and all else must be as written"

    def _has_any(self, fields: Sequence[int], lines: Iterable[bytes]) -> bool:
        reader = _core.pattern_reader(self.terminator, self._steps, fields, [])
        return any(any(reader.cells_of(line + self.terminator) or ()) for line in lines)


def _steps_of(pattern: str) -> list[Step]:
    literals, names = _literals_in(pattern), _variables_in(pattern)
    steps = []
    if literals[0]:
        steps.append(_step(StepKind.NOTHING, literals[0], False, quoted(literals[0])))
    for index, name in enumerate(names):
        before, after = literals[index], literals[index + 1]
        kind = _KINDS.get(name, StepKind.LIST if _LISTS.fullmatch(name) else StepKind.TEXT)
        is_quoted = before.endswith('"') and after.startswith('"')
        ending = " at the end of the line" if index + 1 == len(names) else ""
        wanted = f"${name} and then {quoted(after)}{ending}" if after else f"${name}"
        steps.append(_step(kind, after, is_quoted, wanted))
    return steps


def sound_pattern(typed: str) -> str:
    """nginx's configuration may have it in several parts, each in quotes."""
    is_in_parts = re.fullmatch(r"\s*('[^']*'\s*){2,};?\s*", typed)
    pattern = "".join(re.findall("'([^']*)'", typed)) if is_in_parts else typed
    literals, names = _literals_in(pattern), _variables_in(pattern)
    if not names or "\n" in pattern:
        raise UsageError(
            f"{option('pattern')} is one line that names columns, like '$client [$time] $message', "
            f"and not {quoted(pattern)}; in a shell, put it in single quotes, which protect $"
        )
    for one, between, other in zip(names, literals[1:], names[1:], strict=False):
        if not between:
            raise UsageError(
                f"in {option('pattern')}, nothing shows where ${one} ends and ${other} starts; "
                "write one name for the two"
            )
    return pattern


def _variables_in(pattern: str) -> list[str]:
    return [bare or braced for bare, braced in _VARIABLE.findall(pattern)]


def _literals_in(pattern: str) -> list[str]:
    """The text before each column, and after the last."""
    literals = _VARIABLE.split(pattern.strip(" "))[::3]
    unescaped = (
        re.sub(r"\\(.)", lambda found: _ESCAPES.get(found[1], found[0]), each) for each in literals
    )
    return [re.sub(" [ \t]*", " ", each) for each in unescaped]


def _step(kind: StepKind, after: str, is_quoted: bool, wanted: str) -> Step:
    return kind, os.fsencode(after), is_quoted, wanted.encode(errors="backslashreplace").decode()


def _fields_of(pattern: str) -> Iterator[tuple[str, bool]]:
    """The name of each field that the core finds, and whether whole rows are written with it."""
    for name in _variables_in(pattern):
        if name == "combined":
            yield from ((each, each not in ("page", "vhost")) for each in LOG_FIELDS)
        else:
            yield name, True
        if name == "request":
            yield from ((each, False) for each in REQUEST_FIELDS)


LAYOUT = Patterned
