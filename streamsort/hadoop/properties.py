"""Hadoop's job properties: text by name, and the ways to read that text as a typed value.

As in Hadoop, an old name and its current name are one setting, the last value set wins, an empty
value unsets, and `${name}` is expanded when the value is read. What Hadoop would pass over in
silence is passed over here too, and noted in `ignored`.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, MutableMapping, Sequence
from functools import cache

from streamsort.base.errors import UsageError, quoted
from streamsort.hadoop.old_names import CURRENT_NAMES

LONG_MAX = 2**63 - 1
_MOST_DIGITS = len(str(LONG_MAX))
_MOST_EXPANSIONS = 100  # which ends a cycle
_REFERENCE = r"\$\{([^}$ ]+)\}"
_VARIABLE = r"env\.(?P<name>[^-]+?)(?:(?P<if_empty>:)?-(?P<default>.*))?"


@cache
def variable_name(name: str) -> str:
    """What a property is called in a task's environment."""
    return "".join(c if c.isascii() and c.isalnum() else "_" for c in name)


def as_variables(properties: Mapping[str, str], limit: int | None) -> dict[str, str]:
    """For a task's environment: each property under all its names, cut to `limit` characters."""
    every = dict(properties)
    every |= {old: every[name] for old, name in CURRENT_NAMES.items() if name in every}
    return {variable_name(name): value[:limit] for name, value in every.items() if value}


def always_set() -> dict[str, str]:
    """The properties of any job that commands are apt to look at, where the user sets none."""
    user = _java_properties()["user.name"]
    return {
        "fs.defaultFS": "file:///",
        "hadoop.tmp.dir": f"/tmp/hadoop-{user}",
        "mapreduce.framework.name": "local",
        "mapreduce.job.name": "streamsort",
        "mapreduce.job.queuename": "default",
        "mapreduce.job.user.name": user,
        "mapreduce.job.working.dir": f"file:{os.getcwd()}",
        "mapreduce.task.io.sort.mb": "100",
        "mapreduce.task.timeout": "600000",
        "user.name": user,
    }


def _java_properties() -> dict[str, str]:
    import pwd

    try:
        account = pwd.getpwuid(os.getuid())
        user, home = account.pw_name, account.pw_dir
    except KeyError:  # as in a container that is run under a bare number
        user = home = "?"
    return {
        "file.separator": "/",
        "java.io.tmpdir": "/tmp",
        "line.separator": "\n",
        "os.name": os.uname().sysname,
        "path.separator": ":",
        "user.dir": os.getcwd(),
        "user.home": home,
        "user.name": user,
    }


def _current(name: str) -> str:
    return CURRENT_NAMES.get(name, name)


class Properties(MutableMapping[str, str]):
    """Iteration gives current names."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self._values: dict[str, str] = {}
        self._plain: set[str] = set()  # the names whose values are not expanded
        self.ignored: list[str] = []  # each says what is ignored, and what to write
        self.update(pairs)

    def with_plain_text(self, values: Mapping[str, str]) -> Properties:
        """A copy that also has these, such as paths, in which `${` means nothing."""
        copy = Properties()
        copy._values, copy._plain = dict(self._values), self._plain.union(values)
        copy.update(values)
        return copy

    def define(self, definition: str) -> None:
        """Take the argument of a `-D`."""
        name, equals, value = definition.partition("=")
        if name.strip() and equals:
            self[name.strip()] = value
        else:
            self.ignored.append(f"Hadoop ignores -D {quoted(definition)}; -D takes NAME=VALUE")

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
        if text in ("true", "false"):
            return text == "true"
        self.ignored.append(f"Hadoop ignores {name}={quoted(self[name])}; write true or false")
        return default

    def separator(self, name: str) -> bytes | None:
        return os.fsencode(self[name]) if name in self else None

    def java_class(self, name: str, known: Sequence[str]) -> str | None:
        """The class that a property names, which must be one of those `known`."""
        value = self.get(name, "").strip()
        return known_class(value, name, known) if value else None

    def __getitem__(self, name: str) -> str:
        value = self._values[_current(name)]
        if "${" not in value or name in self._plain:
            return value
        import re

        # Hadoop stops at the first reference that stands for nothing, or for itself.
        for _ in range(_MOST_EXPANSIONS):
            reference = re.search(_REFERENCE, value)
            meaning = self._meaning_of(reference[1]) if reference else None
            if reference is None or meaning is None or meaning == reference[0]:
                return value
            value = value[: reference.start()] + meaning + value[reference.end() :]
        raise UsageError(f"{name} expands without end")

    def _meaning_of(self, name: str) -> str | None:
        import re

        if variable := re.fullmatch(_VARIABLE, name):
            value = os.environ.get(variable["name"])
            if value is None or (value == "" and variable["if_empty"]):
                return variable["default"]
            return value
        return _java_properties().get(name) or self._values.get(_current(name))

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
