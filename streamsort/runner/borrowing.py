"""Lending a job's tasks the files and modules that they use, though the job does not ship them.

Other local runners let a task see everything that lies around it. Here it sees only what it names,
so that a job which works on a cluster gets the cluster's answer, and each loan can be warned of.
Most are found beforehand, in the job's commands and scripts. The rest show when a task fails.
"""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Collection, Iterable, Sequence
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NamedTuple

from streamsort.base.errors import quoted
from streamsort.runner import mentions
from streamsort.runner.workspace import Borrowed, Workspace

# Each task gets its own copy of what is no larger than this.
_MOST_BYTES_COPIED, _MOST_FILES_COPIED = 16 << 20, 200
_LONGEST_SCRIPT = 1 << 20
_PACKED = (".zip", ".egg", ".whl")
_SCRIPT_SUFFIXES = (".py", ".sh", ".bash", ".awk", ".pl", ".rb", ".R", ".js", ".php")


class Lender(NamedTuple):
    folders: Sequence[str]  # where files are sought, and modules too if a script lies there
    how_to_ship: str
    module_path: Sequence[str] = ()  # the launcher's; all but the first only after a failure

    def warning(self, item: Borrowed) -> str:
        return (
            f"the job uses {quoted(item.name)}, which is not shipped; it is found here, but for a "
            f"cluster add {quoted(os.path.relpath(item.path))} to {self.how_to_ship}"
        )

    def beforehand(
        self, workspace: Workspace, commands: Iterable[Sequence[str]], inputs: Collection[str]
    ) -> Workspace:
        """A job is likely to name its inputs, and what it ships, for reasons of its own."""
        loans = _Loans(self, workspace, {*inputs, *(item.path for item in workspace.shipped)})
        for program, *arguments in commands:
            is_on_path = "/" not in program and shutil.which(program)
            is_shipped = any(item.name == program for item in workspace.shipped)
            words = arguments if is_on_path and not is_shipped else [program, *arguments]
            for path in mentions.in_command(words).paths:
                loans.add_path(path, self.folders, files_only="/" not in path)
        return loans.workspace

    def after_failure(
        self, workspace: Workspace, stderr: Sequence[str], places: Sequence[Path]
    ) -> Workspace:
        """`places` are the folders that stood for ours in the task."""
        loans, missing = _Loans(self, workspace, ()), mentions.in_errors(stderr)
        folders = [*self.folders, *loans.folders_of_scripts()]
        for path in missing.paths:
            if not os.path.isabs(path):
                loans.add_path(path, folders)
            elif path.startswith(os.path.commonpath(places)):  # as one made from __file__ does
                for place in places:
                    loans.add_path(os.path.relpath(path, place), folders)
        for module in missing.modules:
            loans.add_module(module, [*folders, *self.module_path])
        return loans.workspace


class _Loans:
    """A workspace that grows. A script that it comes upon is read for what that names in turn."""

    def __init__(self, lender: Lender, workspace: Workspace, passed_over: Iterable[str]) -> None:
        self._lender, self._shipped = lender, workspace.shipped
        self._borrowed = list(workspace.borrowed)
        self._passed_over = set(map(os.path.abspath, passed_over)) - {os.getcwd()}
        self._sources = {item.name: item.path for item in self._shipped}
        self._sources.update((item.name, item.path) for item in self._borrowed)
        self._read: set[str] = set()

    @property
    def workspace(self) -> Workspace:
        return Workspace(self._shipped, tuple(self._borrowed))

    def folders_of_scripts(self) -> list[str]:
        paths = map(os.path.abspath, self._sources.values())
        return [os.path.dirname(path) for path in paths if path.endswith(".py")]

    def add_path(self, path: str, folders: Iterable[str], files_only: bool = False) -> None:
        if os.path.isabs(path) or "\0" in path:
            return
        steps = os.path.normpath(path).split("/")
        ups = steps.count("..")
        if steps[ups:] in ([], ["."]):
            return
        name, inside = "/".join(steps[: ups + 1]), steps[ups + 1 :]
        if name not in self._sources:
            exists = os.path.isfile if files_only else os.path.exists
            found = (os.path.abspath(os.path.join(folder, path)) for folder in folders)
            source = next(filter(exists, found), None)
            if source is None or self._is_passed_over(source):
                return
            self._borrow(str(Path(source).parents[len(inside) - 1]) if inside else source, name)
        self._read_script(os.path.join(self._sources[name], *inside))

    def add_module(self, module: str, folders: Sequence[str]) -> None:
        if f"{module}.py" in self._sources:
            self._read_script(self._sources[f"{module}.py"])
        elif module not in self._sources and (spec := PathFinder.find_spec(module, folders)):
            path = next(iter(spec.submodule_search_locations or []), spec.origin)
            if path and os.path.exists(path) and os.path.basename(path) not in self._sources:
                self.add_path(os.path.basename(path), [os.path.dirname(path)])

    def _is_passed_over(self, path: str) -> bool:
        return not self._passed_over.isdisjoint([path, os.path.dirname(path)])

    def _borrow(self, path: str, name: str) -> None:
        self._borrowed.append(Borrowed(path, name, _is_small(path)))
        self._sources[name] = path

    def _read_script(self, path: str) -> None:
        if path in self._read or not (os.path.isfile(path) and os.access(path, os.R_OK)):
            return
        self._read.add(path)
        with open(path, "rb") as file:
            source = file.read(_LONGEST_SCRIPT)
        if not (path.endswith(_SCRIPT_SUFFIXES) or source.startswith(b"#!")):
            return
        named, beside = mentions.in_script(path, source), os.path.dirname(os.path.abspath(path))
        folders = [*self._lender.folders, beside]
        if b"__file__" in source:
            folders.reverse()
        for each in named.paths:
            self.add_path(each, folders)
        if any(item.is_archive or item.path.endswith(_PACKED) for item in self._shipped):
            return  # any module may be in one of those
        for module in named.modules:
            folders = [beside, *self._lender.module_path[:1]]
            if PathFinder.find_spec(module, folders) and not _is_installed(module):
                self.add_module(module, folders)


def _is_installed(module: str) -> bool:
    """A script's own folder, or the current one, stands first on the path of the launcher alone."""
    found = PathFinder.find_spec(module, sys.path[1:])
    return module in sys.stdlib_module_names or found is not None


def _is_small(path: str) -> bool:
    files, size = 0, 0
    unseen = [path]
    while unseen:
        path = unseen.pop()
        if not os.access(path, os.R_OK):
            return False
        if os.path.isdir(path):
            unseen += [os.path.join(path, name) for name in os.listdir(path)]
        elif os.path.isfile(path):
            size += os.path.getsize(path)
        else:
            return False
        files += 1
        if files > _MOST_FILES_COPIED or size > _MOST_BYTES_COPIED:
            return False
    return True
