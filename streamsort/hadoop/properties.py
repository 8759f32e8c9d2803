"""Hadoop's job properties: text by name, and the ways to read that text as a typed value.

As in Hadoop, an old name and its current name are one setting, the last value set wins, an empty
value unsets, and `${name}` is expanded when the value is read. A value that does not fit its type
is an error that names the property, where Hadoop would often fall back on the default.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, MutableMapping, Sequence

from streamsort.base.errors import UsageError, quoted
from streamsort.hadoop.old_names import CURRENT_NAMES

LONG_MAX = 2**63 - 1
_MOST_DIGITS = len(str(LONG_MAX))
_MOST_EXPANSIONS = 20  # Hadoop's limit; it also ends a cycle


def variable_name(name: str) -> str:
    """What a property is called in a task's environment."""
    return "".join(c if c.isascii() and c.isalnum() else "_" for c in name)


def as_variables(properties: Mapping[str, str], limit: int | None) -> dict[str, str]:
    """For a task's environment: each property under all its names, cut to `limit` characters."""
    aliases = {old: properties[name] for old, name in CURRENT_NAMES.items() if name in properties}
    every = {**properties, **aliases}
    return {variable_name(name): value[:limit] for name, value in every.items() if value}


def _current(name: str) -> str:
    return CURRENT_NAMES.get(name, name)


class Properties(MutableMapping[str, str]):
    """Iteration gives current names."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self._values: dict[str, str] = {}
        self.update(pairs)

    def define(self, definition: str) -> None:
        """Take the argument of a `-D`."""
        name, equals, value = definition.partition("=")
        if not (name.strip() and equals):
            raise UsageError(f"-D takes NAME=VALUE, not {quoted(definition)}")
        self[name.strip()] = value

    def integer(self, name: str, least: int = 0, most: int = LONG_MAX) -> int | None:
        if name not in self:
            return None
        text = self[name].strip()
        digits = text[1:] if text.startswith(("-", "+")) else text
        if digits.isdecimal() and len(digits) <= _MOST_DIGITS and least <= int(text) <= most:
            return int(text)
        wanted = f"of at least {least}" if most == LONG_MAX else f"from {least} to {most}"
        raise UsageError(f"{name} must be a whole number {wanted}, not {quoted(text)}")

    def boolean(self, name: str, default: bool = False) -> bool:
        if name not in self:
            return default
        text = self[name].strip().lower()
        if text not in ("true", "false"):
            raise UsageError(f"{name} must be true or false, not {quoted(self[name])}")
        return text == "true"

    def separator(self, name: str) -> bytes | None:
        return os.fsencode(self[name]) if name in self else None

    def java_class(self, name: str, known: Sequence[str]) -> str | None:
        """The class that a property names, which must be one of those `known`."""
        value = self.get(name, "").strip()
        return known_class(value, name, known) if value else None

    def __getitem__(self, name: str) -> str:
        value = self._values[_current(name)]
        if "${" not in value:
            return value
        import re

        def replacement(reference: re.Match[str]) -> str:
            return self._values.get(_current(reference[1]), reference[0])

        for _ in range(_MOST_EXPANSIONS):
            expanded = re.sub(r"\$\{([^}$ ]+)\}", replacement, value)
            if expanded == value:
                return value
            value = expanded
        raise UsageError(f"{name} expands without end")

    def __setitem__(self, name: str, value: str) -> None:
        if value:
            self._values[_current(name)] = value
        else:
            self._values.pop(_current(name), None)

    def __delitem__(self, name: str) -> None:
        del self._values[_current(name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)


def known_class(java_class: str, setting: str, known: Sequence[str]) -> str:
    """Refuse a class that streamsort does not stand in for, and say which it does."""
    if java_class in known:
        return java_class
    short_name = java_class.rpartition(".")[2]
    choices = [choice for choice in known if choice.endswith(f".{short_name}")] or known
    raise unsupported_class(java_class, setting, f"use {' or '.join(choices)}")


def unsupported_class(java_class: str, setting: str, advice: str) -> UsageError:
    return UsageError(
        f"the Java class {quoted(java_class)} in {setting} is not supported; {advice}"
    )
