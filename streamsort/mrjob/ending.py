"""The last step of a task's exit, and of the launcher's.

A task ends through the interpreter's own shutdown, which waits for its threads, runs its exit
handlers and then frees every object. In a forked task the freeing copies each page that was shared
with the server, and takes three times as long as a small task does. So it is left out where nothing
could tell: after a success that leaves no thread, no object with a finalizer, and no native code
but Python's own.
"""

from __future__ import annotations

import atexit
import gc
import logging
import sys
from importlib.machinery import EXTENSION_SUFFIXES
from io import FileIO
from itertools import takewhile

from streamsort.system.linux import load_c_library

# Any but logging's would run after ours, and so rules out haste. This must be read before the core
# is loaded, which adds a handler that only frees memory.
_HAS_OTHER_HANDLERS = atexit._ncallbacks() > 1


class _Witness:
    """Hidden from the collector only if the job has hidden its own objects too."""


class Ending:
    """Make one when the streams are ready, just before the job starts."""

    def __init__(self) -> None:
        self.has_succeeded = False
        self._latest_module = next(reversed(sys.modules))
        self._streams = sys.stdout, sys.stderr
        gc.freeze()  # from here on, the collector lists only what the job has made
        self._witness = _Witness()
        # Handlers run latest first, and ours must follow logging's.
        atexit.unregister(logging.shutdown)
        atexit.register(self._finish)
        atexit.register(logging.shutdown)

    def _finish(self) -> None:
        if (
            self.has_succeeded
            and not _HAS_OTHER_HANDLERS
            and self._nothing_can_tell()
            and self._flush()
        ):
            load_c_library().exit(0)  # which also flushes C's own streams
        gc.unfreeze()  # or an object of mrjob's could keep a file of the job's from being closed

    def _nothing_can_tell(self) -> bool:
        if (sys.stdout, sys.stderr) != self._streams or len(sys._current_frames()) > 1:
            return False
        since = takewhile(lambda name: name != self._latest_module, reversed(sys.modules))
        if any(map(_is_foreign_native_code, list(since))):
            return False
        objects = gc.get_objects()
        kinds = set(map(type, objects))
        finalized = {kind for kind in kinds if hasattr(kind, "__del__")}
        files = (each for each in objects if type(each) is FileIO)
        if FileIO in finalized and all(file.closed for file in files):
            finalized.remove(FileIO)
        return _Witness in kinds and not finalized

    def _flush(self) -> bool:
        """False if it fails, which the interpreter then reports in its own way."""
        try:
            for stream in filter(None, self._streams):
                stream.flush()
        except (OSError, ValueError):
            return False
        return True


def _is_foreign_native_code(module_name: str) -> bool:
    path = str(getattr(sys.modules.get(module_name), "__file__", ""))
    return path.endswith(tuple(EXTENSION_SUFFIXES)) and module_name not in sys.stdlib_module_names
