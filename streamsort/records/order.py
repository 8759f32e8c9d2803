"""The one description of an order. GNU's options and Hadoop's properties both compile to it.

Records compare by each key field in turn, then by the last resort, and then by arrival.
"""

from __future__ import annotations

from streamsort import _core
from streamsort._core import Collation, Keep, LastResort
from streamsort.base.frozen import Frozen
from streamsort.records.formats import RecordFormat

COLLATIONS = {collation.name: collation for collation in _core.COLLATIONS}
_PAST_ANY_END = 2**62


class Position(Frozen):
    """One end of a key field. Both numbers count from 1, and 0 means the very start or end."""

    def __init__(self, field: int = 0, byte: int = 0, skip_blanks: bool = False) -> None:
        self.field = min(field, _PAST_ANY_END)
        self.byte = min(byte, _PAST_ANY_END)
        self.skip_blanks = skip_blanks

    def native(self) -> _core.Position:
        return _core.Position(self.field, self.byte, self.skip_blanks)


EDGE = Position()


class KeyField(Frozen):
    """A part of the key, and how to compare it."""

    def __init__(
        self,
        start: Position = EDGE,
        end: Position = EDGE,
        collation: Collation = COLLATIONS["bytes"],
        reverse: bool = False,
        fold_case: bool = False,
        keep: Keep = Keep.ALL,
    ) -> None:
        self.start = start
        self.end = end
        self.collation = collation
        self.reverse = reverse
        self.fold_case = fold_case
        self.keep = keep

    def native(self) -> _core.KeyField:
        start, end = self.start.native(), self.end.native()
        return _core.KeyField(start, end, self.collation, self.reverse, self.fold_case, self.keep)


class Order(Frozen):
    def __init__(
        self,
        fields: tuple[KeyField, ...] = (),
        separator: bytes = b"",
        missing_first: bool = False,
        last_resort: LastResort = LastResort.KEY,
        reverse_last_resort: bool = False,
        random_seed: int = 0,
    ) -> None:
        self.fields = fields
        self.separator = separator  # between key fields; if it is empty, runs of blanks
        self.missing_first = missing_first  # as in Hadoop, an absent field precedes an empty one
        self.last_resort = last_resort
        self.reverse_last_resort = reverse_last_resort
        self.random_seed = random_seed

    def by_key_alone(self) -> Order:
        """The order in which records with equal keys stay as they arrived."""
        if self.last_resort is LastResort.KEY_THEN_LINE:
            return self.replace(last_resort=LastResort.KEY)
        return self

    def reversed(self) -> Order:
        fields = tuple(field.replace(reverse=not field.reverse) for field in self.fields)
        return self.replace(fields=fields, reverse_last_resort=not self.reverse_last_resort)

    def native(self, format: RecordFormat) -> _core.Order:
        # Where a tab ends the key, the core can mostly compare whole lines, and copy no key.
        tab_fields = format.key_fields if format.separator == b"\t" else 0
        return _core.Order(
            [field.native() for field in self.fields],
            self.separator,
            self.missing_first,
            self.last_resort,
            self.reverse_last_resort,
            self.random_seed,
            tab_fields,
        )


def natural_order(format: RecordFormat) -> Order:
    """How a format's records sort when nothing else is asked for."""
    if format.binary is None:
        return Order(last_resort=LastResort.KEY_THEN_LINE)
    if by_value := format.binary.collation:
        return Order((KeyField(collation=by_value),), last_resort=LastResort.NONE)
    return Order()
