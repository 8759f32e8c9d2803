"""A shortcut for checking the order of a large regular file, a stretch on each thread."""

from __future__ import annotations

from streamsort._core import BadRecord, Checked, check_stretch
from streamsort.base.sizes import MIB
from streamsort.engine.keying import Keying
from streamsort.engine.presorted import Disorder
from streamsort.engine.resources import Resources
from streamsort.engine.stats import BYTES_IN, RECORDS_IN
from streamsort.system.files_of_lines import FilesOfLines
from streamsort.system.threads import ordered_map

_LARGEST_STRETCH = 64 * MIB  # so that disorder is reported soon after it is found
_STRETCHES_FOR_A_THREAD = 2


def check_file(
    file: FilesOfLines, name: str, keying: Keying, is_unique: bool, resources: Resources
) -> bool:
    """Raises Disorder. False if there is a bad record, which reading as a stream will explain."""
    encoder, stats, size = keying.encoder(), resources.stats, len(file.joined)
    threads = max(1, resources.budget.checking_threads(keying.key_field_count))
    step = min(_LARGEST_STRETCH, size // (threads * _STRETCHES_FOR_A_THREAD) + 1)

    def check_from(start: int) -> Checked:
        return check_stretch(file.joined, start, start + step, encoder, is_unique)

    lines_before = 0
    try:
        with file.explaining_faults():
            for checked in ordered_map(check_from, range(0, size, step), threads):
                stats.add(RECORDS_IN, checked.lines)
                stats.add(BYTES_IN, checked.size)
                lines_before += checked.lines
                if (line := checked.descent) is not None:
                    raise Disorder(f"{name}:{lines_before + 1}", line)
    except BadRecord:
        return False
    file.finish_reading()
    return True
