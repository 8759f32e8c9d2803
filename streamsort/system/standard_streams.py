"""The descriptors that carry a command's records in and out.

They are 0 and 1 until `hide` moves them, so readers and writers ask here and assume nothing.
"""

from __future__ import annotations

import os
import sys

_MOST_LINKS = 40  # the system's own limit, which ends a loop
_moved: dict[int, int] = {}


def stdin() -> int:
    return _moved.get(0, 0)


def stdout() -> int:
    return _moved.get(1, 1)


def occupy_if_closed() -> None:
    """A spill must not become stdout. The stand-ins fail when they are used, as closed ones do."""
    for descriptor in range(3):
        try:
            os.fstat(descriptor)
        except OSError:
            os.open(os.devnull, os.O_WRONLY if descriptor == 0 else os.O_RDONLY)


def hide() -> None:
    """Keep users' code, and the programs that it starts, from taking or adding records.

    What they print goes to standard error, and they read nothing.
    """
    if _moved:
        return
    _moved.update({0: os.dup(0), 1: os.dup(1)})
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr


def follow(path: str) -> str:
    """The path that now leads where `path` did when the command started."""
    link = descriptor_link(path) if _moved else None
    if link and link.startswith(("/dev/", f"/proc/{os.getpid()}/")):
        for old, new in _moved.items():
            if os.path.basename(link) == str(old):
                return f"/dev/fd/{new}"
    return path


def descriptor_link(path: str) -> str | None:
    """The entry in a folder of descriptors, like /dev/fd/1, that a path leads through."""
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(path)
        folder = os.path.realpath(folder)
        if folder.startswith(("/dev/", "/proc/")) and folder.endswith("/fd"):
            return os.path.join(folder, name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None
