"""Looking up a column in a header."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import count

from streamsort.base.errors import UsageError, quoted
from streamsort.columns.column import FUNCTIONS, Name

_MOST_LISTED = 60
_LONGEST_LISTED = 60


def shown_name(header: Sequence[str], field: int) -> str:
    """A `#` before the first name is not part of it."""
    name = header[field]
    if field == 0 and name.startswith("#"):
        return name.removeprefix("#").lstrip() or name
    return name


def matching_fields(name: Name, header: Sequence[str]) -> list[int]:
    """Those that match exactly, or else without regard to case and outer spaces."""
    if name.is_number:
        field = name.field()
        return [field] if field < len(header) else []
    spellings = [(0, shown_name(header, 0)), *enumerate(header)]
    exact = {field for field, spelling in spellings if spelling == name.text}
    wanted = name.text.strip().casefold()
    loose = (field for field, spelling in spellings if spelling.strip().casefold() == wanted)
    return sorted(exact or set(loose))


def find_field(name: Name, header: Sequence[str], place: str, advice: str = "") -> int:
    fields = matching_fields(name, header)
    if len(fields) == 1:
        return fields[0]
    if fields:
        numbers = " and ".join(str(field + 1) for field in fields)
        raise UsageError(
            f"{place}: columns {numbers} are both named {quoted(name.text)}, so type the number "
            f"of one; the columns are {listed(header)}"
        )
    raise UsageError(
        f"{place}: there is no column {quoted(name.text)}; the columns are {listed(header)}"
        + (_advice_on(name, header) or advice)
    )


def all_different(names: Sequence[str]) -> list[str]:
    """A reader of JSON would keep only one of two members with the same name."""
    taken, given, different = set(names), set(), []
    for name in names:
        if name in given:
            numbered = (f"{name}_{number}" for number in count(2))
            name = next(each for each in numbered if each not in taken)
        taken.add(name)
        given.add(name)
        different.append(name)
    return different


def listed(names: Iterable[str]) -> str:
    shown = [quoted(name, _LONGEST_LISTED) for name in names]
    more = [f"and {len(shown) - _MOST_LISTED} more"] if len(shown) > _MOST_LISTED else []
    return ", ".join(shown[:_MOST_LISTED] + more)


def _advice_on(name: Name, header: Sequence[str]) -> str:
    if name.is_number and matching_fields(Name(name.text), header):
        return f"; for the one of that name, write '\"{name.text}\"'"
    if not name.is_number and name.text.endswith(")"):
        return f"; the functions are {', '.join(FUNCTIONS)}"
    return ""
