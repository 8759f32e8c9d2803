"""The one description of an order. GNU's options and Hadoop's properties both compile to it."""

from __future__ import annotations

from streamsort import _core
from streamsort._core import Collation, Keep, LastResort
from streamsort.base.hints import NamedTuple
from streamsort.records.formats import RecordFormat

COLLATIONS = {collation.name: collation for collation in _core.COLLATIONS}
_FAR = 2**62  # past any field or byte


class Position(NamedTuple):
    """One end of a key field. Both numbers count from 1, and 0 means the very start or end."""

    field: int = 0
    byte: int = 0
    skip_blanks: bool = False

    def native(self) -> _core.Position:
        return _core.Position(min(self.field, _FAR), min(self.byte, _FAR), self.skip_blanks)


class KeyField(NamedTuple):
    start: Position = Position()
    end: Position = Position()
    collation: Collation = COLLATIONS["bytes"]
    reverse: bool = False
    fold_case: bool = False
    keep: Keep = Keep.ALL

    def native(self) -> _core.KeyField:
        start, end, *comparison = self
        return _core.KeyField(start.native(), end.native(), *comparison)  # type: ignore[arg-type]


class Order(NamedTuple):
    """Compare the key fields in turn, then the last resort, then arrival."""

    fields: tuple[KeyField, ...] = ()
    separator: bytes = b""  # between key fields; if empty, runs of blanks
    missing_first: bool = False
    last_resort: LastResort = LastResort.KEY
    reverse_last_resort: bool = False
    random_seed: int = 0

    def by_key_alone(self) -> Order:
        """Records with equal keys stay in arrival order."""
        if self.last_resort is LastResort.KEY_THEN_LINE:
            return self._replace(last_resort=LastResort.KEY)
        return self

    def reversed(self) -> Order:
        fields = tuple(field._replace(reverse=not field.reverse) for field in self.fields)
        return self._replace(fields=fields, reverse_last_resort=not self.reverse_last_resort)

    def native(self, format: RecordFormat) -> _core.Order:
        return _core.Order(
            [field.native() for field in self.fields],
            self.separator,
            self.missing_first,
            self.last_resort,
            self.reverse_last_resort,
            self.random_seed,
            format.key_fields if format.separator == b"\t" else 0,
        )


def natural_order(format: RecordFormat) -> Order:
    """How a format's records sort when nothing else is asked for."""
    if format.binary is None:
        return Order(last_resort=LastResort.KEY_THEN_LINE)
    if by_value := format.binary.collation:
        return Order((KeyField(collation=by_value),), last_resort=LastResort.NONE)
    return Order()
