"""Starting one Python program many times, while paying for its imports once.

The server is a fresh interpreter that runs the program's imports and then calls `serve`. For each
request it forks a supervisor, which forks a worker, and only in that worker does `serve` return.
The worker goes on with the program, and ends as any Python does.

A request is one byte on a private socket, sent with six descriptors: a connection for the rest of
the exchange, the far ends of a lifeline, and the worker's three streams. The supervisor reads the
arguments, variables and folder from the connection, answers with one byte, and holds it open until
it exits.

The server never has to serve. Whenever it cannot stand in for a fresh start, or has gone, `run`
says so and the caller starts the program in the usual way.
"""

from __future__ import annotations

import gc
import marshal
import os
import signal
import socket
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress

from streamsort.system import linux, supervisor
from streamsort.system.lifeline import Lifeline, shared_with_forks

SERVE = "--serve"  # the argument on which the program must call `serve`

_REQUEST, _STARTED = b"?", b"+"
_DESCRIPTORS_IN_A_REQUEST = 6
# The starts of the names of variables that are read before a program's first line.
_READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_", "DYLD_", "MALLOC_", "OPENSSL_", "HOME", "TZ")
# These hold paths, and a relative one leads somewhere else from each worker's folder.
_SEARCH_PATHS = (
    "PYTHONPATH",
    "PYTHONHOME",
    "PYTHONUSERBASE",
    "PYTHONPYCACHEPREFIX",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
)


class ForkServer:
    """A server for `program`. This process may use it, and so may those it forks by a Lifeline."""

    def __init__(self, program: Sequence[str], environment: Mapping[str, str]) -> None:
        self._program, self._environment = list(program), dict(environment)
        self._lifeline = Lifeline()
        self._socket, its_socket = socket.socketpair()
        self._socket.setblocking(True)  # whatever default a user's script has set
        its_socket.setblocking(True)
        with its_socket, open(os.devnull, "wb") as nowhere:
            streams = (its_socket.fileno(), nowhere.fileno(), nowhere.fileno())
            self._lifeline.run([*program, SERVE], streams, environment, "/")
        shared_with_forks.add(self._socket.fileno())

    def run(
        self,
        lifeline: Lifeline,
        command: Sequence[str],
        streams: Sequence[int],
        environment: Mapping[str, str],
        folder: str,
    ) -> bool:
        """Do what `lifeline.run` would, or else do nothing and return False."""
        program, arguments = command[: len(self._program)], command[len(self._program) :]
        if list(program) != self._program or not self._can_stand_in(environment):
            return False
        variables = dict(environment.items() - self._environment.items())
        connection, its_connection = socket.socketpair()
        connection.setblocking(True)
        try:
            with its_connection:
                its_connection.setblocking(True)
                descriptors = [its_connection.fileno(), *lifeline.far_ends, *streams]
                socket.send_fds(self._socket, [_REQUEST], descriptors)
            connection.sendall(marshal.dumps((list(arguments), variables, folder)))
            has_started = connection.recv(1) == _STARTED
        except OSError:
            has_started = False
        if not has_started:
            connection.close()
            return False

        def wait() -> None:
            with connection:
                connection.recv(1)

        lifeline.attach(wait)
        return True

    def close(self) -> None:
        shared_with_forks.discard(self._socket.fileno())
        self._socket.close()
        self._lifeline.close()

    def _can_stand_in(self, environment: Mapping[str, str]) -> bool:
        """Whether an interpreter that started in `environment` would be like the server."""
        if not self._environment.keys() <= environment.keys():
            return False
        changed = environment.items() - self._environment.items()
        if any(name.startswith(_READ_AT_START) for name, _ in changed):
            return False
        paths = filter(None, map(environment.get, _SEARCH_PATHS))
        return all(os.path.isabs(entry) for path in paths for entry in path.split(os.pathsep))


def serve() -> None:
    """Return in each worker, with its arguments in `sys.argv`. The server itself never returns.

    The worker's streams are descriptors 0, 1 and 2, but `sys.stdin` and the rest are still the
    server's objects, and the program must replace them.
    """
    linux.load_c_library()  # once here, and not in every supervisor
    requests = socket.socket(fileno=os.dup(0))
    gc.freeze()  # a collection in a worker would otherwise copy every page that the server has
    while True:
        request, descriptors, _, _ = socket.recv_fds(requests, 1, _DESCRIPTORS_IN_A_REQUEST)
        if not request:
            os._exit(0)
        if _is_new_child():
            requests.close()
            _become_worker(*descriptors)
            return
        for descriptor in descriptors:
            os.close(descriptor)
        _reap_supervisors()


def _is_new_child() -> bool:
    """Try to fork. A request that gets no child is dropped, and its sender does without."""
    try:
        return os.fork() == 0
    except OSError:
        return False


def _become_worker(connection: int, lifeline: int, report: int, *streams: int) -> None:
    os.setsid()
    with open(connection, "rb", closefd=False) as request:
        arguments, variables, folder = marshal.load(request)
    os.write(connection, _STARTED)
    supervisor.fork_worker(lifeline, report, connection)
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)
    # The server may have inherited an order to ignore these, which no task does.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
    os.chdir(folder)
    os.environ.update(variables)
    sys.argv[1:] = arguments


def _reap_supervisors() -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, os.WNOHANG)[0] != 0:
            pass
