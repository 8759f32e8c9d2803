"""A task's standard streams.

They have the encodings and error handlers that this interpreter chose, and keep `print` and records
in the order that it would. Unlike its own, standard output is buffered even under PYTHONUNBUFFERED,
since a system call for each record costs more than most mappers do.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from io import BufferedReader, BufferedWriter, FileIO, TextIOWrapper
from typing import Any, NoReturn

BUFFER_SIZE = 64 << 10
# The audit events that come before another process can write to our standard output.
_PROCESS_EVENTS = frozenset(
    {"os.exec", "os.fork", "os.posix_spawn", "os.system", "subprocess.Popen"}
)


class WatchedOutput(BufferedWriter):
    """Standard output for a loop that holds records back, and so must hear of any other writer."""

    def __init__(self, raw: FileIO, buffer_size: int) -> None:
        super().__init__(raw, buffer_size)
        self.is_used = False
        self.before_first_use: Callable[[], None] | None = None

    def write(self, data: Any) -> int:
        self._note_use()
        return super().write(data)

    def flush(self) -> None:
        self._note_use()
        super().flush()

    write_unnoticed = BufferedWriter.write

    def _note_use(self) -> None:
        if not self.is_used:
            self.is_used = True
            if self.before_first_use:
                self.before_first_use()


def open_streams(output_class: type[BufferedWriter]) -> None:
    """Replace `sys.stdin`, `sys.stdout` and `sys.stderr` with new ones on descriptors 0 to 2."""
    assert isinstance(sys.stdout, TextIOWrapper)
    is_unbuffered = sys.stdout.write_through
    output = output_class(_open(1, "wb", "<stdout>"), BUFFER_SIZE)
    errors = _open(2, "wb", "<stderr>")
    _replace("stdin", BufferedReader(_open(0, "rb", "<stdin>"), BUFFER_SIZE))
    _replace("stdout", output)
    _replace("stderr", errors if is_unbuffered else BufferedWriter(errors))
    _flush_before_sudden_exit(output)
    if is_unbuffered:
        _flush_before_other_processes(output)


def is_standard_input(reader: BufferedReader) -> bool:
    return isinstance(reader.raw, FileIO) and reader.fileno() == 0


def _replace(name: str, binary: Any) -> None:
    """Give one of the three streams a new binary layer, under the same settings for text."""
    old = getattr(sys, name)
    new = TextIOWrapper(
        binary, old.encoding, old.errors, "\n", old.line_buffering, old.write_through
    )
    new.mode = old.mode  # type: ignore[misc]
    setattr(sys, name, new)
    setattr(sys, f"__{name}__", new)


def _open(descriptor: int, mode: str, name: str) -> FileIO:
    file = FileIO(descriptor, mode, closefd=False)
    file.name = name
    return file


def _flush_before_sudden_exit(output: BufferedWriter) -> None:
    """os._exit must not lose records that an ordinary task would have written by then."""
    exit_at_once, task = os._exit, os.getpid()

    def flush_and_exit(status: int) -> NoReturn:
        if os.getpid() == task:
            _flush(output)
        exit_at_once(status)

    os._exit = flush_and_exit


def _flush_before_other_processes(output: BufferedWriter) -> None:
    def on_audit_event(event: str, _arguments: object) -> None:
        if event in _PROCESS_EVENTS:
            _flush(output)

    sys.addaudithook(on_audit_event)


def _flush(output: BufferedWriter) -> None:
    with suppress(ValueError):  # the job has closed it
        output.flush()
