"""--task: one program of one task, by itself and on the user's terminal.

The job runs as far as that program, and saves the input that it would have been given. The task's
folder is kept, with a script that runs the program just as the task would have.
"""

from __future__ import annotations

import os
import pickle
import re
import shlex
import shutil
import signal
import subprocess
import sysconfig
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from streamsort.base.errors import TaskError, UsageError, quoted, reporting
from streamsort.engine.chunks import Chunk, converted
from streamsort.runner.console import Console
from streamsort.runner.engine import Phases, with_what_it_needs
from streamsort.runner.failures import TaskFailed
from streamsort.runner.job import Combining, Job
from streamsort.runner.programs import Command
from streamsort.runner.task import Task
from streamsort.system.lifeline import Lifeline

_SAVED = "task.pickle"


class TaskName(NamedTuple):
    role: str
    number: int
    borrowed: Sequence[str] = ()  # what it took a run of the task to find that it needs

    def __str__(self) -> str:
        return ",".join([f"{self.role}-{self.number}", *self.borrowed])

    @classmethod
    def parse(cls, text: str) -> TaskName:
        if name := re.fullmatch("(mapper|combiner|reducer)-([0-9]{1,9})(,.*)?", text):
            return cls(name[1], int(name[2]), (name[3] or "").split(",")[1:])
        raise UsageError(f"--task takes the name that a failure gives, not {quoted(text)}")


class SavedTask(NamedTuple):
    top: Path  # holds the rest
    folder: Path
    variables: dict[str, str]
    command: str  # for a shell

    def run(self, say: Callable[[str], None]) -> int:
        """Returns the exit status."""
        script = self.top / "run"
        lines = [
            f"cd {shlex.quote(str(self.folder))} && exec env",
            *(shlex.quote(f"{name}={value}") for name, value in sorted(self.variables.items())),
            f"{self.command}\n",
        ]
        script.write_bytes(os.fsencode(" \\\n  ".join(lines)))
        say(f"The task's input is kept. To run it again: sh {shlex.quote(str(script))}")
        handler = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the debugger
        try:
            code = subprocess.call(["sh", script])
        finally:
            signal.signal(signal.SIGINT, handler)
        return code if code >= 0 else 128 - code


def with_advice(failure: TaskFailed, program: str, prefix: str, words: Sequence[str]) -> TaskError:
    """Add the command that runs the failed task alone. `prefix` goes before the task's name."""
    if failure.role is None:
        return failure
    ours = os.path.join(sysconfig.get_path("scripts"), program)
    if os.path.exists(ours) and shutil.which(program) != ours:
        program = ours
    late = [item.name for item in failure.task.context.workspace.borrowed if item.is_late]
    name = f"{prefix}{TaskName(failure.role, failure.task.number, late)}"
    command = shlex.join([program, "--task", name, *words])
    return TaskError(f"{failure}\nTo run this task alone, as for a debugger:\n  {command}")


def save(job: Job, name: TaskName, console: Console) -> SavedTask:
    command = getattr(job, name.role)
    count = job.reducers if name.role == "reducer" else len(job.splits)
    if not isinstance(command, Command) or name.number >= count:
        raise UsageError(f"the job has no task called {name}; give --task the name from a failure")
    job = job._replace(workspace=job.lender.again(job.workspace, name.borrowed))
    saver = replace(command, stand_in=_save_input)
    if name.role == "mapper":
        job = job._replace(mapper=saver)
    elif name.role == "combiner":
        job = job._replace(combiner=saver, combining=Combining.ONCE)
    else:
        job = job._replace(reducer=saver)
    return with_what_it_needs(job, console, lambda job: _run_as_far_as(name, job, console))


def _run_as_far_as(name: TaskName, job: Job, console: Console) -> SavedTask:
    with reporting("create a folder for the task"):
        folder = Path(mkdtemp(prefix="streamsort-task-"))
    with closing(Lifeline()) as removal:
        removal.remove(str(folder))
        (output := folder / "output").mkdir()
        phases = Phases(job, console, folder, output)
        chosen = range(name.number, name.number + 1)
        if name.role == "reducer":
            phases.reduce(chosen, phases.map(range(len(job.splits))))
        else:
            phases.map(chosen)
        if not (folder / _SAVED).exists():
            raise UsageError(f"{name} does not run, since its mapper writes nothing")
        saved: SavedTask = pickle.loads((folder / _SAVED).read_bytes())
        for leftover in (folder / _SAVED, *folder.glob("*.run"), *output.iterdir()):
            leftover.unlink()
        removal.keep_path()
    return saved


def _save_input(command: Command, chunks: Iterable[Chunk], task: Task) -> None:
    task.keeps_home = True
    top = task.context.scratch
    with (top / "input").open("wb") as file:
        file.writelines(chunk.data for chunk in converted(chunks, command.reads))
    variables = dict(task.environment.items() - os.environ.items())
    saved = SavedTask(
        top, task.working_folder, variables, command.by_hand(task, str(top / "input"))
    )
    (top / _SAVED).write_bytes(pickle.dumps(saved))
