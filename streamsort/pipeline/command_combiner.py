"""A shell command as a combiner. It may drop keys, but not change or reorder them."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator

from streamsort._core import Block, Bytes, Encoder, FirstOfEach
from streamsort.base.errors import PluginError, quoted
from streamsort.pipeline.chunks import read_chunks
from streamsort.pipeline.encoding import Encoded, shown_in
from streamsort.pipeline.plan import UserCombiner
from streamsort.pipeline.resources import Resources
from streamsort.pipeline.spills import SpilledRun, SpillStore
from streamsort.records.formats import RecordFormat
from streamsort.system.child import Feed, shell

_BLOCKS_IN_MEMORY = 8


class CommandCombiner(UserCombiner):
    def __init__(self, command: str, format: RecordFormat, is_live: bool) -> None:
        """`is_live` says that it is fed straight from the input, and not from a sort."""
        self._command = command
        self._is_live = is_live
        self._format = format

    def apply(
        self, blocks: Iterable[Block], encoder: Encoder, resources: Resources, is_last: bool
    ) -> Iterator[Block]:
        given = _GivenKeys(resources.store)

        def pieces() -> Iterator[Bytes]:
            for block in blocks:
                given.add(block)
                yield block.render()

        size = resources.budget.block_size
        with shell("combiner", self._command, Feed(pieces(), is_live=self._is_live)) as child:
            chunks = read_chunks(child.read_into, self._format, "the combiner's output", size)
            for block in Encoded(chunks, encoder, size):
                for index, group in enumerate(block.groups()):
                    if not given.advance_to(group):
                        yield from _first_frames(block, index)
                        raise self._wrong_key(block, group)
                yield block

    def _wrong_key(self, block: Block, group: bytes) -> PluginError:
        key = next(key for its, key, _ in block.pairs(self._format.native()) if its == group)
        return PluginError(
            f"the combiner {quoted(self._command)} wrote the key {shown_in(self._format, key)}, "
            "which is changed or out of order; a combiner must write the keys it reads, in the "
            "same order"
        )


def _first_frames(block: Block, count: int) -> Iterator[Block]:
    offset = 0
    for _ in range(count):
        frame = block.frame_at(offset)
        offset += len(frame)
        yield frame


class _GivenKeys:
    """The command may read every key before it writes any, so most of them wait on disk."""

    def __init__(self, store: SpillStore) -> None:
        self._store = store
        self._distinct = FirstOfEach(1, by_group=True)
        self._waiting: deque[Block | SpilledRun] = deque()
        self._unanswered = self._groups()
        self._latest: bytes | None = None

    def add(self, block: Block) -> None:
        if len(keys := self._distinct.filter(block)):
            has_room = len(self._waiting) < _BLOCKS_IN_MEMORY
            self._waiting.append(keys if has_room else self._store.write([keys]))

    def advance_to(self, group: bytes) -> bool:
        """Pass over the keys that the command dropped. False if this one is not still to come."""
        if group != self._latest and group not in self._unanswered:
            return False
        self._latest = group
        return True

    def _groups(self) -> Iterator[bytes]:
        while self._waiting:
            keys = self._waiting.popleft()
            for block in keys.blocks(consume=True) if isinstance(keys, SpilledRun) else [keys]:
                yield from block.groups()
