"""Opening the files that users name."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from streamsort.base.errors import StorageError, quoted, reporting
from streamsort.base.hints import TYPE_CHECKING, Any
from streamsort.system import descriptors, linux
from streamsort.system.compression import is_compressed, open_compressed

if TYPE_CHECKING:
    from streamsort.pipeline.chunks import ReadInto

STDIN = "-"


def check_readable(path: str) -> int | None:
    """Fail as opening would, without disturbing a FIFO. Returns the content's size, if known."""
    with reporting(f"read {quoted(path)}"):
        status = os.stat(0 if path == STDIN else path)
        if stat.S_ISDIR(status.st_mode):
            raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
        if path != STDIN and not os.access(path, os.R_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    return status.st_size if stat.S_ISREG(status.st_mode) and not is_compressed(path) else None


@contextmanager
def open_input(path: str, start: int = 0) -> Iterator[ReadInto]:
    action = f"read {quoted(path)}"
    with ExitStack() as stack:
        with reporting(action):
            name = 0 if path == STDIN else path
            file = stack.enter_context(open(name, "rb", buffering=0, closefd=path != STDIN))
            if start:
                file.seek(start)
            if is_compressed(path):
                unpacked: Any = stack.enter_context(open_compressed(file, path))
        linux.widen_pipe(file.fileno())

        def read_plain(buffer: memoryview) -> int:
            with reporting(action):
                return descriptors.read_into(file.fileno(), buffer)

        def read_compressed(buffer: memoryview) -> int:
            try:
                return int(unpacked.readinto(buffer))
            except Exception as error:  # each codec has its own
                raise StorageError(f"cannot decompress {quoted(path)}: {error}") from error

        yield read_compressed if is_compressed(path) else read_plain
