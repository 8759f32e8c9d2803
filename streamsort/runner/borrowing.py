"""Lending a job's tasks the files and modules that they use, though the job does not ship them.

Other local runners let a task see much of what lies around it. Here it sees only what it names, so
that a job which works on a cluster gets the cluster's answer, and each loan can be warned of. Most
are found beforehand, in the job's commands and scripts. The rest show when a task complains.
"""

from __future__ import annotations

import os
import re
import shutil
import sys
from collections.abc import Collection, Iterable, Sequence
from importlib.machinery import PathFinder
from pathlib import Path
from typing import NamedTuple

from streamsort.base.errors import quoted
from streamsort.runner import mentions
from streamsort.runner.mentions import Use
from streamsort.runner.workspace import Borrowed, Workspace

# Each task gets its own copy of a file, and of a folder that is no larger than this.
_MOST_BYTES_COPIED, _MOST_FILES_COPIED = 16 << 20, 200
_LONGEST_SCRIPT = 1 << 20
_FROM_FIRST_WILDCARD = re.compile(r"[^/]*[*?].*")  # with the whole of its step
_PACKED = (".zip", ".egg", ".whl")
_SCRIPT_SUFFIXES = (".py", ".sh", ".bash", ".awk", ".pl", ".rb", ".R", ".js", ".php")


class Lender(NamedTuple):
    how_to_ship: str
    # Whether tasks run in the current folder elsewhere, as in Hadoop's local mode. Under mrjob's
    # inline runner, only the top level of the script does.
    runs_here: bool
    module_path: Sequence[str]  # where a module is sought once a task has missed it

    def warning(self, item: Borrowed) -> str:
        return (
            f"the job uses {quoted(item.name)}, which is not shipped; it is found here, but for a "
            f"cluster add {quoted(os.path.relpath(item.path))} to {self.how_to_ship}"
        )

    def beforehand(
        self, workspace: Workspace, commands: Iterable[Sequence[str]], inputs: Collection[str]
    ) -> Workspace:
        loans = _Loans(self, workspace, inputs)
        shipped = {item.name for item in workspace.shipped}
        for program, *arguments in commands:
            if program in shipped or "/" in program or not shutil.which(program):
                loans.add_path(program, ["."])
            for word in arguments:
                named = [path for path, _ in mentions.in_shell(word).paths]
                if named or word in shipped:
                    for path in word, *named:
                        loans.add_path(path, ["."])
        return loans.workspace

    def after_complaints(
        self, workspace: Workspace, stderr: Sequence[str], places: Sequence[Path]
    ) -> Workspace:
        """`places` are the folders that stood for ours in the task."""
        loans, missing = _Loans(self, workspace, is_late=True), mentions.in_errors(stderr)
        beside = loans.folders_of_scripts()
        for path, _ in missing.paths:
            if not os.path.isabs(path):
                loans.add_path(path, ["."])
            elif path.startswith(os.path.commonpath(places)):  # as one made from __file__ does
                for place in places:
                    loans.add_path(os.path.relpath(path, place), [*beside, "."])
        for module in missing.modules:
            loans.add_module(module, [*beside, *self.module_path])
        return loans.workspace

    def again(self, workspace: Workspace, names: Iterable[str]) -> Workspace:
        """With what an earlier run of the job turned out to need."""
        loans = _Loans(self, workspace, is_late=True)
        for name in names:
            loans.add_path(name, [".", *loans.folders_of_scripts(), *self.module_path])
        return loans.workspace


