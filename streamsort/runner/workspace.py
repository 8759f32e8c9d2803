"""The files and archives that a job ships, and the folder in which each task finds them."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from streamsort.base.errors import UsageError, quoted, reporting

_ZIPS = (".zip", ".jar")
_TARS = (".tar", ".tar.gz", ".tgz")


class Shipped(NamedTuple):
    path: str
    name: str
    is_archive: bool = False


def prepare(shipped: Iterable[Shipped], cache: Path) -> None:
    """Copy and unpack once for all tasks, which then cannot change the user's own files."""
    cache.mkdir()
    for path, name, is_archive in dict.fromkeys(shipped):
        if name in ("", ".", "..") or "/" in name:
            raise UsageError(f"{quoted(name)} cannot be the name of {quoted(path)} in a task")
        target = cache / name
        if target.exists():
            raise UsageError(f"two shipped files are both called {quoted(name)}; add #NAME to one")
        with reporting(f"ship {quoted(path)}"):
            if is_archive and path.lower().endswith(_ZIPS + _TARS):
                _unpack(path, target)
            elif os.path.isdir(path):
                shutil.copytree(path, target, ignore=shutil.ignore_patterns(".streamsort-*"))
            else:
                shutil.copy(path, target)
    for file in cache.rglob("*"):
        if not file.is_symlink():
            file.chmod(file.stat().st_mode | stat.S_IRWXU)  # any of them may be the program


def link_into(folder: Path, cache: Path) -> None:
    folder.mkdir()
    for item in cache.iterdir():
        (folder / item.name).symlink_to(item)


def _unpack(path: str, target: Path) -> None:
    import tarfile
    import zipfile

    target.mkdir()
    try:
        if path.lower().endswith(_TARS):
            with tarfile.open(path) as tar:
                tar.extractall(target, filter="data")
            return
        with zipfile.ZipFile(path) as archive:
            for name in archive.namelist():
                if not (target / name).resolve().is_relative_to(target.resolve()):
                    raise zipfile.BadZipFile(f"{quoted(name)} is outside the destination")
            archive.extractall(target)
    except (tarfile.TarError, zipfile.BadZipFile, EOFError) as error:
        raise UsageError(f"cannot unpack {quoted(path)}: {error}") from error
