"""Sorts, combines and ranks key/value records, whose keys and values are cut by their format.

Large regular files of plain lines are read by stretches, if they are only sorted or checked.
"""

from __future__ import annotations

from streamsort.engine.delivery import Prerendered, Sorted
from streamsort.engine.plan import Plan
from streamsort.engine.presorted import require_sorted
from streamsort.engine.resources import Resources
from streamsort.engine.shuffle import shuffle
from streamsort.sources.records import Records


class Shuffle:
    def __init__(self, source: Records, plan: Plan) -> None:
        self._source = source
        self._plan = plan

    def blocks(self, resources: Resources, may_read_again: bool) -> Sorted:
        """`may_read_again` says that nothing will overwrite the input as the output is written."""
        source, plan = self._source, self._plan
        if plan.only_sorts and (files := source.as_files_of_lines()) is not None:
            from streamsort.engine.file_sort import sort_files

            if (rendered := sort_files(files, plan, resources, may_read_again)) is not None:
                source.note_all_read()
                return Prerendered(rendered)
        return shuffle(source.inputs(resources.budget.chunk_size), plan, resources)

    def check_order(self, resources: Resources) -> None:
        """Raises Disorder at the first record that is out of order."""
        source, plan, budget = self._source, self._plan, resources.budget
        if (file := source.as_files_of_lines()) is not None:
            from streamsort.engine.file_check import check_file

            if check_file(file, source.label, plan, resources):
                return
        fields = len(plan.order.fields)
        threads = budget.checking_threads(fields) if fields else 0  # else reading is all the work
        for each in source.inputs(budget.chunk_size):
            for _ in require_sorted(
                each.chunks, plan.encoder(), budget.encoded_size, plan.unique, threads
            ):
                pass
