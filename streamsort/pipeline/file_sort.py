"""A shortcut for the commonest shuffle, which only sorts the lines of large regular files.

It gives the bytes that `shuffle` gives, and leaves to that whatever is out of the ordinary.
"""

from __future__ import annotations

from collections.abc import Iterator

from streamsort._core import ROOM_FOR_PROXY, LineSample
from streamsort.base.sizes import KIB
from streamsort.pipeline.combining import Shrinking, combining_for
from streamsort.pipeline.delivery import Pieces, as_pieces
from streamsort.pipeline.plan import Plan
from streamsort.pipeline.proxies import Fetch
from streamsort.pipeline.resources import Resources
from streamsort.pipeline.stretches import StretchSort
from streamsort.records.sorters import BUILT_IN
from streamsort.system import limits
from streamsort.system.files_of_lines import FilesOfLines

# For shorter lines, a read for each costs more than the copies and spills that it saves.
_WORTH_A_READ = 1000
# A file too large for the page cache may also need a seek for each.
_WORTH_A_SEEK = 256 * KIB
_SHARE_FOR_PROXIES = 1 / 4


def sort_files(
    files: FilesOfLines, plan: Plan, resources: Resources, may_read_again: bool
) -> Iterator[Pieces] | None:
    """None if they are to be shuffled after all. `may_read_again` is once output has begun."""
    with files.reporting():
        sample = LineSample(files.joined, plan.encoder())
        if (
            may_read_again
            and resources.sorter in BUILT_IN.values()
            and _suits_proxies(files, sample)
        ):
            pieces = _sort_proxies(files, sample, plan, resources)
        else:
            pieces = _sort_lines(files, sample, plan, resources)
    if pieces is None:
        resources.store.close()
        resources.stats.counts.clear()
    else:
        files.finish_reading()
    return pieces


def _suits_proxies(files: FilesOfLines, sample: LineSample) -> bool:
    stays_cached = len(files.joined) <= limits.usable_memory() // 2
    least_length = _WORTH_A_READ if stays_cached else _WORTH_A_SEEK
    return sample.lines_per_byte * least_length <= 1 and not sample.mostly_ties


def _sort_lines(
    files: FilesOfLines, sample: LineSample, plan: Plan, resources: Resources
) -> Iterator[Pieces] | None:
    combining = combining_for(plan, resources)
    sorting = StretchSort(files.joined, plan.encoder(), resources, combining, sample.room_per_byte)
    merge = sorting.run()
    return None if merge is None else as_pieces(combining.finish(merge))


def _sort_proxies(
    files: FilesOfLines, sample: LineSample, plan: Plan, resources: Resources
) -> Iterator[Pieces] | None:
    share, room_per_byte = (
        resources.share(_SHARE_FOR_PROXIES),
        sample.lines_per_byte * ROOM_FOR_PROXY,
    )
    sorting = StretchSort(
        files.joined, plan.encoder(), share, Shrinking(), room_per_byte, as_proxies=True
    )
    if (proxies := sorting.run()) is None:
        return None
    rest = resources.share(1 - _SHARE_FOR_PROXIES)
    return Fetch(files, plan, rest, sorting.longest_line).lines_of(proxies)
