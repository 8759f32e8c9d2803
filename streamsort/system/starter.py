"""Starting many short processes, under supervisors that serve one after another.

A supervisor is reached by a connection. A request on it is a size, sent with five descriptors: the
far ends of a lifeline, and the process's three streams. The words, variables and folder follow. The
supervisor answers with one byte at once, and with another when it has cleaned up.
"""

from __future__ import annotations

import marshal
import os
import socket
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from streamsort.system import supervisor

TYPE_CHECKING = False
if TYPE_CHECKING:
    from streamsort.system.lifeline import Lifeline

_STARTED, _FREE = b"+", b"."
_SIZE_BYTES = 4
_DESCRIPTORS_IN_A_REQUEST = 5


class Starter:
    """`recruit` has a new supervisor `serve` on a connection. Any thread may use a Starter."""

    def __init__(self, recruit: Callable[[int], object]) -> None:
        self._recruit = recruit
        self._free: list[socket.socket] = []

    def start(
        self,
        lifeline: Lifeline,
        words: Sequence[str],
        streams: Sequence[int],
        variables: Mapping[str, str],
        folder: str,
    ) -> bool:
        """False if nothing was started, because the supervisor has gone or none could be had."""
        request = marshal.dumps((list(words), dict(variables), folder))
        connection = self._connection()
        with suppress(OSError):
            size = len(request).to_bytes(_SIZE_BYTES)
            socket.send_fds(connection, [size], [*lifeline.far_ends, *streams])
            connection.sendall(request)
            if connection.recv(1) == _STARTED:
                lifeline.attach(lambda: self._wait_until_free(connection))
                return True
        connection.close()
        return False

    def _connection(self) -> socket.socket:
        with suppress(IndexError):
            return self._free.pop()
        connection, its_connection = connected_pair()
        with its_connection, suppress(OSError):  # the connection is then found to be closed
            self._recruit(its_connection.fileno())
        return connection

    def _wait_until_free(self, connection: socket.socket) -> None:
        with suppress(OSError):
            if connection.recv(1) == _FREE:
                self._free.append(connection)
                return
        connection.close()


def connected_pair() -> tuple[socket.socket, socket.socket]:
    pair = socket.socketpair()
    for end in pair:
        end.setblocking(True)  # whatever default a user's script has set
    return pair


def serve(descriptor: int) -> tuple[list[str], dict[str, str]]:
    """Return only in each process that is started, with its words and its variables.

    It is in its folder, and its streams are descriptors 0, 1 and 2.
    """
    connection = socket.socket(fileno=descriptor)
    connection.setblocking(True)
    with suppress(ConnectionError):
        while True:
            size, given, _, _ = socket.recv_fds(connection, _SIZE_BYTES, _DESCRIPTORS_IN_A_REQUEST)
            if not size:
                break
            lifeline, report, *streams = given
            request = connection.recv(int.from_bytes(size), socket.MSG_WAITALL)
            words, variables, folder = marshal.loads(request)
            connection.sendall(_STARTED)
            worker = supervisor.fork_worker(lifeline, report)
            for standard, stream in enumerate(streams):
                if worker == 0:
                    os.dup2(stream, standard)
                os.close(stream)
            if worker == 0:
                connection.close()
                os.chdir(folder)
                return words, variables
            supervisor.supervise(worker, lifeline, report)
            connection.sendall(_FREE)
    os._exit(0)


def main() -> None:
    """A supervisor of commands, whose connection is its standard input."""
    import warnings  # noqa: F401  (or os.execvpe would, in every process)

    supervisor.execute(*serve(os.dup(0)))
