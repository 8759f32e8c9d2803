"""Amounts of memory, and how users write them."""

from streamsort.base.errors import UsageError, quoted

KIB = 1 << 10
MIB = 1 << 20

# GNU sort takes k, m, g and t in either case, and a bare number is in KiB.
_UNITS = {"b": 1, "": KIB, "k": KIB, "m": KIB**2, "g": KIB**3, "t": KIB**4}
_UNITS |= {"K": KIB, "M": KIB**2, "G": KIB**3, "T": KIB**4, "P": KIB**5, "E": KIB**6}
_MOST_DIGITS = 20


def parse_size(text: str, all_memory: int) -> int:
    """A size in GNU sort's syntax, in bytes. A percentage is of `all_memory`."""
    bare = text.lstrip().removeprefix("+")
    unit = bare.lstrip("0123456789")
    digits = bare.removesuffix(unit)
    if len(digits) <= _MOST_DIGITS and (digits or unit.isalpha()):
        number = int(digits or 1)
        if unit == "%":
            return all_memory * number // 100
        if unit in _UNITS and number * _UNITS[unit] < 2**64:
            return number * _UNITS[unit]
    raise UsageError(f"invalid buffer size {quoted(text)}; write it like 500K, 100M, 2G or 10%")
