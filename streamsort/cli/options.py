"""The filter's options: one table, for parsing, for --help and for completion."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence

from streamsort._core import ALGORITHMS, BINARY_FORMATS, COLLATIONS, OPERATIONS
from streamsort.base.errors import UsageError, quoted
from streamsort.base.hints import NamedTuple


class Option(NamedTuple):
    letter: str
    name: str
    value: str  # empty for a flag
    help: str  # empty to leave it out of --help
    from_gnu: bool


def _section(table: str) -> list[Option]:
    """Each row is `letter | name | value | help`, with a * on the names that GNU sort lacks."""
    rows = ([cell.strip() for cell in row.split("|")] for row in table.strip("\n").splitlines())
    return [Option(a, b.rstrip("*"), c, d, not b.endswith("*")) for a, b, c, d in rows]


_OFFERED = [collation for collation in COLLATIONS if collation.option]
_COLLATION_ROWS = "\n".join(f"{each.letter} | {each.option} | | {each.help}" for each in _OFFERED)
_SORT_WORDS = sorted(each.option.removesuffix("-sort") for each in _OFFERED)
_FORMATS = ["text", *(format.name for format in BINARY_FORMATS)]
_OPERATIONS = ", ".join(operation.name for operation in OPERATIONS)
_ALGORITHMS = ", ".join(algorithm.name for algorithm in ALGORITHMS)

SECTIONS = {
    "Keys and order. By default the key ends at the first tab and keys sort as bytes": _section(f"""
  | key-fields* | N | the key is the first N fields
t | field-separator | SEP | fields end at SEP; '\\t' is a tab and '\\0' is NUL
r | reverse | | reverse the order
s | stable | | keep equal keys in arrival order
  | format* | NAME | {", ".join(_FORMATS[:-1])} or {_FORMATS[-1]}
D | define* | NAME=VALUE | set a Hadoop property
  | order* | NAME | gnu or streaming; otherwise the other options decide
"""),
    "GNU order. These, or -t, -r or -s alone, give what LC_ALL=C sort gives": _section(f"""
k | key | KEYDEF | sort on F[.C][LETTERS][,F[.C][LETTERS]]
{_COLLATION_ROWS}
  | sort | WORD | {", ".join(_SORT_WORDS)}
  | random-source | FILE | seed -R from FILE
b | ignore-leading-blanks | | skip blanks at the start of a key
d | dictionary-order | | compare only blanks, letters and digits
f | ignore-case | | compare lower case as upper case
i | ignore-nonprinting | | compare only printable characters
u | unique | | write only the first line of each key
"""),
    "Combining and ranking": _section(f"""
  | combine* | OP | {_OPERATIONS} or module:function
  | partial* | | write results that can be combined again
  | as-combiner* | | --partial on neighbouring keys, with no sort
  | top* | N | the N records with the largest values
  | bottom* | N | the N records with the smallest values
  | limit* | N | the first N records
  | per* | K | count those for each group of K key fields, or of K -k keys
  | mapper* | CMD | pipe the input through a shell command
  | combiner* | CMD | pipe each sorted run through a shell command
  | reducer* | CMD | pipe the output through a shell command
"""),
    "Input and output. Files named .gz, .bz2, .xz, .zst or .deflate are compressed": _section("""
o | output | FILE | write FILE, whole or not at all; it may be an input
  | output-dir* | DIR | write part files and _SUCCESS to a new folder
  | partitions* | N | write N part files, as N reducers would
  | header* | | each file starts with a header; write the first on top
m | merge | | merge files that are already sorted
c | check | | report the first record out of order, and exit 1
C | check-quietly* | | like -c, with no report
z | zero-terminated | | lines end in NUL
  | files0-from | FILE | read NUL-terminated input names from FILE
"""),
    "Resources. None of these changes the output": _section(f"""
S | buffer-size | SIZE | memory to use (default 100M)
T | temporary-directory | DIR | where to spill (default TMPDIR, or /tmp)
  | parallel | N | threads (default: the usable CPUs)
  | batch-size | N | runs to merge at once
  | algorithm* | NAME | {_ALGORITHMS}, objects or module:Class
  | compress* | NAME | compress spills: none, lz4 or zstd
  | compress-program | NAME |
  | debug | |
"""),
    "Information": _section("""
  | stats* | | write counters and times to stderr at the end
  | progress* | | show a progress bar, even if stderr is not a terminal
  | no-progress* | | show none
  | completion* | SHELL | print a completion script for bash, zsh or tcsh
  | version | | print the version
  | help | | print this help
"""),
}
OPTIONS = [option for section in SECTIONS.values() for option in section]
_CHECK_WORDS = {"diagnose-first": "check", "quiet": "check-quietly", "silent": "check-quietly"}

_EXAMPLES = """\
Examples:
  ./map.py < input.txt | streamsort | ./reduce.py          the MapReduce shuffle
  streamsort --combine sum words.tsv                       a total for each key
  streamsort --combine count --top 10 words.txt            the ten commonest lines
  streamsort --key-fields 2 --combine sum --top 50 --per 1 hits.tsv
                                                           top 50 paths of each day
  streamsort -t, -k2,2nr -o sales.csv sales.csv            as LC_ALL=C sort does

