"""The last stage of a sort of long lines: fetching them from their files, in their proxies' order.

_native/files/proxies.h says what a proxy is. Each line is read twice, and is not otherwise copied,
held or spilled, unless its key starts as another's does.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import groupby
from operator import attrgetter

from streamsort._core import Batch, Batcher, Block, Bytes
from streamsort.pipeline.chunks import Chunk
from streamsort.pipeline.combining import combining_for
from streamsort.pipeline.delivery import Pieces, as_pieces
from streamsort.pipeline.encoding import Encoded
from streamsort.pipeline.plan import Plan
from streamsort.pipeline.resources import Resources
from streamsort.pipeline.sorting import sort
from streamsort.system.files_of_lines import FilesOfLines
from streamsort.system.threads import ordered_map


class Fetch:
    def __init__(
        self, files: FilesOfLines, plan: Plan, resources: Resources, longest_line: int
    ) -> None:
        self._files = files
        self._plan = plan
        self._encoder = plan.encoder()
        self._resources = resources
        self._threads = resources.budget.fetching_threads(longest_line)

    def lines_of(self, proxies: Iterable[Block]) -> Iterator[Pieces]:
        with self._files.reporting():
            for is_large_tie, batches in groupby(self._batches(proxies), attrgetter("large_tie")):
                if is_large_tie:
                    yield from self._sorted(batches)
                else:
                    for lines, count in ordered_map(self._fetch, batches, self._threads):
                        yield [lines], count

    def _batches(self, proxies: Iterable[Block]) -> Iterator[Batch]:
        budget = self._resources.budget
        largest_tie = budget.largest_tie(self._plan.key_field_count)
        batcher = Batcher(min(budget.slice_size, largest_tie), largest_tie, self._plan.unique)
        for block in proxies:
            yield from batcher.feed(block)
        yield from batcher.finish()

    def _fetch(self, batch: Batch) -> tuple[Bytes, int]:
        return batch.fetch(self._files.joined, self._encoder, self._plan.unique)

    def _sorted(self, batches: Iterable[Batch]) -> Iterator[Pieces]:
        chunks = (
            Chunk(memoryview(lines), self._plan.format, "the input", count)
            for lines, count in map(self._fetch, batches)
        )
        combining = combining_for(self._plan, self._resources)
        blocks = Encoded(chunks, self._encoder, self._resources.budget.encoded_size)
        return as_pieces(combining.finish(sort(blocks, self._resources, combining)))
