"""The last stage of a sort of long lines: fetching them from their files, in their proxies' order.

_native/files/fetch.h says what a tie is. Each line is read twice, and is not otherwise copied,
held or spilled, unless its key starts as another's does.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

from streamsort._core import Batcher, Block, Bytes, LineBatch
from streamsort.engine.chunks import Chunk
from streamsort.engine.combining import shrinking_for
from streamsort.engine.delivery import Rendered, render
from streamsort.engine.encoding import Encoded
from streamsort.engine.keying import Keying
from streamsort.engine.resources import Resources
from streamsort.engine.sorting import sort
from streamsort.system.files_of_lines import FilesOfLines
from streamsort.system.threads import ordered_map


class Fetch:
    def __init__(
        self,
        files: FilesOfLines,
        keying: Keying,
        is_unique: bool,
        resources: Resources,
        line_size_bound: int,
    ) -> None:
        self._files = files
        self._keying = keying
        self._is_unique = is_unique
        self._encoder = keying.encoder()
        self._resources = resources
        self._threads = resources.budget.fetching_threads(line_size_bound)

    def lines_of(self, proxies: Iterable[Block]) -> Iterator[Rendered]:
        with self._files.explaining_faults():
            for tie_number, batches in groupby(self._batches(proxies), attrgetter("tie_number")):
                if tie_number is not None:
                    yield from self._sorted(batches)
                else:
                    for lines, count in ordered_map(self._fetch, batches, self._threads):
                        yield [lines], count

    def _batches(self, proxies: Iterable[Block]) -> Iterator[LineBatch]:
        budget = self._resources.budget
        largest_tie = budget.largest_tie(self._keying.key_field_count)
        batcher = Batcher(min(budget.slice_size, largest_tie), largest_tie, self._is_unique)
        for block in proxies:
            yield from batcher.feed(block)
        yield from batcher.finish()

    def _fetch(self, batch: LineBatch) -> tuple[Bytes, int]:
        return batch.fetch(self._files.joined, self._encoder, self._is_unique)

    def _sorted(self, batches: Iterable[LineBatch]) -> Iterator[Rendered]:
        chunks = (
            Chunk(memoryview(lines), self._keying.format, "the input", count)
            for lines, count in map(self._fetch, batches)
        )
        encoded = Encoded(chunks, self._encoder, self._resources.budget.encoded_size)
        shrinking = shrinking_for(self._is_unique)
        return render(shrinking.in_merge(sort(encoded, self._resources, shrinking)))
