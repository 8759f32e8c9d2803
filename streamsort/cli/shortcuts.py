"""When the filter reads its files by stretches, and not as a stream.

The command must only sort, or only check, and its inputs must be large regular files of plain
lines, with no header and no mapper. A function that gives None or False has left the inputs to be
read as a stream.
"""

from __future__ import annotations

from collections.abc import Iterator

from streamsort.cli.inputs import label
from streamsort.cli.outputs import Output
from streamsort.cli.record_inputs import RecordInputs
from streamsort.pipeline.delivery import Rendered
from streamsort.pipeline.plan import Plan
from streamsort.pipeline.resources import Resources


def try_to_sort(
    inputs: RecordInputs, plan: Plan, resources: Resources, output: Output
) -> Iterator[Rendered] | None:
    if not plan.only_sorts or (files := inputs.as_files_of_lines()) is None:
        return None
    from streamsort.pipeline.file_sort import sort_files

    may_read_again = not output.goes_to_a_program()  # which might then overwrite an input
    if (rendered := sort_files(files, plan, resources, may_read_again)) is not None:
        inputs.note_all_read()
    return rendered


def try_to_check(inputs: RecordInputs, plan: Plan, resources: Resources) -> bool:
    """Raises Disorder."""
    if (file := inputs.as_files_of_lines()) is None:
        return False
    from streamsort.pipeline.file_check import check_file

    return check_file(file, label(inputs.paths[0]), plan, resources)
