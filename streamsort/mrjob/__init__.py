"""streamsort for mrjob: a runner, and a protocol. docs/jobs.md is the manual."""

from streamsort.mrjob.private import Job
from streamsort.mrjob.protocol import MsgpackProtocol

__all__ = ["Job", "MsgpackProtocol"]
