"""mrjob's standard JSON protocol, without the set-up that `json` repeats on every call.

The bytes, values and errors are those of an unpatched `json`. Anything unusual goes to `json`
itself, which also finds a `default` that the job has given it.
"""

from __future__ import annotations

import json
from typing import Any, NoReturn

from mrjob.protocol import StandardJSONProtocol


def _refuse(value: Any) -> NoReturn:
    raise TypeError


_encode_text = json.encoder.encode_basestring_ascii
_encode = json.encoder.c_make_encoder(  # type: ignore[attr-defined]
    markers=None,
    default=_refuse,
    encoder=_encode_text,
    indent=None,
    key_separator=": ",
    item_separator=", ",
    sort_keys=False,
    skipkeys=False,
    allow_nan=True,
)
_scan = json.JSONDecoder().scan_once  # type: ignore[attr-defined]


def dumps(value: Any) -> bytes:
    if type(value) is str:
        return _encode_text(value).encode()
    try:
        return "".join(_encode(value, 0)).encode()
    except (TypeError, RecursionError):
        pass
    return json.dumps(value).encode()


def loads(encoded: bytes) -> Any:
    text = encoded.decode()
    try:
        value, end = _scan(text, 0)
        if end == len(text):
            return value
    except StopIteration:
        pass
    return json.loads(text)


class QuickJSONProtocol(StandardJSONProtocol):  # type: ignore[misc]
    _dumps = staticmethod(dumps)
    _loads = staticmethod(loads)
