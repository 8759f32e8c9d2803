"""A runner's temporary folder, which goes after any exit unless the user has asked to keep it."""

from __future__ import annotations

import os
from tempfile import gettempdir
from typing import Any

from mrjob.bin import MRJobBinRunner

from streamsort.base.errors import quoted, reporting
from streamsort.mrjob.options import log
from streamsort.system.lifeline import Lifeline

_MODES_THAT_REMOVE = {"ALL", "TMP", "LOCAL_TMP"}


class RunnerWithTemporaryFolder(MRJobBinRunner):  # type: ignore[misc]
    _local_tmp_dir: str | None
    _removal: Lifeline | None = None

    def _get_local_tmp_dir(self) -> str:
        if self._local_tmp_dir is None:
            parent = self._opts["local_tmp_dir"] or gettempdir()
            may_stay = self._keeps("cleanup") or self._keeps("cleanup_on_failure")
            name = self._job_key if may_stay else f".streamsort-{os.urandom(8).hex()}"
            folder = os.path.abspath(os.path.join(parent, name))
            if not self._keeps("cleanup_on_failure"):
                self._arrange_removal(folder)
            with reporting(f"create a folder in {quoted(parent)}"):
                os.makedirs(folder, 0o700)
            self._local_tmp_dir = folder
        return self._local_tmp_dir

    def _keeps(self, option: str) -> bool:
        return _MODES_THAT_REMOVE.isdisjoint(self._opts[option])

    def _cleanup_local_tmp(self) -> None:
        if self._removal:
            self._removal.close()
            self._removal, self._local_tmp_dir = None, None
        super()._cleanup_local_tmp()

    def cleanup(self, mode: Any = None) -> None:
        super().cleanup(mode)
        if self._local_tmp_dir:
            self._call_off_removal()
            log.info(f"Keeping the temporary folder {self._local_tmp_dir}")

    def _note_success(self) -> None:
        if self._keeps("cleanup"):
            self._call_off_removal()
        else:
            self._arrange_removal(self._get_local_tmp_dir())

    def _arrange_removal(self, folder: str) -> None:
        if not self._removal:
            self._removal = Lifeline()
            self._removal.remove(folder)

    def _call_off_removal(self) -> None:
        if self._removal:
            self._removal.keep_path()
            self._removal.close()
            self._removal = None
