"""streamsort for mrjob: a runner, and a protocol. docs/jobs.md is the manual.

Two kinds of process run this code:

- In the launcher, `job` offers the runner to mrjob, `runner` and `options` read what mrjob has
  gathered, and `steps` and `programs` give it to the engine.
- In a task, `worker` runs the user's script. `script`, `streams` and `ending` make that like a
  fresh start. `loops`, `batches`, `quick_json` and `quick_options` are the shortcuts, and `stock`
  says when one of them changes nothing.

Both use mrjob's private names, which is why its version is pinned.
"""

from typing import TYPE_CHECKING

from streamsort.mrjob.job import Job

__all__ = ["Job", "MsgpackProtocol"]

if TYPE_CHECKING:
    from streamsort.mrjob.protocol import MsgpackProtocol
else:

    def __getattr__(name):
        """Load the protocol on first use, so that a task without it does not load msgpack."""
        if name != "MsgpackProtocol":
            raise AttributeError(f"module 'streamsort.mrjob' has no attribute {name!r}")
        from streamsort.mrjob.protocol import MsgpackProtocol

        return MsgpackProtocol
