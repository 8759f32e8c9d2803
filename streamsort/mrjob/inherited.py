"""Tasks for a job whose file does not run it, which of mrjob's runners only `inline` can serve.

Each task is a fork of the launcher as it was when the job began, so it has the job's class and all
that the driver had set up. As under `inline`, what it prints is no part of its output.
"""

from __future__ import annotations

import gc
import io
import os
import sys
import traceback
from contextlib import suppress

from streamsort.mrjob.server import WORKER
from streamsort.system import forkserver
from streamsort.system.forkserver import ForkServer


def server(job_class: type) -> ForkServer:
    files = _files_being_written()
    _flush(files)  # or each task would write what they hold once more
    return ForkServer(WORKER, os.environ, main=lambda: _serve(job_class, files))


def _serve(job_class: type, inherited_files: list[io.IOBase]) -> int:
    from streamsort.mrjob import stock
    from streamsort.mrjob.hooks import Hooks

    stock.trust_no_protocol()  # the job has had its chance to patch them
    hooks = Hooks()
    forkserver.serve()
    _, *arguments = sys.argv = sys.argv[1:]
    hooks.begin_task(arguments)
    with open(0, "rb") as stdin, open(os.dup(1), "wb") as stdout:
        os.dup2(2, 1)
        sys.stdout = sys.stderr = open(2, "w", buffering=1, errors="backslashreplace")  # noqa: SIM115
        try:
            job_class(arguments).sandbox(stdin, stdout, sys.stderr.buffer).execute()
        except BaseException as error:
            if not (isinstance(error, SystemExit) and error.code in (None, 0)):
                traceback.print_exc()
                return 1
        finally:
            _flush([*inherited_files, *_files_being_written()])
    return 0


def _files_being_written() -> list[io.IOBase]:
    kinds = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)
    return [each for each in gc.get_objects() if type(each) in kinds]


def _flush(files: list[io.IOBase]) -> None:
    for file in files:
        with suppress(OSError, ValueError):  # it is closed, or its owner will hear of it
            file.flush()
