"""The files and archives that a job ships, and the folder in which each task finds them.

They are copied or unpacked once, into a cache, and each task gets links to that. So a task cannot
change the user's own files, and a change to those does not reach a running job.
"""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from streamsort.base.errors import UsageError, quoted, reporting
from streamsort.hadoop import globs

_ZIP_SUFFIXES = (".zip", ".jar")
_TAR_SUFFIXES = (".tar", ".tar.gz", ".tgz")


class Shipped(NamedTuple):
    path: str
    name: str  # in a task's folder
    is_archive: bool = False

    @property
    def is_unpacked(self) -> bool:
        """As in Hadoop, an archive of any other kind is shipped as it is."""
        return self.is_archive and self.path.lower().endswith(_ZIP_SUFFIXES + _TAR_SUFFIXES)


def parse_shipped(lists: Iterable[str], is_archive: bool) -> Iterator[Shipped]:
    """From values like `a,b#name`, as -files and -archives take."""
    for text in lists:
        for uri in globs.split_list(text):
            if os.path.exists(uri):
                path, name = uri, ""
            else:
                path, _, name = globs.local_path(uri).partition("#")
            yield Shipped(path, name or os.path.basename(os.path.abspath(path)), is_archive)


def prepare(shipped: Iterable[Shipped], cache: Path) -> None:
    cache.mkdir()
    for item in dict.fromkeys(shipped):
        path, name = item.path, item.name
        if name in ("", ".", "..") or "/" in name:
            raise UsageError(f"{quoted(name)} cannot be the name of {quoted(path)} in a task")
        if os.path.lexists(cache / name):
            raise UsageError(f"two shipped files are both called {quoted(name)}; add #NAME to one")
        with reporting(f"ship {quoted(path)}"):
            _ship(item, cache / name)
    _make_executable(cache)


def link_into(folder: Path, cache: Path) -> None:
    folder.mkdir()
    for item in cache.iterdir():
        (folder / item.name).symlink_to(item)


def _ship(item: Shipped, target: Path) -> None:
    if item.is_unpacked:
        from streamsort.runner.archives import unpack  # slow to import, and seldom needed

        unpack(item.path, target, is_zip=item.path.lower().endswith(_ZIP_SUFFIXES))
    elif os.path.isdir(item.path):
        our_own = shutil.ignore_patterns(".streamsort-*")
        shutil.copytree(item.path, target, ignore=our_own, copy_function=_copy_file)
    else:
        shutil.copy(item.path, target)


def _copy_file(source: str, target: str) -> None:
    """A link gives way to its content, unless it is broken."""
    shutil.copy2(source, target, follow_symlinks=os.path.exists(source))


def _make_executable(cache: Path) -> None:
    """Any shipped file may be the program."""
    for folder, subfolders, files in os.walk(cache):
        for name in subfolders + files:
            path = Path(folder, name)
            if not path.is_symlink():
                path.chmod(path.stat().st_mode | stat.S_IRWXU)
