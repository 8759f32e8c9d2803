"""A command as a stage of a pipeline. Its input is fed by a thread, so no pipe can deadlock."""

from __future__ import annotations

import os
import signal
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from subprocess import PIPE
from typing import IO

from streamsort._core import Bytes
from streamsort.errors import PluginError, quoted
from streamsort.files import descriptors
from streamsort.formats import Data
from streamsort.pipeline import threads
from streamsort.processes.lifeline import Lifeline

_READ_SIZE = 256 << 10


def describe_exit(code: int | None) -> str:
    if code is None:
        return "lost its supervisor"
    if code < 0:
        return f"was killed by signal {-code} ({signal.strsignal(-code)})"
    return f"exited with status {code}"


def read_exit(report: IO[bytes]) -> int | None:
    """Wait for the exit code that a supervisor reports."""
    return int(text) if (text := report.read()) else None


class Child:
    def __init__(
        self,
        name: str,
        command: Sequence[str],
        feed: Iterable[Data],
        environment: Mapping[str, str] = os.environ,
        folder: str | None = None,
        read_stderr: Callable[[IO[bytes]], None] | None = None,
        may_fail: bool = False,
    ) -> None:
        self._name, self._may_fail = name, may_fail
        self.stopped_reading = False
        self._feed_error: BaseException | None = None
        self._lifeline = Lifeline()
        near, far = os.pipe()
        self._report = open(near, "rb")  # noqa: SIM115
        self._process = self._lifeline.spawn(
            "run",
            str(far),
            *command,
            keep=(far,),
            bufsize=0,
            stdin=PIPE,
            stdout=PIPE,
            stderr=PIPE if read_stderr else None,
            cwd=folder,
            env={**environment, "STREAMSORT_LC_CTYPE": environment.get("LC_CTYPE", "")},
        )
        os.close(far)
        descriptors.widen_pipe(self._process.stdout.fileno())
        self._feeder = threads.start(lambda: self._feed(feed))
        self._stderr = read_stderr and threads.start(lambda: read_stderr(self._process.stderr))

    def _feed(self, feed: Iterable[Data]) -> None:
        with self._process.stdin as stdin:
            descriptors.widen_pipe(stdin.fileno())
            try:
                for data in feed:
                    descriptors.write_all(stdin.fileno(), data)
            except BrokenPipeError:
                self.stopped_reading = True
            except BaseException as error:
                # It must not take the end of its input for the end of the data.
                self._feed_error = error
                self._lifeline.close()

    def read_into(self, buffer: memoryview) -> int:
        """At the end of the output, waits for the command, and raises if anything failed."""
        if count := descriptors.read_into(self._process.stdout.fileno(), buffer):
            return count
        code = read_exit(self._report)
        self._lifeline.close()
        if self._stderr:
            self._stderr.join()
        if self._feed_error:
            raise self._feed_error
        if code != 0 and not self._may_fail:
            raise PluginError(f"{self._name} {describe_exit(code)}")
        return 0

    def wait_for_feed(self) -> None:
        """For a caller that goes on to use what the feed draws on."""
        self._feeder.join()
        if self._feed_error:
            raise self._feed_error

    def output(self) -> Iterator[memoryview]:
        while count := self.read_into(buffer := memoryview(Bytes(_READ_SIZE))):
            yield buffer[:count]

    def close(self) -> None:
        self._lifeline.close()
        self._report.close()
        self._process.stdout.close()


def shell(role: str, command: str, feed: Iterable[Data]) -> Child:
    return Child(f"the {role} {quoted(command)}", ["bash", "-o", "pipefail", "-c", command], feed)
