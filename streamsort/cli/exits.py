"""How the commands end: one line for an error, and the conventional death for a signal."""

from __future__ import annotations

import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress

from streamsort.base.errors import StreamsortError, worded
from streamsort.system import standard_streams
from streamsort.system.descriptors import write_all
from streamsort.system.lifeline import cut_all, die_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn


def say(text: str | bytes) -> None:
    """Write to stderr, if there is one."""
    with suppress(OSError):
        write_all(2, os.fsencode(text))


def clean_up_before_dying() -> None:
    """Supervisors clean up after any death. This also has them finish before we are seen to end."""
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) is not signal.SIG_IGN:
            signal.signal(number, die_of)


def run_command(
    name: str,
    main: Callable[[], int],
    status: Callable[[BaseException], int],
    word: Callable[[str], str] = worded,
) -> NoReturn:
    """`status` gives the exit status for an error, and `word` spells the options in its message."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    standard_streams.occupy_if_closed()
    try:
        code = main()
    except BrokenPipeError:
        die_of(signal.SIGPIPE)
    except (StreamsortError, MemoryError, OSError) as error:
        cause = "out of memory; try a smaller buffer" if isinstance(error, MemoryError) else error
        say(f"{name}: {word(error.unworded) if isinstance(error, StreamsortError) else cause}\n")
        code = status(error)
    except BaseException as error:
        sys.excepthook(type(error), error, error.__traceback__)
        code = status(error)  # Python's own 1 would mean disorder, and a plug-in's 0 success
    cut_all()
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            stream.flush()
    os._exit(code)  # without waiting for threads, or to free what the system is about to
