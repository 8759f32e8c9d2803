"""Every failure that streamsort reports, under one base class, and how messages show users' text.

A message is one line, which names the cause and the place.
"""


class StreamsortError(Exception):
    """A failure whose message is one line, fit to show to a user."""


class UsageError(StreamsortError, ValueError):
    """An option or argument that cannot be honoured."""


class RecordError(StreamsortError, ValueError):
    """A record that cannot be read, or a result that cannot be written as one."""


class OverlongRecord(RecordError):
    """Found by a reader that cannot name the record's place."""

    problem = "the record is past the limit of 1 GiB"


class StorageError(StreamsortError):
    """A file, a spill or memory that could not be had, read or written."""


class PluginError(StreamsortError):
    """A user's sorter, combiner or command failed or broke its contract."""


class TaskError(StreamsortError):
    """A task of a job failed. Lines after the first are the end of its stderr."""


class reporting:
    """Turn an OSError into `cannot ACTION: reason`. A closed pipe is not a failure."""

    def __init__(self, action: str) -> None:
        self._action = action

    def __enter__(self) -> None:
        pass

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
            raise StorageError(f"cannot {self._action}: {error.strerror or error}") from error


def quoted(text: str | bytes, limit: int = 200) -> str:
    """Show users' text on one line, whatever it holds."""
    if isinstance(text, bytes):
        text = text[: limit + 1].decode(errors="backslashreplace")
    shown = text[:limit]
    if not shown.isprintable():
        shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in shown)
    return f"'{shown}...'" if len(text) > limit else f"'{shown}'"


def shown(value: object, limit: int = 200) -> str:
    """Show a user's key or value as Python would write it, on one line."""
    if isinstance(value, str):
        return quoted(value, limit)
    return quoted(repr(value), limit)[1:-1]
