"""Users' own combiners: a Python function or a command, held to the keys that it was given."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter

from streamsort._core import Block, Encoder, FirstOfEach
from streamsort.base import plugins
from streamsort.base.errors import PluginError, quoted
from streamsort.base.hints import Any, Protocol
from streamsort.pipeline.chunks import encode_all, from_pairs, read_chunks
from streamsort.pipeline.spills import SpilledRun, SpillStore
from streamsort.records.formats import Data, RecordFormat


class UserCombiner(Protocol):
    repeatable: bool

    def apply(
        self, blocks: Iterable[Block], encoder: Encoder, block_size: int, store: SpillStore
    ) -> Iterator[Block]:
        """Combine blocks that `encoder` made, with each key as a group, into more of the kind."""


class FunctionCombiner:
    def __init__(self, function: plugins.CombineFunction, format: RecordFormat) -> None:
        from streamsort.records.values import codec_for

        self._function, self._format, self._codec = function, format, codec_for(format)
        self._name = f"the combiner {getattr(function, '__name__', function)}"
        self.repeatable = plugins.is_repeatable(function)
        self._turn = threading.Lock()  # the function need not be thread-safe

    def apply(
        self, blocks: Iterable[Block], encoder: Encoder, block_size: int, store: SpillStore
    ) -> Iterator[Block]:
        native = self._format.native()
        results = self._results(pair for block in blocks for pair in block.pairs(native))
        with self._turn:
            yield from encode_all(
                from_pairs(results, self._format, self._name), encoder, block_size
            )

    def _results(
        self, pairs: Iterable[tuple[bytes, bytes, bytes]]
    ) -> Iterator[tuple[bytes, bytes]]:
        decode, encode_value = self._codec
        key: Any = None

        def values(first: bytes, rest: Iterator[tuple[bytes, bytes, bytes]]) -> Iterator[Any]:
            yield decode(first)
            yield from map(decode, map(itemgetter(2), rest))

        with plugins.blaming(lambda: f"{self._name}, on the key {quoted(str(key))},"):
            for _, group in groupby(pairs, itemgetter(0)):
                _, spelling, first = next(group)
                key = decode(spelling)
                for result_key, result in self._function(key, values(first, group)):
                    if result_key is not key and encode_value(result_key) != encode_value(key):
                        raise PluginError(
                            f"{self._name} changed the key {quoted(str(key))} "
                            f"to {quoted(str(result_key))}"
                        )
                    yield spelling, encode_value(result)


class CommandCombiner:
    repeatable = True

    def __init__(self, command: str, format: RecordFormat) -> None:
        self._command, self._format = command, format

    def apply(
        self, blocks: Iterable[Block], encoder: Encoder, block_size: int, store: SpillStore
    ) -> Iterator[Block]:
        from streamsort.system.child import shell

        given, distinct = _Backlog(store), FirstOfEach(1, by_group=True)

        def feed() -> Iterator[Data]:
            for block in blocks:
                given.add(distinct.filter(block))
                yield block.render()

        unanswered, latest = given.groups(), None
        with closing(shell("combiner", self._command, feed())) as child:
            chunks = read_chunks(child.read_into, self._format, "the combiner's output", block_size)
            for block in encode_all(chunks, encoder, block_size):
                for group in block.groups():
                    if group != latest and group not in unanswered:
                        raise self._wrong_key(block, group)
                    latest = group
                yield block
            child.wait_for_feed()

    def _wrong_key(self, block: Block, group: bytes) -> PluginError:
        key = next(key for its, key, _ in block.pairs(self._format.native()) if its == group)
        return PluginError(
            f"the combiner {quoted(self._command)} wrote the key {quoted(key)}, which is changed "
            "or out of order; a combiner must write the keys it reads, in the same order"
        )


class _Backlog:
    """The keys that a command has been given. It may read them all before it writes any, so
    past a few blocks they wait on disk."""

    _IN_MEMORY = 8

    def __init__(self, store: SpillStore) -> None:
        self._store = store
        self._waiting: deque[Block | SpilledRun] = deque()

    def add(self, block: Block) -> None:
        if len(block):
            room = len(self._waiting) < self._IN_MEMORY
            self._waiting.append(block if room else self._store.write([block]))

    def groups(self) -> Iterator[bytes]:
        while self._waiting:
            block = self._waiting.popleft()
            if isinstance(block, SpilledRun):
                block = next(block.blocks(consume=True))
            yield from block.groups()
