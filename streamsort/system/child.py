"""A process as a stage of a pipeline. Its input is fed by a thread, so no pipe can deadlock."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Sequence

from streamsort._core import Bytes
from streamsort.base.errors import PluginError, quoted
from streamsort.records.formats import Data
from streamsort.system import descriptors, linux, threads
from streamsort.system.lifeline import Lifeline, describe_exit

_READ_SIZE = 256 << 10


class Child:
    """`start` gets a lifeline and the three streams that the process is to have."""

    def __init__(
        self,
        name: str,
        start: Callable[[Lifeline, Sequence[int]], None],
        feed: Iterable[Data],
        read_stderr: Callable[[int], None] | None = None,
        may_fail: bool = False,
    ) -> None:
        self._name, self._may_fail = name, may_fail
        self.stopped_reading = False
        self._feed_error: BaseException | None = None
        self._lifeline = Lifeline()
        (its_stdin, stdin), (self._stdout, its_stdout) = os.pipe(), os.pipe()
        stderr, its_stderr = os.pipe() if read_stderr else (-1, os.dup(2))
        linux.widen_pipe(self._stdout)
        start(self._lifeline, streams := (its_stdin, its_stdout, its_stderr))
        for descriptor in streams:
            os.close(descriptor)
        self._feeder = threads.start(lambda: self._feed(feed, stdin))
        self._stderr_reader = read_stderr and threads.start(lambda: read_stderr(stderr))

    def _feed(self, feed: Iterable[Data], stdin: int) -> None:
        try:
            for data in feed:
                descriptors.write_all(stdin, data)
        except BrokenPipeError:
            self.stopped_reading = True
        except BaseException as error:
            # It must not take the end of its input for the end of the data.
            self._feed_error = error
            self._lifeline.cut()
        os.close(stdin)

    def read_into(self, buffer: memoryview) -> int:
        """At the end of the output, waits for the process, and raises if anything failed."""
        if count := descriptors.read_into(self._stdout, buffer):
            return count
        code = self._lifeline.exit_code()
        self._lifeline.cut()
        if self._stderr_reader:
            self._stderr_reader.join()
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
        os.close(self._stdout)


def shell(role: str, command: str, feed: Iterable[Data]) -> Child:
    def start(lifeline: Lifeline, streams: Sequence[int]) -> None:
        # Not for a job's tasks, where a wide pipe would hide input that was left unread.
        linux.widen_pipe(streams[0])
        lifeline.run(["bash", "-o", "pipefail", "-c", command], streams, os.environ, None)

    return Child(f"the {role} {quoted(command)}", start, feed)
