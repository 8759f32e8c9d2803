"""The streamsort runner, as mrjob sees it.

mrjob's base classes gather the options, name the files to ship and spell each task's command. This
class describes the result as a `Script`, and keeps the runner's temporary folder: that is removed
after any exit, unless the user has asked to keep it.
"""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path
from tempfile import gettempdir
from typing import Any

from mrjob.bin import MRJobBinRunner
from mrjob.conf import combine_local_envs
from mrjob.step import StepFailedException

from streamsort.base.errors import StreamsortError, UsageError, quoted, reporting
from streamsort.hadoop.globs import local_path
from streamsort.mrjob.options import log, usable_options
from streamsort.mrjob.steps import Script, Step, run_script
from streamsort.runner.discovery import files_under
from streamsort.runner.workspace import Shipped
from streamsort.system.descriptors import pieces_of
from streamsort.system.forkserver import ForkServer
from streamsort.system.lifeline import Lifeline, removed_at_exit
from streamsort.system.reading import open_input

_WORKER = [sys.executable, os.path.join(os.path.dirname(os.path.abspath(__file__)), "worker.py")]
_MODES_THAT_REMOVE = {"ALL", "TMP", "LOCAL_TMP"}


class Runner(MRJobBinRunner):  # type: ignore[misc]
    alias = "streamsort"
    OPT_NAMES = MRJobBinRunner.OPT_NAMES | {"hadoop_version", "num_cores"}
    _STEP_TYPES = frozenset({"streaming"})

    # What mrjob does not tell a runner about its job. `job` sets them in a subclass.
    check_combiner = False
    script_was_imported = False

    _output_dir: str
    _local_tmp_dir: str | None

    def __init__(self, **options: Any) -> None:
        self._counters: list[dict[str, dict[str, int]]] = []
        self._removal: Lifeline | None = None  # of the temporary folder
        super().__init__(**options)

    def counters(self) -> list[dict[str, dict[str, int]]]:
        return self._counters

    def cat_output(self) -> Iterator[bytes]:
        """mrjob's own takes the folder's name for a glob, and knows only gzip and bzip2."""
        if self.get_output_dir() is None:
            raise ValueError("Run the job before streaming output")
        log.info(f"Streaming final output from {self._output_dir}...")
        for number, path in enumerate(files_under(local_path(self._output_dir))):
            if number > 0:
                yield b""  # which is how mrjob marks the end of a file
            with open_input(path) as read_into:
                yield from map(bytes, pieces_of(read_into))

    def get_hadoop_version(self) -> Any:
        return self._opts["hadoop_version"]

    # Options

    @classmethod
    def _default_opts(cls) -> dict[str, Any]:
        return {**super()._default_opts(), "cleanup_on_failure": ["ALL"]}

    def _opt_combiners(self) -> dict[str, Any]:
        return {**super()._opt_combiners(), "cmdenv": combine_local_envs}

    def _fix_opts(self, opts: Any, source: str | None = None) -> Any:
        if isinstance(opts, dict):  # mrjob reports anything else
            opts = usable_options(opts, self.OPT_NAMES, source)
        return super()._fix_opts(opts, source)

    def _check_step(self, step: dict[str, Any], step_num: int) -> None:
        if step["type"] != "streaming":
            runner = "hadoop" if step["type"] == "jar" else "spark"
            raise UsageError(
                f"step {step_num + 1} is a {step['type']} step; run it with -r {runner}"
            )
        super()._check_step(step, step_num)

    def _check_input_paths(self) -> None:
        """The engine does, with Hadoop's globs."""

    def _create_input_manifest_if_needed(self) -> None:
        """mapper_raw gets its file without one, since mrjob's script cuts names at spaces."""

    # The temporary folder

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

    def _arrange_removal(self, folder: str) -> None:
        if not self._removal:
            self._removal = Lifeline()
            self._removal.remove(folder)

    def _call_off_removal(self) -> None:
        if self._removal:
            self._removal.keep_path()
            self._removal.close()
            self._removal = None

    # Commands

    def _has_own_python(self) -> bool:
        """Whether tasks are to be plain mrjob commands, without our worker."""
        return bool(self._opts["python_bin"] or self._opts["task_python_bin"])

    def _default_python_bin(self, local: bool = False) -> list[str]:
        return [sys.executable]

    def _task_python_bin(self) -> list[str]:
        return list(super()._task_python_bin() if self._has_own_python() else _WORKER)

    def _bootstrap_mrjob(self) -> bool:
        asked = self._opts["bootstrap_mrjob"]
        return self._has_own_python() if asked is None else bool(asked)

    # Running

    def _run(self) -> None:
        if self.script_was_imported and self._runs_its_script():
            _require_an_entry_point(self._script_path)
        scratch = self._get_local_tmp_dir()
        self._output_dir = self._output_dir or os.path.join(scratch, "output")
        self._create_setup_wrapper_scripts()
        with ExitStack() as stack:
            server = None
            if self._setup_wrapper_script_path:  # mrjob's script makes this file and leaves it
                stack.enter_context(removed_at_exit(f"/tmp/wrapper.lock.{self._job_key}"))
            elif self._runs_its_script() and not self._has_own_python():
                environment = {**os.environ, **self._cmdenv()}
                server = stack.enter_context(closing(ForkServer(_WORKER, environment)))
            try:
                script = self._script(server)
                run_script(script, self._output_dir, self.check_combiner, self._counters)
            except StreamsortError as error:
                step_num = max(0, len(self._counters) - 1)
                raise StepFailedException(str(error), step_num, self._num_steps()) from None
        if self._keeps("cleanup"):
            self._call_off_removal()
        else:
            self._arrange_removal(scratch)

    def _runs_its_script(self) -> bool:
        """Whether any task does, or all are shell commands."""
        tasks = [task for step in self._get_steps() for task in _tasks_of(step).values()]
        return any(task["type"] == "script" for task in tasks)

    def _script(self, server: ForkServer | None) -> Script:
        shipped = [
            Shipped(local_path(path), name, is_archive=kind == "archive")
            for kind in ("file", "archive")
            for name, path in self._working_dir_mgr.name_to_path(kind).items()
        ]
        input_format = self._hadoop_input_format
        if input_format and self._uses_input_manifest():
            log.warning("Ignoring HADOOP_INPUT_FORMAT: mapper_raw is given whole files.")
            input_format = None
        scratch = self._get_local_tmp_dir()
        return Script(
            steps=[self._step(number) for number in range(self._num_steps())],
            inputs=self._get_input_paths(),
            input_format=input_format,
            output_format=self._hadoop_output_format,
            partitioner=self._partitioner or self._sort_values_partitioner(),
            environment=self._cmdenv(),
            shipped=shipped,
            cores=self._opts["num_cores"] or 0,
            scratch=scratch,
            step_outputs=self._step_output_dir or os.path.join(scratch, "step-output"),
            server=server,
        )

    def _step(self, number: int) -> Step:
        description = self._get_step(number)
        tasks = _tasks_of(description)
        commands = {role: self._substep_args(number, role) for role in tasks}
        is_raw = bool(description.get("input_manifest"))
        if is_raw:
            commands["mapper"] = self._script_args_for_step(number, "mapper")
        can_batch = (
            not self._has_own_python()
            and tasks.get("combiner") == {"type": "script"}
            and tasks["mapper"]["type"] == "script"
        )
        return Step(commands, self._jobconf_for_step(number), is_raw, can_batch)


def _tasks_of(step: dict[str, Any]) -> dict[str, dict[str, Any]]:
    return {role: step[role] for role in ("mapper", "combiner", "reducer") if role in step}


def _require_an_entry_point(script: str) -> None:
    """A module that was imported does more as a script only if it can tell that it is one."""
    with reporting(f"read {quoted(script)}"):
        source = Path(script).read_bytes()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Constant) and node.value == "__main__":
            return
        if isinstance(node, ast.Attribute) and node.attr == "argv":
            return
    raise UsageError(
        f"each task runs {quoted(script)} as a script, but that does not run its job; "
        'end it with: if __name__ == "__main__": YourJob.run()'
    )
