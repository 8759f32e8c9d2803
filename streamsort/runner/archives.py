"""Unpacking the archives that a job ships.

Nothing is ever written outside the folder given, whatever names and links the archive holds. A
symbolic link may point anywhere, as those in a virtual environment do, but no member is written
through one that leads out. Members are placed here, and not by `tarfile`, whose own checks are
missing before Python 3.11.4.
"""

from __future__ import annotations

import lzma
import os
import shutil
import tarfile
import zipfile
import zlib
from pathlib import Path
from typing import IO, Self

from streamsort.base.errors import UsageError, quoted


class _BadMember(Exception):
    pass


_DAMAGE = (_BadMember, tarfile.TarError, zipfile.BadZipFile, EOFError, zlib.error, lzma.LZMAError)


def unpack(path: str, folder: Path, is_zip: bool) -> None:
    folder.mkdir()
    try:
        if is_zip:
            _unpack_zip(path, folder.resolve())
        else:
            _unpack_tar(path, folder.resolve())
    # zipfile raises RuntimeError for a password, or for a method of compression that it lacks.
    except (*_DAMAGE, RuntimeError) as error:
        raise UsageError(f"cannot unpack {quoted(path)}: {error}") from error


def _unpack_zip(path: str, folder: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        for member in archive.infolist():
            if member.is_dir():
                _make_folder(folder, member.filename)
            else:
                _write(archive.open(member), _vacate(folder, member.filename))


class _StrictHeader(tarfile.TarInfo):
    """Left to itself, `tarfile` takes a damaged header for the end of the archive."""

    @classmethod
    def fromtarfile(cls, archive: tarfile.TarFile) -> Self:
        try:
            return super().fromtarfile(archive)
        except tarfile.HeaderError as error:
            if type(error).__name__ in ("InvalidHeaderError", "TruncatedHeaderError"):
                raise tarfile.ReadError(str(error)) from error
            raise


def _unpack_tar(path: str, folder: Path) -> None:
    with tarfile.open(path, tarinfo=_StrictHeader) as archive:
        for member in archive:
            if member.isdir():
                _make_folder(folder, member.name)
            elif member.issym():
                _vacate(folder, member.name).symlink_to(member.linkname)
            elif member.islnk():
                original = _inside(folder, member.linkname)
                if original != _inside(folder, member.name):  # a file may be listed twice
                    os.link(original, _vacate(folder, member.name))
            elif member.isfile() and (content := archive.extractfile(member)):
                target = _vacate(folder, member.name)
                _write(content, target)
                target.chmod(member.mode & 0o755)
                os.utime(target, (member.mtime, member.mtime))
            else:
                raise _BadMember(f"{quoted(member.name)} is not a file, a folder or a link")
        while archive.fileobj.read(1 << 16):  # gzip's checksum comes last
            pass


def _inside(folder: Path, name: str) -> Path:
    """Where `name` leads once all links are followed, which must be in `folder`."""
    path = Path(os.path.realpath(folder / name.lstrip("/")))
    # After a loop of links, realpath follows no more, so a second pass must find nothing to do.
    if not path.is_relative_to(folder) or os.path.realpath(path) != str(path):
        raise _BadMember(f"{quoted(name)} is outside the destination")
    return path


def _make_folder(folder: Path, name: str) -> Path:
    path = _inside(folder, name)
    path.mkdir(parents=True, exist_ok=True)
    return path


def _vacate(folder: Path, name: str) -> Path:
    """A place for a new file or link. An earlier one of that name is removed, not followed."""
    parent, base_name = os.path.split(name)
    if base_name in ("", ".", ".."):
        raise _BadMember(f"{quoted(name)} cannot be the name of a file")
    path = _make_folder(folder, parent) / base_name
    path.unlink(missing_ok=True)
    return path


def _write(content: IO[bytes], path: Path) -> None:
    with content, path.open("xb") as file:
        shutil.copyfileobj(content, file)
