"""A Python function as a combiner.

It is held to the key that it was given, and it cannot hide an error of ours by catching it.
"""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from streamsort._core import BadRecord, Block, Encoder
from streamsort.base import plugins
from streamsort.base.errors import PluginError, RecordError, quoted, shown
from streamsort.engine.chunks import Chunk, batched
from streamsort.engine.combining import SpillAsItIs, UserCombiner
from streamsort.engine.encoding import encode
from streamsort.engine.resources import Resources
from streamsort.records.formats import RecordFormat
from streamsort.records.values import as_pair, codec_for

if TYPE_CHECKING:
    from streamsort.base.plugins import CombineFunction

# A record's group, key and value.
_Record = tuple[bytes, bytes, bytes]


class FunctionCombiner(UserCombiner):
    def __init__(self, function: CombineFunction, format: RecordFormat) -> None:
        self.repeatable = plugins.is_repeatable(function)
        self._function = function
        self._name = f"the combiner {getattr(function, '__name__', function)}"
        self._format = format
        self._codec = codec_for(format)
        self._turn = threading.Lock()  # the function need not be thread-safe

    def apply(
        self, blocks: Iterable[Block], encoder: Encoder, resources: Resources, is_last: bool
    ) -> Iterator[Block]:
        native = self._format.native()
        records = (record for block in blocks for record in block.pairs(native))
        with self._turn:
            for results in batched(self._results(records)):
                try:
                    data = memoryview(native.join(results))
                except BadRecord as error:
                    raise PluginError(f"{self._name} gave a bad result: {error.args[0]}") from None
                # A line with too few fields has no way to hold both its key and a value.
                if not is_last and native.split(data)[0] != [key for key, _ in results]:
                    raise SpillAsItIs
                chunk = Chunk(data, self._format, self._name, len(results))
                yield from encode(chunk, encoder, resources.budget.block_size)

    def _results(self, records: Iterable[_Record]) -> Iterator[tuple[bytes, bytes]]:
        decode, encode_value = self._codec
        key: Any = None
        our_errors: list[BaseException] = []

        def values(first: bytes, rest: Iterator[_Record]) -> Iterator[Any]:
            try:
                yield decode(first)
                yield from map(decode, map(itemgetter(2), rest))
            except GeneratorExit:
                raise
            except BaseException as error:
                our_errors.append(error)
                raise

        try:
            with plugins.blaming(lambda: f"{self._name}, on the key {shown(key)},"):
                for _, group in groupby(records, itemgetter(0)):
                    _, spelling, first = next(group)
                    spelling = self._format.without_needless_quotes(spelling)
                    key = self._decode_key(spelling)
                    for result in self._function(key, values(first, group)):
                        if our_errors:
                            break
                        yield spelling, encode_value(self._value_of(result, key))
                    if our_errors:
                        break
        finally:
            if our_errors:
                raise _as_ours(our_errors[0], key)

    def _decode_key(self, spelling: bytes) -> Any:
        try:
            return self._codec.decode(spelling)
        except (ValueError, TypeError) as error:
            raise RecordError(f"Python cannot hold the key {quoted(spelling)}: {error}") from None

    def _value_of(self, result: Any, key: Any) -> Any:
        try:
            result_key, value = as_pair(result)
        except TypeError as error:
            raise PluginError(f"{self._name}, on the key {shown(key)}, failed: {error}") from None
        if result_key is not key and self._codec.encode(result_key) != self._codec.encode(key):
            raise PluginError(f"{self._name} changed the key {shown(key)} to {shown(result_key)}")
        return value


def _as_ours(error: BaseException, key: Any) -> BaseException:
    if isinstance(error, ValueError | TypeError) and not isinstance(error, RecordError):
        return RecordError(f"Python cannot hold a value of the key {shown(key)}: {error}")
    return error
