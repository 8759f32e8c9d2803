"""Noticing that an input file changed while it was being read.

A file may grow, as a live log does, so long as what it held stays. Any other change means that
the records read are not those of any one version of the file.
"""

from __future__ import annotations

import os

from streamsort.base.errors import StorageError, quoted

_SAMPLE_SIZE = 4096


class InputChanged(StorageError):
    def __init__(self, path: str) -> None:
        super().__init__(f"the input {quoted(path)} changed while it was being read")


def is_untouched(then: os.stat_result, now: os.stat_result) -> bool:
    same_size_and_time = (now.st_size, now.st_mtime_ns) == (then.st_size, then.st_mtime_ns)
    return os.path.samestat(then, now) and same_size_and_time


class Snapshot:
    """Enough of an open regular file to tell later whether it still holds the same bytes."""

    def __init__(self, path: str, descriptor: int) -> None:
        self.path = path
        self._status = os.fstat(descriptor)
        self.size = self._status.st_size
        self._ends = self._hash_of_ends(descriptor)

    def require_intact(self, descriptor: int) -> None:
        """Raise InputChanged unless the descriptor is of this file, unchanged or added to."""
        then, now = self._status, os.fstat(descriptor)
        if is_untouched(then, now) and now.st_ctime_ns == then.st_ctime_ns:
            return
        # A new ctime alone may mean a chmod, or a rewrite that put the old time back.
        may_be_intact = is_untouched(then, now) or (
            os.path.samestat(then, now) and now.st_size > self.size
        )
        if not (may_be_intact and self._hash_of_ends(descriptor) == self._ends):
            raise InputChanged(self.path)

    def _hash_of_ends(self, descriptor: int) -> int:
        """A file that was emptied and filled again is unlikely to match at both ends."""
        size = min(_SAMPLE_SIZE, self.size)
        if size == 0:
            return 0
        return hash(tuple(os.pread(descriptor, size, at) for at in sorted({0, self.size - size})))