class _Loans:
    """A workspace that grows. A script that it comes upon is read for what that names in turn."""

    def __init__(
        self,
        lender: Lender,
        workspace: Workspace,
        inputs: Iterable[str] = (),
        is_late: bool = False,
    ) -> None:
        self._lender, self._shipped, self._is_late = lender, workspace.shipped, is_late
        self._borrowed = list(workspace.borrowed)
        self._inputs = set(map(os.path.abspath, inputs))
        # A job may well name what it ships by the path that it has here.
        self._passed_over = {os.path.abspath(item.path) for item in self._shipped if not is_late}
        self._sources = {item.name: item.path for item in self._shipped}
        self._sources.update((item.name, item.path) for item in self._borrowed)
        self._read: set[str] = set()

    @property
    def workspace(self) -> Workspace:
        return Workspace(self._shipped, tuple(self._borrowed))

    def folders_of_scripts(self) -> list[str]:
        paths = map(os.path.abspath, self._sources.values())
        return [os.path.dirname(path) for path in paths if path.endswith(".py")]

    def add_path(self, path: str, folders: Iterable[str]) -> None:
        """Borrow the file or folder that `path` starts with, from the first folder that has it."""
        if os.path.isabs(path) or "\0" in path:
            return
        steps = os.path.normpath(_FROM_FIRST_WILDCARD.sub("", path) or ".").split("/")
        ups = steps.count("..")
        if steps[ups:] in ([], ["."]):
            return
        name, inside = "/".join(steps[: ups + 1]), steps[ups + 1 :]
        if name not in self._sources:
            found = (os.path.abspath(os.path.join(folder, *steps)) for folder in folders)
            source = next(filter(os.path.exists, found), None)
            if source is None or self._passed_over & {source, os.path.dirname(source)}:
                return
            top = str(Path(source).parents[len(inside) - 1]) if inside else source
            is_copied = top not in self._inputs and _may_be_copied(top)
            self._borrowed.append(Borrowed(top, name, is_copied, self._is_late))
            self._sources[name] = top
        self._read_script(os.path.join(self._sources[name], *inside), is_in_folder=bool(inside))

    def add_module(self, module: str, folders: Sequence[str]) -> None:
        if f"{module}.py" in self._sources:
            self._read_script(self._sources[f"{module}.py"])
            return
        spec = PathFinder.find_spec(module, list(map(os.path.abspath, folders)))
        if spec and (path := next(iter(spec.submodule_search_locations or []), spec.origin)):
            self.add_path(os.path.basename(path), [os.path.dirname(path)])

    def _read_script(self, path: str, is_in_folder: bool = False) -> None:
        """One that is in a folder has its neighbours with it already."""
        if path in self._read or not (os.path.isfile(path) and os.access(path, os.R_OK)):
            return
        self._read.add(path)
        with open(path, "rb") as file:
            source = file.read(_LONGEST_SCRIPT)
        if not (path.endswith(_SCRIPT_SUFFIXES) or source.startswith(b"#!")):
            return
        named, beside = mentions.in_script(path, source), os.path.dirname(os.path.abspath(path))
        for each, use in named.paths:
            if use is Use.BESIDE and not is_in_folder:
                self.add_path(each, [beside])
            elif use is Use.ON_LOADING or (use is Use.ANY and self._lender.runs_here):
                self.add_path(each, ["."])
        for module in named.modules:
            if is_in_folder:
                self._read_script(os.path.join(beside, f"{module}.py"), is_in_folder)
            elif self._is_nowhere_else(module):
                folders = [beside] if self._lender.runs_here else [beside, sys.path[0]]
                self.add_module(module, folders)

    def _is_nowhere_else(self, module: str) -> bool:
        """Whether a task would lack it. The first entry of the path is the launcher's alone."""
        if any(item.is_archive or item.path.endswith(_PACKED) for item in self._shipped):
            return False  # it may be in one of those
        loaded_from = os.path.dirname(getattr(sys.modules.get(module), "__file__", None) or "")
        is_launchers_own = loaded_from == sys.path[0] and loaded_from not in sys.path[1:]
        if is_launchers_own and not self._lender.runs_here:
            return True  # whatever else has its name
        is_installed = PathFinder.find_spec(module, sys.path[1:]) is not None
        return not (is_installed or module in sys.stdlib_module_names)


def _may_be_copied(path: str) -> bool:
    if os.path.isfile(path):
        return os.access(path, os.R_OK)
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
