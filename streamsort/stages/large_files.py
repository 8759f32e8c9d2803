"""Shortcuts for large regular files of plain lines, which threads can read by stretches."""

from __future__ import annotations

from streamsort.engine.delivery import Prerendered, Sorted
from streamsort.engine.resources import Resources
from streamsort.sources.record_files import RecordFiles
from streamsort.sources.rows import Request
from streamsort.stages.merge import CheckOrder
from streamsort.stages.sort import Sort


class SortFiles(Sort):
    input: RecordFiles

    def output(self, request: Request, resources: Resources) -> Sorted:
        source, keying = self.input, self.input.keying
        if keying.partitioner is None and (files := source.as_files_of_lines()) is not None:
            from streamsort.engine.file_sort import sort_files

            lines = sort_files(files, keying, self.is_unique, resources, source.may_be_read_again)
            if lines is not None:
                source.note_all_read()
                return Prerendered(lines)
        return self.frames(request, resources)


class CheckFile(CheckOrder):
    input: RecordFiles

    def output(self, request: Request, resources: Resources) -> Sorted:
        source = self.input
        if (file := source.as_files_of_lines()) is not None:
            from streamsort.engine.file_check import check_file

            if check_file(file, source.label, source.keying, self.is_unique, resources):
                return ()
        return self.frames(request, resources)
