"""Items into blocks and out again. The core handles the common types, and pickle the rest."""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Iterator
from typing import Any

from streamsort._core import Block, Packer, Unpacker
from streamsort.base.errors import RecordError, shown


def new_packer(reverse: bool, block_size: int) -> Packer:
    return Packer(reverse, _pickled, block_size)


def packed(items: Iterable[Any], block_size: int) -> Iterator[Block]:
    """Blocks of items whose order is settled, so that they need no keys."""
    packer, remaining = new_packer(False, block_size), iter(items)
    packer.give_up_on_keys()
    while packer.fill(remaining, None):
        yield packer.take()
    yield packer.take()


def by_block(blocks: Iterable[Block]) -> Iterator[Unpacker]:
    """Each block's items. They must be taken before the next block's."""
    unpacker = Unpacker(_unpickled)
    for block in blocks:
        unpacker.feed(block)
        yield unpacker


def _pickled(item: object) -> bytes:
    try:
        return pickle.dumps(item, pickle.HIGHEST_PROTOCOL)
    except Exception as error:
        raise RecordError(f"the item {shown(item)} cannot be pickled: {error}") from error


def _unpickled(data: bytes) -> Any:
    try:
        return pickle.loads(data)
    except Exception as error:  # even StopIteration, which would pass for the end of the items
        raise RecordError(f"an item cannot be unpickled again: {error!r}") from error
