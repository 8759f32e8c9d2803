"""The names from `typing` that the filter's modules use, without importing it.

Loading `typing` and building its classes would be a third of the filter's start-up. Type checkers
see the real names; at run time they are stand-ins.
"""

from collections import namedtuple

__all__ = [
    "IO",
    "TYPE_CHECKING",
    "Any",
    "ClassVar",
    "Generic",
    "NamedTuple",
    "NoReturn",
    "Protocol",
    "TypeAlias",
    "TypeVar",
]

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import (
        IO,
        Any,
        ClassVar,
        Generic,
        NamedTuple,
        NoReturn,
        Protocol,
        TypeAlias,
        TypeVar,
    )
else:

    class Any:
        def __class_getitem__(cls, _):
            return cls

    IO = ClassVar = Generic = NoReturn = Protocol = TypeAlias = Any

    def TypeVar(*_, **__):
        return Any

    class _NamedTupleMeta(type):
        def __new__(cls, name, bases, members):
            if not bases:
                return super().__new__(cls, name, bases, members)
            fields = members["__annotations__"]
            defaults = [members.pop(field) for field in fields if field in members]
            base = namedtuple(name, fields, defaults=defaults)
            return type(name, (base,), {**members, "__slots__": ()})

    class NamedTuple(metaclass=_NamedTupleMeta):
        pass
