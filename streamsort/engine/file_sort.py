"""A shortcut for the commonest shuffle, which only sorts the lines of large regular files.

It gives the bytes that the plain sort gives, and leaves to that whatever is out of the ordinary.
"""

from __future__ import annotations

from collections.abc import Iterator

from streamsort._core import BadRecord, LineSample, sample_lines
from streamsort.base.sizes import KIB
from streamsort.engine.combining import Shrinking, shrinking_for
from streamsort.engine.delivery import Rendered, render
from streamsort.engine.fetching import Fetch
from streamsort.engine.keying import Keying
from streamsort.engine.resources import Resources
from streamsort.engine.stretches import ReadAsStream, StretchSort
from streamsort.records.sorters import BUILT_IN
from streamsort.system import limits
from streamsort.system.files_of_lines import FilesOfLines

# For shorter lines, a read for each costs more than the copies and spills that it saves.
_WORTH_A_READ = 1000
# A file too large for the page cache may also need a seek for each.
_WORTH_A_SEEK = 256 * KIB
_SHARE_FOR_PROXIES = 1 / 4


def sort_files(
    files: FilesOfLines, keying: Keying, is_unique: bool, resources: Resources, may_read_again: bool
) -> Iterator[Rendered] | None:
    """None if they are to be read as a stream after all.

    `may_read_again` says that the files may still be read while the output is written.
    """
    is_sorter_ours = resources.sorter in BUILT_IN.values()  # a user's expects to see records
    try:
        with files.explaining_faults():
            sample = sample_lines(files.joined, keying.encoder())
            by_proxy = may_read_again and is_sorter_ours and _suits_proxies(files, sample)
            sort = _sort_proxies if by_proxy else _sort_lines
            output = sort(files, sample, keying, is_unique, resources)
    except (BadRecord, ReadAsStream):
        resources.store.close()
        resources.stats.reset()
        return None
    files.finish_reading()
    return output


def _suits_proxies(files: FilesOfLines, sample: LineSample) -> bool:
    if sample.lines_per_byte > 1 / _WORTH_A_READ or sample.mostly_ties:
        return False
    stays_cached = len(files.joined) <= limits.usable_memory() // 2
    return stays_cached or sample.mean_length >= _WORTH_A_SEEK


def _sort_lines(
    files: FilesOfLines, sample: LineSample, keying: Keying, is_unique: bool, resources: Resources
) -> Iterator[Rendered]:
    shrinking = shrinking_for(is_unique)
    sorting = StretchSort(files.joined, keying.encoder(), resources, shrinking, sample)
    return render(shrinking.in_merge(sorting.run()))


def _sort_proxies(
    files: FilesOfLines, sample: LineSample, keying: Keying, is_unique: bool, resources: Resources
) -> Iterator[Rendered]:
    for_proxies = resources.share(_SHARE_FOR_PROXIES)
    for_lines = resources.share(1 - _SHARE_FOR_PROXIES)
    sorting = StretchSort(
        files.joined, keying.encoder(), for_proxies, Shrinking(), sample, as_proxies=True
    )
    proxies = sorting.run()
    return Fetch(files, keying, is_unique, for_lines, sorting.line_size_bound).lines_of(proxies)
