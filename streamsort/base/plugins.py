"""Loading users' code, and saying what went wrong in it.

Whatever that code raises, even SystemExit, becomes an error that names it.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from streamsort.base.errors import PluginError, StreamsortError, UsageError, quoted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    CombineFunction = Callable[[Any, Iterator[Any]], Iterable[tuple[Any, Any]]]
    Function = TypeVar("Function", bound=CombineFunction)


def repeatable(function: Function) -> Function:
    """Mark a combiner that may be given some of a key's values, its own results among them.

    It then also runs before each spill.
    """
    function.streamsort_repeatable = True  # type: ignore[attr-defined]
    return function


def is_repeatable(function: CombineFunction) -> bool:
    return getattr(function, "streamsort_repeatable", False)


def load(reference: str) -> Any:
    """The object that `module:name` refers to. The current folder is searched last."""
    from pkgutil import resolve_name

    folder = os.getcwd()
    if folder not in sys.path:
        sys.path.append(folder)
    try:
        return resolve_name(reference)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise UsageError(f"cannot load {quoted(reference)}: {describe(error)}") from error
    finally:
        os.chdir(folder)  # the names of our files are relative to it


def describe(error: BaseException) -> str:
    """An exception and the line of users' code that raised it, on one line."""
    from traceback import extract_tb

    package = os.path.dirname(os.path.dirname(__file__))
    standard_library = os.path.dirname(os.__file__)
    not_theirs = (package + os.sep, standard_library + os.sep, "<frozen")
    frames = [f for f in extract_tb(error.__traceback__) if not f.filename.startswith(not_theirs)]
    place = f" ({frames[-1].filename}:{frames[-1].lineno})" if frames else ""
    return " ".join(f"{type(error).__name__}: {error}{place}".split())


@contextmanager
def blaming(culprit: Callable[[], str]) -> Iterator[None]:
    """Turn what users' code raises into a PluginError."""
    try:
        yield
    except (StreamsortError, KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:
        raise PluginError(f"{culprit()} failed: {describe(error)}") from error
