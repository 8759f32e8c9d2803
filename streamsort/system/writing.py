"""Writing a file so that it appears whole or not at all."""

from __future__ import annotations

import errno
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

from streamsort.base.errors import quoted, reporting
from streamsort.base.hints import IO, TypeAlias
from streamsort.records.formats import Data
from streamsort.system import descriptors, linux
from streamsort.system.compression import is_compressed, open_compressed

Write: TypeAlias = "Callable[[Data], object]"

_OPEN_FILES = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")


def writer(descriptor: int, name: str) -> Write:
    def write(data: Data) -> None:
        with reporting(f"write {name}"):
            descriptors.write_all(descriptor, data)

    linux.widen_pipe(descriptor)
    return write


@contextmanager
def open_output(path: str | None, only_copy: bool = False) -> Iterator[Write]:
    """Standard output if there is no path. With `only_copy`, the new content reaches the disk
    before the old is given up."""
    if path is None:
        yield writer(1, "standard output")
        return
    action = f"write {quoted(path)}"
    with ExitStack() as stack:
        with reporting(action):
            staged = None if _is_stream(path) else _Staged(path, stack)
            file = staged.file if staged else stack.enter_context(open(path, "wb", buffering=0))
        with writing_to(file, path) as write:
            yield write
        if staged:
            with reporting(action):
                staged.commit(only_copy)


@contextmanager
def writing_to(file: IO[bytes], path: str) -> Iterator[Write]:
    """Compress as the name asks."""
    if not is_compressed(path):
        yield writer(file.fileno(), quoted(path))
        return
    with (
        reporting(f"write {quoted(path)}"),
        open(file.fileno(), "wb", closefd=False) as buffered,
        open_compressed(buffered, path, writing=True) as packed,
    ):
        yield lambda data: packed.write(memoryview(data))


def _is_stream(path: str) -> bool:
    if os.path.abspath(path).startswith(_OPEN_FILES) or path.endswith("/") or not path:
        return True
    try:
        return not stat.S_ISREG(os.stat(path).st_mode)
    except FileNotFoundError:
        return False


class _Staged:
    """The new content of a regular file, beside it and, where the system allows, with no name."""

    def __init__(self, path: str, stack: ExitStack) -> None:
        self._target = os.path.realpath(path)
        folder = os.path.dirname(self._target)
        self._name = os.path.join(folder, f".streamsort-{os.urandom(8).hex()}")
        exists = os.path.exists(self._target)
        if exists and not os.access(self._target, os.W_OK):
            raise OSError(errno.EACCES, os.strerror(errno.EACCES))
        self._beside = not exists or os.access(folder, os.W_OK)
        if self._beside:
            self.file = stack.enter_context(open(self._create(folder, exists, stack), "r+b", 0))  # noqa: SIM115
        else:
            from tempfile import TemporaryFile

            self.file = stack.enter_context(TemporaryFile(buffering=0))  # noqa: SIM115

    def _create(self, folder: str, private: bool, stack: ExitStack) -> int:
        mode = 0o600 if private else 0o666
        if hasattr(os, "O_TMPFILE") and os.path.isdir("/proc/self/fd"):
            with suppress(OSError):
                return os.open(folder, os.O_TMPFILE | os.O_RDWR, mode)
        from streamsort.system.lifeline import removed_at_exit

        stack.enter_context(removed_at_exit(self._name))
        return os.open(self._name, os.O_CREAT | os.O_EXCL | os.O_RDWR, mode)

    def commit(self, only_copy: bool) -> None:
        import signal

        if only_copy:
            os.fsync(self.file.fileno())
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        try:
            if not (self._beside and self._resemble_target() and self._rename()):
                self._copy_in_place()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def _resemble_target(self) -> bool:
        """Take on the old file's owner, mode and attributes. False if a rename would lose any."""
        if not os.path.exists(self._target):
            return True
        old, new = os.stat(self._target), self.file.fileno()
        try:
            os.fchown(new, old.st_uid, old.st_gid)
            os.fchmod(new, stat.S_IMODE(old.st_mode))
            for name in os.listxattr(self._target) if hasattr(os, "listxattr") else ():
                os.setxattr(new, name, os.getxattr(self._target, name))
        except OSError as error:
            if error.errno != errno.ENOTSUP:
                return False
        return old.st_nlink == 1

    def _rename(self) -> bool:
        if not os.path.exists(self._name):
            descriptor = self.file.fileno()  # naming a folder makes this call follow the link
            os.link(f"/proc/self/fd/{descriptor}", self._name, src_dir_fd=descriptor)
        try:
            os.rename(self._name, self._target)
        except OSError:  # a mount point, or another user's file in a sticky folder
            os.unlink(self._name)
            return False
        return True

    def _copy_in_place(self) -> None:
        from shutil import copyfileobj

        size = self.file.seek(0, os.SEEK_END)
        with open(os.open(self._target, os.O_WRONLY), "wb") as target:
            old_size = os.fstat(target.fileno()).st_size
            if size and hasattr(os, "posix_fallocate"):
                try:  # so that a full disk shows before the old content is touched
                    os.posix_fallocate(target.fileno(), 0, size)
                except OSError:
                    target.truncate(old_size)
                    raise
            self.file.seek(0)
            copyfileobj(self.file, target)
            target.truncate()
