"""Every failure that streamsort reports, under one base class, and how messages show users' text.

A message is one line, which names the cause and the place.
"""

from collections.abc import Callable

# Private characters, which `quoted` never lets through, mark the options in a message.
_OPTION_START, _BEFORE_VALUE, _OPTION_END = "\ue000", "\ue001", "\ue002"


def option(name: str, value: str | bytes | int | None = None) -> str:
    """Names an option in a message, for `worded` to spell as the user would. True sets a flag."""
    shown = quoted(value) if isinstance(value, str | bytes) else "" if value is None else value
    return f"{_OPTION_START}{name}{_BEFORE_VALUE}{shown}{_OPTION_END}"


def as_keyword(name: str, value: str) -> str:
    return name.replace("-", "_") + (f"={value}" if value else "")


def worded(message: str, spell: Callable[[str, str], str] = as_keyword) -> str:
    """`spell` is given an option's name, and any value as Python would write it."""
    start, *parts = message.split(_OPTION_START)
    for part in parts:
        name_and_value, _, rest = part.partition(_OPTION_END)
        name, _, value = name_and_value.partition(_BEFORE_VALUE)
        start += spell(name, value) + rest
    return start


class StreamsortError(Exception):
    """A failure whose message is one line, fit to show to a user. Its options are keywords."""

    def __init__(self, message: str = "") -> None:
        super().__init__(worded(message))
        self.unworded = message


class UsageError(StreamsortError, ValueError):
    """An option or argument that cannot be honoured."""


class RecordError(StreamsortError, ValueError):
    """A record that cannot be read, or a result that cannot be written as one."""


class UnplacedError(RecordError):
    """Found by a reader of bytes. One that counts lines raises it again, with its place."""

    def __init__(self, path: str, problem: str) -> None:
        super().__init__(f"{quoted(path)}: {problem}")
        self.problem = problem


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
