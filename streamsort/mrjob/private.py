"""All that relies on mrjob's private names, which is why its version is pinned."""

from __future__ import annotations

import json
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from tempfile import gettempdir
from typing import TYPE_CHECKING, Any

from mrjob.bin import MRJobBinRunner
from mrjob.conf import combine_local_envs
from mrjob.job import MRJob
from mrjob.protocol import StandardJSONProtocol
from mrjob.step import MRStep, StepFailedException

from streamsort.base.errors import StreamsortError, UsageError
from streamsort.system.lifeline import die_of, removed_at_exit

if TYPE_CHECKING:
    from streamsort.mrjob.steps import Script, Step

ALIAS = "streamsort"
WORKER = [sys.executable, "-P", "-m", "streamsort.mrjob.worker"]


class Runner(MRJobBinRunner):  # type: ignore[misc]
    alias = ALIAS
    OPT_NAMES = MRJobBinRunner.OPT_NAMES | {"hadoop_version", "num_cores", "sort_bin"}
    _output_dir: str
    _STEP_TYPES = frozenset({"streaming"})

    def __init__(self, check_combiner: bool = False, **options: Any) -> None:
        self._folders = ExitStack()
        self._check_combiner = check_combiner
        self._counters: list[dict[str, dict[str, int]]] = []
        super().__init__(**options)

    def counters(self) -> list[dict[str, dict[str, int]]]:
        return self._counters

    def get_hadoop_version(self) -> Any:
        return self._opts["hadoop_version"]

    def cleanup(self, mode: Any = None) -> None:
        super().cleanup(mode)
        self._folders.close()

    def _opt_combiners(self) -> dict[str, Any]:
        return {**super()._opt_combiners(), "cmdenv": combine_local_envs}

    def _check_step(self, step: dict[str, Any], step_num: int) -> None:
        if step["type"] != "streaming":
            runner = "hadoop" if step["type"] == "jar" else "spark"
            raise UsageError(
                f"step {step_num + 1} is a {step['type']} step; run it with -r {runner}"
            )
        super()._check_step(step, step_num)

    def _get_local_tmp_dir(self) -> str:
        from streamsort.system.folders import scratch_folder

        if not getattr(self, "_scratch", None):
            parent = self._opts["local_tmp_dir"] or gettempdir()
            os.makedirs(parent, exist_ok=True)
            self._scratch = str(self._folders.enter_context(scratch_folder(parent)))
        return self._scratch

    def _has_own_python(self) -> bool:
        return bool(self._opts["python_bin"] or self._opts["task_python_bin"])

    def _default_python_bin(self, local: bool = False) -> list[str]:
        return [sys.executable]

    def _task_python_bin(self) -> list[str]:
        return list(super()._task_python_bin() if self._has_own_python() else WORKER)

    def _bootstrap_mrjob(self) -> bool:
        return self._has_own_python() and bool(super()._bootstrap_mrjob())

    def _check_input_paths(self) -> None:
        """The engine does, with Hadoop's globs."""

    def _create_input_manifest_if_needed(self) -> None:
        """mapper_raw gets its file without one, since mrjob's script cuts names at spaces."""

    def _run(self) -> None:
        from streamsort.mrjob.steps import run_script

        self._output_dir = self._output_dir or os.path.join(self._get_local_tmp_dir(), "output")
        self._create_setup_wrapper_scripts()
        if self._setup_wrapper_script_path:  # mrjob's script makes this file and leaves it
            self._folders.enter_context(removed_at_exit(f"/tmp/wrapper.lock.{self._job_key}"))
        try:
            run_script(self._script(), self._output_dir, self._check_combiner, self._counters)
        except StreamsortError as error:
            step_num = max(0, len(self._counters) - 1)
            raise StepFailedException(str(error), step_num, self._num_steps()) from None

    def _script(self) -> Script:
        from streamsort.hadoop.globs import local_path
        from streamsort.mrjob.steps import Script
        from streamsort.runner.workspace import Shipped

        shipped = [
            Shipped(local_path(path), name, kind == "archive")
            for kind in ("file", "archive")
            for name, path in self._working_dir_mgr.name_to_path(kind).items()
        ]
        return Script(
            folder=os.path.dirname(os.path.realpath(self._script_path or "")),
            steps=list(map(self._step, range(self._num_steps()))),
            inputs=self._get_input_paths(),
            input_format=self._hadoop_input_format,
            output_format=self._hadoop_output_format,
            partitioner=self._partitioner or self._sort_values_partitioner(),
            environment=self._cmdenv(),
            shipped=shipped,
            cores=self._opts["num_cores"] or 0,
            scratch=self._get_local_tmp_dir(),
            step_outputs=self._step_output_dir,
        )

    def _step(self, number: int) -> Step:
        from streamsort.mrjob.steps import Step

        description = self._get_step(number)
        roles = [role for role in ("mapper", "combiner", "reducer") if role in description]
        commands = {role: self._substep_args(number, role) for role in roles}
        if is_raw := bool(description.get("input_manifest")):
            commands["mapper"] = self._script_args_for_step(number, "mapper")
        can_fuse = (
            not self._has_own_python()
            and description.get("mapper", {}).get("type") == "script"
            and description.get("combiner") == {"type": "script"}
        )
        jobconf = self._jobconf_for_step(number)
        # A worker can order a combiner's values as SORT_VALUES does, but in no other way.
        can_fuse &= bool(self._sort_values) or "stream.num.map.output.key.fields" not in jobconf
        can_fuse &= not any(name.endswith("key.comparator.class") for name in jobconf)
        return Step(commands, jobconf, is_raw, can_fuse)