Usage: streamsort [OPTION]... [FILE]...
Sort key/value records in fixed memory. With no FILE, or for -, read standard input.
"""


def help_text() -> str:
    from textwrap import fill

    lines = [_EXAMPLES]
    for title, options in SECTIONS.items():
        lines.append(f"{title}:")
        for letter, name, value, help, _ in options:
            usage = f"  {f'-{letter},' if letter else '   '} --{name} {value}".ljust(33)
            lines += [fill(help, 96, initial_indent=usage, subsequent_indent=" " * 33)] * bool(help)
        lines.append("")
    return "\n".join(
        [*lines, "Exit status: 0 on success, 1 if -c finds disorder, 2 on any error.\n"]
    )


class Arguments:
    """A parsed command line. Options go by their long names."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self.given: list[tuple[str, str]] = []
        self.files: list[str] = []
        # getopt would do, but for its import time, optional values and the rule for abbreviations.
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
                    _refuse_obsolete_key(word, [*words, ""][words.index(word) + 1])
                self.files.append(word)
        self._names = {name for name, _ in self.given}

    def _take_long(self, word: str, rest: Iterator[str]) -> None:
        typed, equals, value = word[2:].partition("=")
        option = _long_option(typed)
        if option.name == "check":
            how = expand_word("check", value, _CHECK_WORDS) if equals else "diagnose-first"
            self.given.append((_CHECK_WORDS[how], ""))
        elif equals and not option.value:
            raise UsageError(f"--{option.name} takes no value")
        else:
            self._take(option, value if equals else None, rest)

    def _take_letters(self, letters: str, rest: Iterator[str]) -> None:
        for end, letter in enumerate(letters, start=1):
            if not (option := next((each for each in OPTIONS if each.letter == letter), None)):
                raise UsageError(f"unknown option {quoted('-' + letter)}; try streamsort --help")
            if option.value:
                return self._take(option, letters[end:] or None, rest)
            self._take(option, None, rest)

    def _take(self, option: Option, value: str | None, rest: Iterator[str]) -> None:
        if value is None and (value := next(rest, None) if option.value else "") is None:
            raise UsageError(f"{spelling(option.name)} needs a value")
        self.given.append((option.name, value))

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def all(self, name: str) -> list[str]:
        return [value for given, value in self.given if given == name]

    def last(self, name: str, default: str) -> str:
        return [default, *self.all(name)][-1]

    def only(self, name: str) -> str | None:
        """The value of an option that makes no sense with two."""
        values = self.all(name)
        if len(set(values)) > 1:
            raise UsageError(f"{spelling(name)} is given twice, with different values")
        return values[0] if values else None

    def number(self, name: str, least: int, most: int | None = None) -> int | None:
        number = None
        for text in self.all(name):
            digits = text.lstrip().removeprefix("+")
            if not (
                digits.isascii() and digits.isdigit() and (number := int(digits[:99])) >= least
            ):
                raise UsageError(
                    f"{spelling(name)} takes a whole number of at least {least}, not {quoted(text)}"
                )
            if most is not None and (number or 0) > most:
                raise UsageError(f"{spelling(name)} takes at most {most}, not {quoted(text)}")
        return number and min(number, 2**62)

    def choice(self, name: str, choices: Sequence[str]) -> str | None:
        if (value := self.only(name)) is not None and value not in choices:
            raise UsageError(f"{spelling(name)} takes {', '.join(choices)}, not {quoted(value)}")
        return value

    def among(self, names: Iterable[str]) -> list[str]:
        return [name for name in names if name in self]

    def refuse_together(self, these: Iterable[str], those: Iterable[str], why: str = "") -> None:
        for one in self.among(these):
            for other in self.among(those):
                if one != other:
                    pair = f"{spelling(one)} and {spelling(other)}"
                    raise UsageError(f"{pair} are incompatible{why and ': '}{why}")


class BadChoice(UsageError):
    """A bad word for --sort or --check, for which GNU sort exits 1."""


def expand_word(option: str, word: str, choices: Iterable[str]) -> str:
    matches = [choice for choice in choices if choice.startswith(word)]
    if len(matches) != 1:
        raise BadChoice(f"--{option} takes {', '.join(choices)}, not {quoted(word)}")
    return matches[0]


def spelling(name: str) -> str:
    letter = next(option.letter for option in OPTIONS if option.name == name)
    return f"-{letter}" if letter else f"--{name}"


def _long_option(typed: str) -> Option:
    """An abbreviation that GNU sort accepts keeps its meaning."""
    matches = [option for option in OPTIONS if option.name.startswith(typed)]
    exact = [option for option in matches if option.name == typed]
    for candidates in (exact, [option for option in matches if option.from_gnu], matches):
        if len(candidates) == 1:
            return candidates[0]
    if matches:
        choices = ", ".join(f"--{option.name}" for option in matches)
        raise UsageError(f"{quoted('--' + typed)} could be any of {choices}")
    raise UsageError(f"unknown option {quoted('--' + typed)}; try streamsort --help")


def _refuse_obsolete_key(word: str, after: str) -> None:
    import re

    if start := re.fullmatch(r"\+([0-9]+)(?:\.([0-9]+))?([A-Za-z]*)", word):
        key = f"-k{int(start[1]) + 1}{f'.{int(start[2]) + 1}' if start[2] else ''}{start[3]}"
        if end := re.fullmatch(r"-([0-9]+)(?:\.0*([1-9][0-9]*)?)?([A-Za-z]*)", after):
            key += f",{int(end[1]) + 1}.{end[2]}{end[3]}" if end[2] else f",{end[1]}{end[3]}"
            word += f" {after}"
        raise UsageError(f"the key {quoted(word)} is obsolete; write {key}")
