"""The filter's output: one stream or a folder of parts, each with its header and its reducer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from itertools import chain

from streamsort._core import Block
from streamsort.base.errors import quoted, reporting
from streamsort.base.hints import TYPE_CHECKING, NamedTuple
from streamsort.pipeline.merge import by_partition, rendered
from streamsort.pipeline.stats import Stats
from streamsort.records.formats import Data
from streamsort.system.writing import Write, writer

if TYPE_CHECKING:
    from pathlib import Path


class Delivery(NamedTuple):
    header: Callable[[], bytes]
    reducer: str | None
    stats: Stats

    def to_stream(self, blocks: Iterable[Block], write: Write) -> None:
        pieces: Iterator[Data] = rendered(blocks, self.stats)
        # Stages are lazy: only now have headers been read and bad records found.
        pieces = chain([next(pieces, b"")], pieces)
        write(self.header())
        if self.reducer is None:
            for piece in pieces:
                write(piece)
            return
        from streamsort.system.child import shell

        with closing(shell("reducer", self.reducer, pieces)) as child:
            for piece in child.output():
                write(piece)
            child.wait_for_feed()

    def to_parts(self, blocks: Iterable[Block], folder: Path, count: int, shown: str) -> None:
        from streamsort.system.folders import part_name

        for number, part in enumerate(by_partition(blocks, count)):
            name = quoted(f"{shown}/{part_name(number)}")
            with reporting(f"write {name}"), open(folder / part_name(number), "xb", 0) as file:
                self.to_stream(part, writer(file.fileno(), name))
