"""GNU sort's ordering options, compiled to an Order.

Each option that says how to compare has a letter. Given by itself it applies to every key that has
no letters of its own, or with no -k to the whole line.
"""

from __future__ import annotations

import os

from streamsort._core import Keep, LastResort
from streamsort.base.errors import UsageError, quoted, reporting
from streamsort.cli.arguments import Arguments, expand_word
from streamsort.cli.options import KEY_TYPES, OPTIONS, SORT_WORDS
from streamsort.records.order import COLLATIONS, EDGE, KeyField, Order, Position

_LETTERS = "".join(sorted([*(key_type.letter for key_type in KEY_TYPES), *"bdfir"], key=str.lower))
_GO_WITH_ANY = "bfr"
_LETTER_OF = {
    name: option.letter for name, option in OPTIONS.items() if option.letter in {*_LETTERS}
}
ORDERING_OPTIONS = ("key", "field-separator", "stable", "unique", "sort", *_LETTER_OF)

_SEED_SIZE = 16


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
    letters = _global_letters(arguments)
    fields = [_parse_key(text, letters) for text in arguments.all("key")]
    if not fields and letters.strip("r"):
        fields = [_key_field(EDGE, EDGE, letters, letters)]
    by_keys_alone = fields and arguments.among(("stable", "unique"))
    source = arguments.only("random-source")
    return Order(
        tuple(fields),
        separator,
        last_resort=LastResort.NONE if by_keys_alone else LastResort.KEY,
        reverse_last_resort="r" in letters,
        random_seed=_random_seed(source) if any(f.collation.seeded for f in fields) else 0,
    )


def _global_letters(arguments: Arguments) -> str:
    letters = [_LETTER_OF[name] for name in arguments.among(_LETTER_OF)]
    letters += [SORT_WORDS[expand_word("sort", word, SORT_WORDS)] for word in arguments.all("sort")]
    return "".join(letters)


def _parse_key(text: str, global_letters: str) -> KeyField:
    first, comma, second = text.partition(",")
    start, start_letters = _parse_position(first, text, least_byte=1)
    end, end_letters = _parse_position(second, text, least_byte=0) if comma else (EDGE, "")
    if not (start_letters or end_letters):
        start_letters = end_letters = global_letters
    return _key_field(start, end, start_letters, end_letters)


def _parse_position(text: str, key: str, least_byte: int) -> tuple[Position, str]:
    """F[.C][LETTERS], which is one end of `key`. Importing `re` would slow every start."""
    place = text.rstrip(_LETTERS)
    field_text, dot, byte_text = place.partition(".")
    field = _parse_count(field_text, key)
    byte = _parse_count(byte_text, key) if dot else 0
    if field == 0 or (dot and byte < least_byte):
        raise UsageError(f"invalid key {quoted(key)}; fields and characters count from 1")
    return Position(field, byte), text.removeprefix(place)


def _parse_count(text: str, key: str) -> int:
    digits = text.lstrip(" \t\n\v\f\r").removeprefix("+")
    if not (digits.isascii() and digits.isdigit()):
        raise UsageError(f"invalid key {quoted(key)}; write F[.C][{_LETTERS}][,F[.C][{_LETTERS}]]")
    return int(digits)


def _key_field(start: Position, end: Position, start_letters: str, end_letters: str) -> KeyField:
    letters = start_letters + end_letters
    # Of two key types that may be given together, the earlier in the list wins.
    key_types = [key_type for key_type in KEY_TYPES if key_type.letter in letters]
    rivals = [letter for letter in _LETTERS if letter in letters and letter not in _GO_WITH_ANY]
    if len(rivals) > 1 and any(key_type.exclusive for key_type in key_types):
        raise UsageError(f"options '-{''.join(rivals)}' are incompatible")
    return KeyField(
        start.replace(skip_blanks="b" in start_letters),
        end.replace(skip_blanks="b" in end_letters),
        key_types[0] if key_types else COLLATIONS["bytes"],
        reverse="r" in letters,
        fold_case="f" in letters,
        keep=_bytes_to_keep(letters),
    )


def _bytes_to_keep(letters: str) -> Keep:
    if "d" in letters:
        return Keep.DICTIONARY
    return Keep.PRINTABLE if "i" in letters else Keep.ALL


def _random_seed(source: str | None) -> int:
    if source is None:
        return int.from_bytes(os.urandom(8))
    with reporting(f"read {quoted(source)}"), open(source, "rb") as file:
        seed = file.read(_SEED_SIZE)
    if len(seed) < _SEED_SIZE:
        raise UsageError(
            f"--random-source needs {_SEED_SIZE} bytes, and {quoted(source)} has fewer"
        )
    return int.from_bytes(seed[:8]) ^ int.from_bytes(seed[8:], "little")
