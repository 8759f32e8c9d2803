"""Loading users' code, and saying what went wrong in it."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from streamsort.base.errors import PluginError, StreamsortError, UsageError, quoted
from streamsort.base.hints import Any, TypeAlias, TypeVar

CombineFunction: TypeAlias = Callable[[Any, Iterator[Any]], Iterable[tuple[Any, Any]]]
Function = TypeVar("Function", bound=CombineFunction)


def repeatable(function: Function) -> Function:
    """Mark a combiner that may be given some of a key's values, its own results among them.

    It then also runs before each spill and in merges.
    """
    function.streamsort_repeatable = True  # type: ignore[attr-defined]
    return function


def is_repeatable(function: CombineFunction) -> bool:
    return getattr(function, "streamsort_repeatable", False)


def load(reference: str) -> Any:
    """The object that `module:name` refers to. The current folder is searched last."""
    from pkgutil import resolve_name

    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        return resolve_name(reference)
    except Exception as error:
        raise UsageError(f"cannot load {quoted(reference)}: {describe(error)}") from error


def describe(error: BaseException) -> str:
    """An exception and the line that raised it, on one line."""
    from traceback import extract_tb

    ours = os.path.dirname(os.path.dirname(__file__)), os.path.dirname(os.__file__), "<frozen"
    theirs = [f for f in extract_tb(error.__traceback__) if not f.filename.startswith(ours)]
    place = f" ({theirs[-1].filename}:{theirs[-1].lineno})" if theirs else ""
    return " ".join(f"{type(error).__name__}: {error}{place}".split())


@contextmanager
def blaming(culprit: Callable[[], str]) -> Iterator[None]:
    """Turn what users' code raises into a PluginError."""
    try:
        yield
    except StreamsortError:
        raise
    except (Exception, SystemExit) as error:
        raise PluginError(f"{culprit()} failed: {describe(error)}") from error
