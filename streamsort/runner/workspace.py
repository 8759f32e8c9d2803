"""The folder in which each task finds the files that its job ships, and those that it borrows.

Shipped files are copied or unpacked once, into a cache, and each task gets links to that. So a task
cannot change the user's own files, and a change to those does not reach a running job. A borrowed
file may be one that tasks write as they work, so each gets a copy of its own.
"""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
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


class Borrowed(NamedTuple):
    """A file or a folder that tasks use, though the job does not ship it (see borrowing.py)."""

    path: str
    name: str  # in a task's folder, or after some of `../` in one above that
    is_copied: bool  # or else linked
    is_late: bool  # it took a task's complaint to find it


class Workspace(NamedTuple):
    shipped: Sequence[Shipped] = ()
    borrowed: Sequence[Borrowed] = ()

    def folder_in(self, top: Path) -> Path:
        """Deep enough that no borrowed name leads out of `top`."""
        depth = max((item.name.count("../") for item in self.borrowed), default=0)
        return top.joinpath(*[top.name] * depth)

    def prepare(self, cache: Path) -> None:
        cache.mkdir(parents=True)
        for item in dict.fromkeys(self.shipped):
            path, name = item.path, item.name
            if name in ("", ".", "..") or "/" in name:
                raise UsageError(f"{quoted(name)} cannot be the name of {quoted(path)} in a task")
            if os.path.lexists(cache / name):
                raise UsageError(
                    f"two shipped files are both called {quoted(name)}; add #NAME to one"
                )
            with reporting(f"ship {quoted(path)}"):
                _ship(item, cache / name)
        _make_executable(cache)
        self._lend(cache)  # a shipped script is a link to here, so Python looks here for modules

    def furnish(self, folder: Path, cache: Path) -> None:
        folder.mkdir(parents=True)
        for name in {item.name for item in self.shipped}:
            (folder / name).symlink_to(cache / name)
        self._lend(folder)

    def _lend(self, folder: Path) -> None:
        for item in self.borrowed:
            target = folder / item.name
            with reporting(f"copy {quoted(item.path)}"):
                if item.is_copied:
                    _copy(item.path, target)
                    _make_executable(target)
                else:
                    target.symlink_to(item.path)


def _ship(item: Shipped, target: Path) -> None:
    if item.is_unpacked:
        from streamsort.runner.archives import unpack  # slow to import, and seldom needed

        unpack(item.path, target, is_zip=item.path.lower().endswith(_ZIP_SUFFIXES))
    else:
        _copy(item.path, target)


def _copy(path: str, target: Path) -> None:
    if os.path.isdir(path):
        our_own = shutil.ignore_patterns(".streamsort-*")
        shutil.copytree(path, target, ignore=our_own, copy_function=_copy_file)
    else:
        shutil.copy(path, target)


def _copy_file(source: str, target: str) -> None:
    """A link gives way to its content, unless it is broken."""
    shutil.copy2(source, target, follow_symlinks=os.path.exists(source))


def _make_executable(top: Path) -> None:
    """Any file may be the program."""
    inside = (Path(at, name) for at, folders, files in os.walk(top) for name in folders + files)
    for path in chain([top], inside):
        if not path.is_symlink():
            path.chmod(path.stat().st_mode | stat.S_IRWXU)
