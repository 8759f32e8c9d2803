"""Parsing the filter's command line by GNU sort's rules.

getopt would do, but for its import time, its lack of optional values, and its rule for
abbreviations: one that GNU sort accepts must keep its meaning beside our own options.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence

from streamsort.base.errors import UsageError, quoted
from streamsort.cli.options import OPTIONS, Option, spelling

_BY_LETTER = {option.letter: option for option in OPTIONS.values() if option.letter}
_CHECK_WORDS = {"diagnose-first": "check", "quiet": "check-quietly", "silent": "check-quietly"}
_MOST_DIGITS = 99
_AS_GOOD_AS_ENDLESS = 2**62


class BadChoice(UsageError):
    """A bad word for --sort or --check, for which GNU sort exits 1."""


class Arguments:
    """A parsed command line. Options go by their long names."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self.given: list[tuple[str, str]] = []
        self.files: list[str] = []
        rest = iter(words)
        for word in rest:
            if word == "--":
                self.files += rest
            elif word.startswith("--"):
                self._take_long(word, rest)
            elif word.startswith("-") and word != "-":
                self._take_letters(word[1:], rest)
            else:
                if word.startswith("+") and not os.path.exists(word):
                    _refuse_obsolete_key(words[words.index(word) :])
                self.files.append(word)
        self._names = {name for name, _ in self.given}

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def among(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name in self]

    def all(self, name: str) -> list[str]:
        return [value for given, value in self.given if given == name]

    def last(self, name: str, default: str) -> str:
        return self.all(name)[-1] if name in self else default

    def only(self, name: str) -> str | None:
        """The value of an option that makes no sense with two."""
        values = self.all(name)
        if len(set(values)) > 1:
            raise UsageError(f"{spelling(name)} is given twice, with different values")
        return values[0] if values else None

    def number(self, name: str, least: int, most: int | None = None) -> int | None:
        """The last value, once all have been checked."""
        numbers = [_parse_number(name, text, least, most) for text in self.all(name)]
        return numbers[-1] if numbers else None

    def choice(self, name: str, choices: Sequence[str]) -> str | None:
        value = self.only(name)
        if value is not None and value not in choices:
            raise UsageError(f"{spelling(name)} takes {', '.join(choices)}, not {quoted(value)}")
        return value

    def refuse_together(self, these: Iterable[str], those: Iterable[str], why: str = "") -> None:
        for one in self.among(these):
            for other in self.among(those):
                if one != other:
                    message = f"{spelling(one)} and {spelling(other)} are incompatible"
                    raise UsageError(f"{message}: {why}" if why else message)

    def _take_long(self, word: str, rest: Iterator[str]) -> None:
        typed, equals, value = word[2:].partition("=")
        option = _long_option(typed)
        if option.name == "check":  # the one option whose value is optional
            how = expand_word("check", value, _CHECK_WORDS) if equals else "diagnose-first"
            self.given.append((_CHECK_WORDS[how], ""))
        elif equals and not option.value:
            raise UsageError(f"--{option.name} takes no value")
        else:
            self._take(option, value if equals else None, rest)

    def _take_letters(self, letters: str, rest: Iterator[str]) -> None:
        for end, letter in enumerate(letters, start=1):
            if letter not in _BY_LETTER:
                raise UsageError(f"unknown option {quoted('-' + letter)}; try streamsort --help")
            option = _BY_LETTER[letter]
            if option.value:
                self._take(option, letters[end:] or None, rest)
                return
            self._take(option, None, rest)

    def _take(self, option: Option, attached: str | None, rest: Iterator[str]) -> None:
        value = attached
        if value is None:
            value = next(rest, None) if option.value else ""
        if value is None:
            raise UsageError(f"{spelling(option.name)} needs a value")
        self.given.append((option.name, value))


def expand_word(option: str, word: str, choices: Iterable[str]) -> str:
    matches = [choice for choice in choices if choice.startswith(word)]
    if len(matches) != 1:
        raise BadChoice(f"--{option} takes {', '.join(choices)}, not {quoted(word)}")
    return matches[0]


def _parse_number(name: str, text: str, least: int, most: int | None) -> int:
    digits = text.lstrip().removeprefix("+")
    number = int(digits[:_MOST_DIGITS]) if digits.isascii() and digits.isdigit() else None
    if number is None or number < least:
        wanted = f"a whole number of at least {least}"
        raise UsageError(f"{spelling(name)} takes {wanted}, not {quoted(text)}")
    if most is not None and number > most:
        raise UsageError(f"{spelling(name)} takes at most {most}, not {quoted(text)}")
    return min(number, _AS_GOOD_AS_ENDLESS)


def _long_option(typed: str) -> Option:
    if typed in OPTIONS:
        return OPTIONS[typed]
    matches = [option for name, option in OPTIONS.items() if name.startswith(typed)]
    for candidates in ([option for option in matches if option.from_gnu], matches):
        if len(candidates) == 1:
            return candidates[0]
    if matches:
        choices = ", ".join(f"--{option.name}" for option in matches)
        raise UsageError(f"{quoted('--' + typed)} could be any of {choices}")
    raise UsageError(f"unknown option {quoted('--' + typed)}; try streamsort --help")


def _refuse_obsolete_key(words: Sequence[str]) -> None:
    """`+1 -2` counts from 0, and its end is exclusive. Today that is `-k2,2`."""
    import re

    start = re.fullmatch(r"\+(?P<field>[0-9]+)(\.(?P<byte>[0-9]+))?(?P<flags>[A-Za-z]*)", words[0])
    if not start:
        return
    old, new = words[0], f"-k{int(start['field']) + 1}"
    if start["byte"]:
        new += f".{int(start['byte']) + 1}"
    new += start["flags"]
    following = words[1] if len(words) > 1 else ""
    end = re.fullmatch(r"-(?P<field>[0-9]+)(\.(?P<byte>[0-9]*))?(?P<flags>[A-Za-z]*)", following)
    if end:
        field, byte = int(end["field"]), int(end["byte"] or 0)
        old += f" {following}"
        new += f",{field + 1}.{byte}{end['flags']}" if byte else f",{field}{end['flags']}"
    raise UsageError(f"the key {quoted(old)} is obsolete; write {new}")
