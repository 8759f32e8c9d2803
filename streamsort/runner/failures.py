"""What is said of a task that fails: which it was, what it was working on, and its stderr."""

from __future__ import annotations

from collections.abc import Sequence

from streamsort.base.errors import PluginError, TaskError
from streamsort.runner.task import Task


class ProgramFailed(PluginError):
    """In a task's process. The second line says which records the program had got to."""

    def __init__(self, cause: str, role: str, whereabouts: str) -> None:
        super().__init__(f"{cause}\n{whereabouts}")
        self.role = role


class TaskFailed(TaskError):
    """In the launcher. `role` is that of the program that failed, if one did."""

    def __init__(self, task: Task, cause: str, role: str | None, stderr: Sequence[str]) -> None:
        lines = [f"{task} failed: {cause}"]
        if stderr:
            lines.append("The end of its stderr:")
            lines.extend(f"  {line}" for line in stderr)
        super().__init__("\n".join(lines))
        self.task = task
        self.role = role
        self.stderr = stderr
