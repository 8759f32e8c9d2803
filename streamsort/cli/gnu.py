"""GNU sort's ordering options, compiled to an Order."""

from __future__ import annotations

import os

from streamsort._core import Keep, LastResort
from streamsort.base.errors import UsageError, quoted, reporting
from streamsort.cli.options import OPTIONS, Arguments, expand_word
from streamsort.records.order import COLLATIONS, KeyField, Order, Position

# Of two that may be given together, the earlier wins.
_BY_LETTER = {collation.letter: collation for collation in COLLATIONS.values() if collation.letter}
_LETTERS = "".join(sorted([*_BY_LETTER, *"bdfir"], key=str.lower))
_FLAGS = {option.name: option.letter for option in OPTIONS if option.letter in set(_LETTERS)}
_SORT_WORDS = {name[:-5]: letter for name, letter in _FLAGS.items() if name.endswith("-sort")}
ORDERING_OPTIONS = ("key", "field-separator", "stable", "unique", "sort", *_FLAGS)

_END = rf"\s*\+?([0-9]+)(?:\.\s*\+?([0-9]+))?([{_LETTERS}]*)"


def field_separator(arguments: Arguments) -> bytes | None:
    escapes = {"\\t": "\t", "\\0": "\0"}
    given = {os.fsencode(escapes.get(text, text)) for text in arguments.all("field-separator")}
    if len(given) > 1:
        raise UsageError("-t is given twice, with different separators")
    if b"" in given:
        raise UsageError("the separator after -t is empty")
    return given.pop() if given else None


def gnu_order(arguments: Arguments) -> Order:
    separator = field_separator(arguments) or b""
    if len(separator) > 1:
        raise UsageError(
            f"in GNU order -t takes one byte, not {quoted(separator)}; "
            "with --order streaming it may be longer"
        )
    letters = "".join(_FLAGS[name] for name in arguments.among(_FLAGS))
    letters += "".join(
        _SORT_WORDS[expand_word("sort", w, _SORT_WORDS)] for w in arguments.all("sort")
    )
    fields = [_parse_key(text, letters) for text in arguments.all("key")]
    if not fields and letters.strip("r"):
        fields = [_key_field(Position(), Position(), letters, letters)]
    keys_only = fields and arguments.among(("stable", "unique"))
    shuffles = any(field.collation.seeded for field in fields)
    source = arguments.only("random-source")
    return Order(
        tuple(fields),
        separator,
        last_resort=LastResort.NONE if keys_only else LastResort.KEY,
        reverse_last_resort="r" in letters,
        random_seed=_random_seed(source) if shuffles else 0,
    )


def _parse_key(text: str, global_letters: str) -> KeyField:
    import re

    match = re.fullmatch(f"{_END}(?:,{_END})?", text, re.ASCII)
    if not match:
        raise UsageError(f"invalid key {quoted(text)}; write F[.C][{_LETTERS}][,F[.C][{_LETTERS}]]")
    field, byte, start_letters, end_field, end_byte, end_letters = match.groups("")
    if not (int(field) and int(byte or 1) and int(end_field or 1)):
        raise UsageError(f"invalid key {quoted(text)}; fields and characters count from 1")
    if not start_letters + end_letters:
        start_letters = end_letters = global_letters
    start = Position(int(field), int(byte or 0))
    end = Position(int(end_field or 0), int(end_byte or 0))
    return _key_field(start, end, start_letters, end_letters)


def _key_field(start: Position, end: Position, start_letters: str, end_letters: str) -> KeyField:
    letters = set(start_letters + end_letters)
    collations = [collation for letter, collation in _BY_LETTER.items() if letter in letters]
    clashing = "".join(letter for letter in _LETTERS if letter in letters - set("bfr"))
    if len(clashing) > 1 and any(collation.exclusive for collation in collations):
        raise UsageError(f"options '-{clashing}' are incompatible")
    return KeyField(
        start._replace(skip_blanks="b" in start_letters),
        end._replace(skip_blanks="b" in end_letters),
        collations[0] if collations else COLLATIONS["bytes"],
        reverse="r" in letters,
        fold_case="f" in letters,
        keep=Keep.DICTIONARY if "d" in letters else Keep.PRINTABLE if "i" in letters else Keep.ALL,
    )


def _random_seed(source: str | None) -> int:
    if source is None:
        return int.from_bytes(os.urandom(8))
    with reporting(f"read {quoted(source)}"), open(source, "rb") as file:
        seed = file.read(16)
    if len(seed) < 16:
        raise UsageError(f"--random-source needs 16 bytes, and {quoted(source)} has fewer")
    return int.from_bytes(seed[:8]) ^ int.from_bytes(seed[8:], "little")