def _add_options(job: Any) -> None:
    for action in job.arg_parser._actions:
        if action.dest == "check_combiner":
            return
        if action.dest == "runner":
            action.choices = sorted({*action.choices, ALIAS})
    job.arg_parser.add_argument(
        "--check-combiner",
        action="store_true",
        help="with -r streamsort, first check that combiners do not change the answer",
    )


def _runner_class(job: Any, default: str | None) -> Any:
    checks = getattr(job.options, "check_combiner", False)
    if (job.options.runner or default or ALIAS * checks) != ALIAS:
        if checks:
            raise UsageError("--check-combiner needs -r streamsort")
        return _STOCK_RUNNER_CLASS(job)

    class Configured(Runner):
        def __init__(self, **options: Any) -> None:
            super().__init__(check_combiner=checks, **options)

    return Configured


_STOCK_RUNNER_CLASS = MRJob._runner_class
_STOCK_CONFIGURE_ARGS = MRJob.configure_args


class Job(MRJob):  # type: ignore[misc]
    """An MRJob that also accepts `-r streamsort` and `--check-combiner`."""

    _default_runner: str | None = None

    def configure_args(self) -> None:
        super().configure_args()
        _add_options(self)

    def run_job(self) -> None:
        with failing_briefly():
            super().run_job()

    def _runner_class(self) -> Any:
        return _runner_class(self, self._default_runner)


def make_default_runner() -> None:
    """For every MRJob in this process."""

    def configure_args(job: Any) -> None:
        _STOCK_CONFIGURE_ARGS(job)
        _add_options(job)

    Job._default_runner = ALIAS
    MRJob.configure_args = configure_args
    MRJob._runner_class = lambda job: _runner_class(job, ALIAS)


@contextmanager
def failing_briefly() -> Iterator[None]:
    try:
        yield
    except StreamsortError as error:
        sys.exit(f"streamsort: {error}")
    except KeyboardInterrupt:
        die_of(signal.SIGINT)
    except BrokenPipeError:
        die_of(signal.SIGPIPE)


def methods_of(job: Any, step_num: int) -> Any:
    """A step's methods by name, such as `reducer` and `reducer_init`."""
    return job._get_step(step_num, MRStep)


def quicken_json() -> None:
    """The same bytes and values as json.dumps and json.loads, without their set-up on each call."""
    stock = json.JSONEncoder()
    encode = json.encoder.c_make_encoder(  # type: ignore[attr-defined]
        None,
        stock.default,
        json.encoder.encode_basestring_ascii,
        None,
        ": ",
        ", ",
        False,
        False,
        True,
    )
    scan = json.JSONDecoder().scan_once  # type: ignore[attr-defined]

    def dumps(_: object, value: Any) -> bytes:
        return "".join(encode(value, 0)).encode()

    def loads(_: object, raw: bytes) -> Any:
        text = raw.decode()
        try:
            value, end = scan(text, 0)
        except StopIteration:
            end = -1
        return value if end == len(text) else json.loads(text)

    StandardJSONProtocol._dumps, StandardJSONProtocol._loads = dumps, loads


def arguments_of(job: Any) -> list[str]:
    return list(job._cl_args)


def input_lines(job: Any) -> Iterator[bytes]:
    stock = type(job)._read_input is MRJob._read_input and not job.options.args
    lines: Iterator[bytes] = job.stdin if stock else job._read_input()
    return lines


def has_stock_plumbing(job: Any) -> bool:
    names = ("combine_pairs", "reduce_pairs", "_combine_or_reduce_pairs")
    return all(getattr(type(job), name) is getattr(MRJob, name) for name in names)
