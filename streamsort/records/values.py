"""Keys and values as Python objects, for users' functions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Set
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import msgpack

from streamsort.base.errors import shown
from streamsort.records import typedbytes
from streamsort.records.formats import RecordFormat


class Codec(NamedTuple):
    decode: Callable[[bytes], Any]
    encode: Callable[[Any], bytes]


def _frozen(value: Any) -> Any:
    return tuple(map(_frozen, value)) if isinstance(value, list) else value


def _map_of(members: list[tuple[Any, Any]]) -> dict[Any, Any]:
    return {_frozen(key): value for key, value in members}


# Whatever was packed unpacks, even a map whose keys were tuples.
UNPACKING: dict[str, Any] = {"strict_map_key": False, "object_pairs_hook": _map_of}


def codec_for(format: RecordFormat) -> Codec:
    def encode_text(value: Any) -> bytes:
        text = value if isinstance(value, bytes) else str(value).encode(errors="surrogateescape")
        if format.terminator in text:
            raise ValueError("a value holds a line end")
        return text

    as_bytes = Codec(bytes, lambda value: memoryview(value).tobytes())
    return {
        "text": Codec(partial(bytes.decode, errors="surrogateescape"), encode_text),
        "msgpack": Codec(partial(msgpack.unpackb, **UNPACKING), msgpack.packb),
        "typedbytes": Codec(typedbytes.decode, typedbytes.encode),
        "intwritable": Codec(
            partial(int.from_bytes, signed=True), partial(int.to_bytes, length=4, signed=True)
        ),
    }.get(format.name, as_bytes)


def as_pair(item: Any) -> tuple[Any, Any]:
    """Raises TypeError for anything else, even text, dicts and sets, which Python unpacks."""
    if type(item) is tuple and len(item) == 2:
        return item
    if isinstance(item, Iterable) and not isinstance(item, str | bytes | bytearray | Mapping | Set):
        members = tuple(islice(item, 3))
        if len(members) == 2:
            return members[0], members[1]
    raise TypeError(f"{shown(item)} is not a (key, value) pair")


def count_elements(packed: bytes) -> int:
    """The length of a msgpack array. Any other object counts as one."""
    unpacker = msgpack.Unpacker(max_buffer_size=0)
    unpacker.feed(packed)
    try:
        return int(unpacker.read_array_header())
    except ValueError:
        return 1
