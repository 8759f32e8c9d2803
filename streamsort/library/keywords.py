"""The keywords of `streamsort.table` as a query. Each is checked against its option's type."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

from streamsort.base.errors import UsageError
from streamsort.query.options import OPTION_TYPES, table_query
from streamsort.query.query import Query
from streamsort.sources.python import files_of


def query_from(keywords: Mapping[str, object]) -> Query:
    for name in keywords.keys() & {"output", "output_dir"}:
        raise UsageError(f"table() has no keyword {name!r}; give the path to its write()")
    for name in keywords.keys() - OPTION_TYPES.keys():
        raise UsageError(f"table() has no keyword {name!r}; it has {', '.join(OPTION_TYPES)}")
    given = {name: value for name, value in keywords.items() if value is not None}
    return table_query(**{name: _checked(name, value) for name, value in given.items()})


def _checked(name: str, value: object) -> Any:
    is_number = isinstance(value, Integral) and not isinstance(value, bool)
    match OPTION_TYPES[name], value:
        case ("bool", bool()) | ("str", str()) | ("bytes", bytes()):
            return value
        case "Files", _:
            return files_of(value, name=name)
        case "bytes", str():
            return os.fsencode(value)
        case "int", Integral() if is_number and int(value) >= 0:
            return int(value)
        case "Sequence[str]", _ if is_number or isinstance(value, str):
            return [str(value)]
        case "Sequence[str]", Sequence() if all(isinstance(each, str | int) for each in value):
            return list(map(str, value))
    wanted = {
        "bool": "True or False",
        "int": "a whole number of at least 0",
        "Sequence[str]": "a string or a list of strings",
    }
    raise UsageError(f"{name} takes {wanted.get(OPTION_TYPES[name], 'a string')}, not {value!r}")
