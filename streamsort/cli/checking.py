"""The filter's -c: whether a file is in order already."""

from __future__ import annotations

import os
from collections.abc import Sequence

from streamsort.base.errors import UsageError, quoted
from streamsort.cli import exits
from streamsort.cli.arguments import Arguments
from streamsort.pipeline.budget import Budget
from streamsort.pipeline.plan import Plan
from streamsort.pipeline.presorted import Disorder, Source, require_sorted

CHECKS = ("check", "check-quietly")


def require_one_file(paths: Sequence[str]) -> None:
    if len(paths) > 1:
        raise UsageError(f"-c checks one file, so {quoted(paths[1])} is one too many")


def check(source: Source, plan: Plan, budget: Budget) -> None:
    """Raises Disorder at the first record that is out of order."""
    encoder, size = plan.order_checker(), budget.encoded_size
    fields = len(plan.order.fields)
    threads = budget.checking_threads(fields) if fields else 0  # else reading is all the work
    for _ in require_sorted(source.chunks, encoder, size, plan.unique, threads):
        pass


def report(disorder: Disorder, plan: Plan, arguments: Arguments, is_as_written: bool) -> int:
    """Returns the exit status. Like GNU sort, it shows a line as written, but not a table's row."""
    if "check" in arguments:
        record = b": " + disorder.record if plan.format.is_text else b"\n"
        if not is_as_written:
            record = os.fsencode(f": {_printable(plan.format.without_line_end(disorder.record))}\n")
        exits.say(os.fsencode(f"streamsort: {disorder.place}: disorder") + record)
    return 1


def _printable(row: bytes) -> str:
    return "\t".join(quoted(field, len(field))[1:-1] for field in row.rstrip(b"\r").split(b"\t"))
