"""Running tasks in supervised processes, as many at once as there are cores."""

from __future__ import annotations

import mmap
import os
import pickle
import selectors
import traceback
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TypeVar

from streamsort.base.errors import StreamsortError, TaskError, reporting
from streamsort.runner import workspace
from streamsort.runner.console import Console
from streamsort.runner.counters import Counters, TaskLog
from streamsort.runner.task import Task
from streamsort.system import supervisor
from streamsort.system.descriptors import write_all
from streamsort.system.lifeline import Lifeline, describe_exit

Result = TypeVar("Result")


class _Attempt:
    """The parent's view of a running task."""

    def __init__(self, task: Task, work: Callable[[Task], object], cache: Path) -> None:
        self.task = task
        self.log = TaskLog(task.job.properties.get("stream.stderr.reporter.prefix", "reporter:"))
        self.progress = memoryview(mmap.mmap(-1, 8)).cast("d")
        self._outcome = Path(f"{task.home}.outcome")
        self._lifeline = Lifeline()
        self.report = self._lifeline.report
        self.stderr, stderr = os.pipe()
        self._lifeline.fork(lambda: self._work(work, cache), [stderr] * 3)
        os.close(stderr)

    def _work(self, work: Callable[[Task], object], cache: Path) -> int:
        task = self.task
        task.report_progress = lambda fraction: self.progress.__setitem__(0, fraction)
        try:
            task.home.mkdir()
            workspace.link_into(task.working_folder, cache)
            outcome: object = work(task), task.counters, task.discards_reports
        except (StreamsortError, OSError, MemoryError) as error:
            outcome = str(error) or "out of memory"
        except Exception:
            write_all(2, traceback.format_exc().encode(errors="replace"))
            return 1
        self._outcome.write_bytes(pickle.dumps(outcome))
        return 0

    def finish(self, counters: Counters) -> Any:
        code = self._lifeline.exit_code()
        self._lifeline.cut()
        os.set_blocking(self.stderr, False)
        with open(self.stderr, "rb", closefd=False) as stderr:
            self.log.feed(stderr.read() or b"")
        self.log.feed(b"")
        outcome = f"its process {describe_exit(code)}"
        if code == 0:
            outcome = pickle.loads(self._outcome.read_bytes())
        if isinstance(outcome, str):
            tail = ["The end of its stderr:", *(f"  {line}" for line in self.log.tail)]
            raise TaskError(
                "\n".join([f"{self.task} failed: {outcome}", *tail * bool(self.log.tail)])
            )
        result, own, discards_reports = outcome
        counters.update(own)
        counters.update(None if discards_reports else self.log.counters)
        supervisor.remove(str(self.task.home))
        return result

    def close(self) -> None:
        self._lifeline.close()
        os.close(self.stderr)


def _stop(attempts: list[_Attempt]) -> None:
    for attempt in attempts:
        attempt.close()


def run_tasks(
    phase: str,
    tasks: Sequence[Task],
    work: Callable[[Task], Result],
    cache: Path,
    cores: int,
    counters: Counters,
    console: Console,
) -> list[Result]:
    """Results come in the order of the tasks. The first failure stops them all."""
    waiting, results = deque(tasks), {}
    running: list[_Attempt] = []
    with ExitStack() as stack:
        stack.callback(_stop, running)
        selector = stack.enter_context(selectors.PollSelector())
        while waiting or running:
            while waiting and len(running) < cores:
                task = waiting.popleft()
                task.threads = max(1, cores // len(tasks))
                with reporting("start a task"):
                    running.append(attempt := _Attempt(task, work, cache))
                selector.register(attempt.stderr, selectors.EVENT_READ, attempt)
                selector.register(attempt.report, selectors.EVENT_READ, attempt)
            for key, _ in selector.select(timeout=0.2):
                attempt = key.data
                if attempt not in running:
                    continue
                if key.fd == attempt.stderr and (data := os.read(key.fd, 1 << 16)):
                    status = attempt.log.status
                    console.stderr(attempt.task, attempt.log.feed(data))
                    if attempt.log.status != status:
                        console.status(attempt.task, attempt.log.status)
                    continue
                results[attempt.task.number] = attempt.finish(counters)
                selector.unregister(attempt.stderr)
                selector.unregister(attempt.report)
                running.remove(attempt)
                attempt.close()
            done = len(results) + sum(min(attempt.progress[0], 0.99) for attempt in running)
            console.progress(phase, done / len(tasks))
    return [results[task.number] for task in tasks]
