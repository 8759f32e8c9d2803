"""The input stage: threads take turns to read a chunk, and then encode their chunks at once.

Each chunk has a ticket, which is its number in arrival order. A thread waits for its ticket's turn
before it does anything for which order matters: adding to a shared buffer, or reporting an error.
It never reads while it holds an unfinished ticket, so a silent pipe delays no earlier chunk.
"""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from itertools import chain

from streamsort._core import Block
from streamsort.base.sizes import KIB
from streamsort.engine.encoding import Batched
from streamsort.system.threads import Abandoned, ordered_map

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    Item = TypeVar("Item")

# A chunk seldom makes more. The rest is encoded as it is used, since keys can be far larger than
# their records.
_BLOCKS_AHEAD = 2
_BYTES_AHEAD = 512 * KIB


class Intake:
    def __init__(self, blocks: Iterable[Block]) -> None:
        self._batches = Batched.of(blocks).batches()
        self._reading = threading.Lock()
        self._tickets_given = 0
        self._changed = threading.Condition()
        self._turn = 0
        self._finished_early: set[int] = set()
        self._abandoned = False
        self.ended = False

    def take(self) -> tuple[int, Iterator[Block]] | None:
        """The next ticket and its blocks. Errors, even in reading, come out of the blocks."""
        with self._reading:
            if self.ended:
                return None
            try:
                batch = next(self._batches)
            except StopIteration:
                self.ended = True
                return None
            except Exception as error:
                batch = _failing(error)
            ticket = self._tickets_given
            self._tickets_given += 1
        return ticket, with_head_start(batch)

    def wait_for_turn(self, ticket: int) -> None:
        """Return once every earlier ticket is finished."""
        with self._changed:
            while self._turn < ticket:
                if self._abandoned:
                    raise Abandoned
                self._changed.wait()

    def wait_for_all(self) -> None:
        """Once the input has ended, return when every ticket is finished."""
        self.wait_for_turn(self._tickets_given)

    def finish(self, ticket: int) -> None:
        with self._changed:
            self._finished_early.add(ticket)
            while self._turn in self._finished_early:
                self._finished_early.remove(self._turn)
                self._turn += 1
            self._changed.notify_all()

    def abandon(self) -> None:
        """Let every thread go, after a failure."""
        with self._changed:
            self._abandoned = self.ended = True
            self._changed.notify_all()


def encoded_ahead(encoded: Batched, threads: int) -> Iterator[Block]:
    """The blocks in order, for a stage that takes them on one thread while others encode."""
    return chain.from_iterable(ordered_map(with_head_start, encoded.batches(), threads))


def with_head_start(blocks: Iterator[Block]) -> Iterator[Block]:
    """The same blocks and errors, with the first of them made at once."""
    ready = []
    try:
        for block in blocks:
            ready.append(block)
            if len(ready) == _BLOCKS_AHEAD or len(block) > _BYTES_AHEAD:
                break
    except Exception as error:
        blocks = _failing(error)
    return chain(emptying(ready), blocks)


def emptying(items: list[Item]) -> Iterator[Item]:
    """Hold on to no item longer than its user does."""
    while items:
        yield items.pop(0)


def _failing(error: Exception) -> Iterator[Block]:
    yield from ()
    raise error
