"""The filter inside a Hadoop Streaming task: reporting to it, and refusing what would be wrong."""

from __future__ import annotations

import os
from collections.abc import Sequence

from streamsort._core import Operation
from streamsort.base.errors import UsageError
from streamsort.hadoop import names
from streamsort.hadoop.old_names import CURRENT_NAMES
from streamsort.hadoop.properties import variable_name
from streamsort.hadoop.words import split_command
from streamsort.pipeline.plan import Plan
from streamsort.pipeline.stats import Stats


def _property(name: str) -> str:
    spellings = [name, *(old for old, current in CURRENT_NAMES.items() if current == name)]
    return next(filter(None, (os.environ.get(variable_name(each)) for each in spellings)), "")


def _reporter(line: str) -> str:
    return f"{_property('stream.stderr.reporter.prefix') or 'reporter:'}{line}\n"


def status_line(stats: Stats) -> str:
    read, written = stats.counts["records in"], stats.counts["records out"]
    return _reporter(f"status:streamsort {stats.phase}: {read} records in, {written} out")


def counter_lines(stats: Stats) -> str:
    counts = stats.counts.items()
    return "".join(_reporter(f"counter:streamsort,{name.capitalize()},{n}") for name, n in counts)


def _is_command_of(role: str, arguments: Sequence[str]) -> bool:
    from urllib.parse import unquote_plus

    words = split_command(unquote_plus(_property(f"stream.{role}.streamprocessor")))
    return words[-len(arguments) :] == list(arguments)


def refuse_wrong_results(plan: Plan, keeps_order: bool, arguments: Sequence[str]) -> None:
    reducers = _property(names.REDUCERS)
    if plan.combiner is None or keeps_order or reducers == "0":
        return
    on_map_side = _property("mapreduce.task.ismap") == "true"
    if on_map_side and plan.combiner is Operation.MEAN and not plan.partial:
        raise UsageError(
            "a final mean on the map side would become a mean of means; add --partial in a "
            "mapper or --as-combiner in a combiner, and use --combine mean as the reducer"
        )
    if on_map_side and plan.ranking:
        raise UsageError(
            "the map side has only part of each total, so ranking there drops winners; "
            "move --top, --bottom or --limit to the reducer"
        )
    is_combiner = on_map_side and _is_command_of("combine", arguments)
    if is_combiner and plan.combiner is Operation.COUNT:
        raise UsageError(
            "a combiner may run twice, and would count its own counts; "
            "emit 1 and use --combine sum --as-combiner"
        )
    has_combiner = _property("stream.combine.streamprocessor")
    is_mapper = on_map_side and (
        _is_command_of("map", arguments) and not is_combiner
        if has_combiner
        else _property("stream.map.streamprocessor")
    )
    if _property(names.COMPARATOR) and not (is_mapper or plan.ranking or plan.order.fields):
        raise UsageError(
            "this job has its own comparator, and sorting again would undo its order; add "
            f"--as-combiner, or repeat the job's -D {names.COMPARATOR} and its options here"
        )
