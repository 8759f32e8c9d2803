"""Regular files that hold lines as they are, opened so that threads can read them at any offset."""

from __future__ import annotations

import os
from codecs import BOM_UTF8
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from streamsort._core import FileFault, JoinedFiles
from streamsort.base.errors import StorageError, quoted, reporting
from streamsort.system import limits, recognition
from streamsort.system.compression import codec_named_by
from streamsort.system.long_lines import start_of_overlong_line
from streamsort.system.reading import STDIN, open_raw
from streamsort.system.snapshots import InputChanged, Snapshot

# Files of the kernel's claim a size of 0 or of one page, whatever they hold.
_LARGEST_PAGE = 64 << 10
_ENOUGH_TO_RECOGNISE = 64


class FilesOfLines:
    """Only what each file held when it was added is read."""

    def __init__(self, terminator: bytes) -> None:
        self.joined = JoinedFiles(ord(terminator))
        self._terminator = terminator
        self._snapshots: list[Snapshot] = []

    def add(self, path: str, drop_bom: bool) -> bool:
        """False if the file needs reading as a stream, which also explains any fault in it."""
        with self.explaining_faults(), reporting(f"read {quoted(path)}"), open_raw(path) as file:
            snapshot, start = Snapshot(path, file.fileno()), file.tell()
            head = os.pread(file.fileno(), _ENOUGH_TO_RECOGNISE, start)
            if snapshot.size - start <= _LARGEST_PAGE or not recognition.is_plain_text(head):
                return False
            terminator = self._terminator
            if start_of_overlong_line(file.fileno(), snapshot.size, terminator) is not None:
                return False
            if drop_bom and head.startswith(BOM_UTF8):
                start += len(BOM_UTF8)
            self._snapshots.append(snapshot)
            self.joined.add(file.fileno(), start, snapshot.size)
        return True

    def finish_reading(self) -> None:
        """Fail if any has changed. Standard input is left at its end, for whoever reads on."""
        for index, snapshot in enumerate(self._snapshots):
            with reporting(f"read {quoted(snapshot.path)}"):
                snapshot.require_intact(self.joined.descriptor(index))
                os.lseek(self.joined.descriptor(index), snapshot.size, os.SEEK_SET)

    @contextmanager
    def explaining_faults(self) -> Iterator[None]:
        try:
            yield
        except FileFault as fault:
            index, code = fault.args
            path = self._snapshots[index].path
            if code == 0:
                raise InputChanged(path) from None
            raise StorageError(f"cannot read {quoted(path)}: {os.strerror(code)}") from None


def open_files_of_lines(
    paths: Sequence[str], terminator: bytes, drop_bom: bool
) -> FilesOfLines | None:
    """All of the paths must be of regular files. None if any of them is unfit."""
    is_any_compressed = any(codec_named_by(path.lower()) for path in paths)
    if is_any_compressed or paths.count(STDIN) > 1 or len(paths) > limits.spare_descriptors() // 2:
        return None
    files = FilesOfLines(terminator)
    return files if all(files.add(path, drop_bom) for path in paths) else None
