"""The `streamsort` command: options become a plan, and the inputs go through one shuffle."""

from __future__ import annotations

import os
import sys
from collections.abc import Sequence
from contextlib import closing

from streamsort import __version__
from streamsort.base.errors import UsageError, quoted
from streamsort.base.sizes import parse_size
from streamsort.cli import exits, progress
from streamsort.cli.arguments import Arguments, BadChoice
from streamsort.cli.inputs import Inputs, input_paths
from streamsort.cli.outputs import Output
from streamsort.cli.plan import plan_from
from streamsort.hadoop.ordering import Ordering
from streamsort.hadoop.tuning import Tuning
from streamsort.pipeline.budget import Budget
from streamsort.pipeline.plan import Plan
from streamsort.pipeline.presorted import Disorder, require_sorted
from streamsort.pipeline.resources import Resources
from streamsort.pipeline.shuffle import shuffle
from streamsort.pipeline.spills import CODECS, SpillStore
from streamsort.pipeline.stats import Stats
from streamsort.records.sorters import find_sorter
from streamsort.system import limits, standard_streams
from streamsort.system.writing import writer

_CHECKS = ("check", "check-quietly")
_WRITING = ("output", "output-dir", "combine", "combiner", "reducer", "top", "bottom", "limit")
_STARTS_PROCESSES = ("mapper", "combiner", "reducer", "output-dir")
_MOST_BATCH_SIZE = 2**32 - 1  # GNU sort refuses more


def main() -> None:
    exits.run_command("streamsort", lambda: run(sys.argv[1:]), _status_for)


def _status_for(error: BaseException) -> int:
    return 1 if isinstance(error, BadChoice) else 2


def run(words: Sequence[str]) -> int:
    arguments = Arguments(words)
    if text := _information(arguments):
        writer(1, "standard output")(text.encode())
        return 0
    _refuse_conflicts(arguments)
    paths = input_paths(arguments)
    plan, parts, tuning = _read_options(arguments, paths)
    resources = _resources(arguments, tuning)
    inputs = Inputs(arguments, paths, plan.format, resources.stats)
    if progress.is_in_task():
        from streamsort.hadoop.stage import refuse_wrong_results

        refuse_wrong_results(plan, words)
    if arguments.among(_STARTS_PROCESSES):
        exits.clean_up_before_dying()

    with progress.reports(arguments, inputs, resources.stats), closing(resources.store):
        if arguments.among(_CHECKS):
            return _check(arguments, plan, inputs, resources.budget)
        sources = inputs.sources(resources.budget.chunk_size)
        output = Output(arguments, plan, parts, inputs, resources.stats)
        with inputs.blamed_first():
            output.write(lambda: shuffle(sources, plan, resources))
    return 0


def _read_options(arguments: Arguments, paths: Sequence[str]) -> tuple[Plan, int, Tuning]:
    """The plan, the number of part files, and what Hadoop's properties say about resources."""
    if "define" not in arguments:
        return *plan_from(arguments, paths, Ordering()), Tuning()
    from streamsort.hadoop.defines import Defines

    defines = Defines(arguments.all("define"))
    plan, parts = plan_from(arguments, paths, defines.ordering)
    defines.refuse_the_rest(plan.format)
    return plan, parts, defines.tuning


def _information(arguments: Arguments) -> str:
    if arguments.among(("completion", "help")):
        from streamsort.cli.help import completion_script, help_text

        return completion_script(arguments) if "completion" in arguments else help_text()
    return f"streamsort {__version__}\n" if "version" in arguments else ""


def _refuse_conflicts(arguments: Arguments) -> None:
    if "debug" in arguments:
        raise UsageError("--debug is not supported; GNU sort --debug shows the same keys")
    arguments.refuse_together(_CHECKS, _CHECKS + _WRITING)
    arguments.refuse_together(["output"], ["output-dir"])
    arguments.refuse_together(["merge"], ["mapper", "as-combiner"])


def _resources(arguments: Arguments, tuning: Tuning) -> Resources:
    """An option wins over the property that means the same."""
    sizes = [parse_size(text, limits.usable_memory()) for text in arguments.all("buffer-size")]
    budget = Budget(
        max(sizes, default=tuning.memory),
        arguments.number("parallel", 1) or limits.usable_cpus(),
        arguments.number("batch-size", 2, _MOST_BATCH_SIZE) or tuning.width,
    )
    if "merge" in arguments:
        budget.width = min(budget.width, limits.spare_descriptors())
    algorithm = arguments.last("algorithm", tuning.algorithm)
    if ":" in algorithm:
        standard_streams.hide()
    codec = arguments.last("compress", arguments.only("compress-program") or tuning.codec)
    stats = Stats()
    folders = arguments.all("temporary-directory")
    store = SpillStore(stats, folders, codec if codec in CODECS else "zstd")
    return Resources(budget, find_sorter(algorithm), store, stats)


def _check(arguments: Arguments, plan: Plan, inputs: Inputs, budget: Budget) -> int:
    if len(inputs.paths) > 1:
        raise UsageError(f"-c checks one file, so {quoted(inputs.paths[1])} is one too many")
    [source] = inputs.sources(budget.chunk_size)
    try:
        with inputs.blamed_first():
            for _ in require_sorted(source.chunks, plan.encoder(), budget.chunk_size, plan.unique):
                pass
    except Disorder as disorder:
        if "check" in arguments:
            record = b": " + disorder.record if plan.format.is_text else b"\n"
            exits.say(os.fsencode(f"streamsort: {disorder.place}: disorder") + record)
        return 1
    return 0
