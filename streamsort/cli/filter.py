"""The `streamsort` command."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing

from streamsort import __version__
from streamsort._core import Block
from streamsort.base.errors import UsageError, quoted
from streamsort.base.hints import NoReturn
from streamsort.base.sizes import parse_size
from streamsort.cli import exits, progress
from streamsort.cli.inputs import Inputs
from streamsort.cli.options import Arguments, BadChoice, help_text
from streamsort.cli.outputs import Delivery
from streamsort.cli.plan import plan_from
from streamsort.hadoop.ordering import Ordering
from streamsort.hadoop.tuning import Tuning
from streamsort.pipeline.budget import Budget
from streamsort.pipeline.disorder import Disorder, require_sorted
from streamsort.pipeline.shuffle import Plan, Shuffle
from streamsort.pipeline.spills import CODECS, SpillStore
from streamsort.pipeline.stats import Stats
from streamsort.records.sorters import find_sorter
from streamsort.system.limits import spare_descriptors, usable_cpus, usable_memory
from streamsort.system.writing import open_output, writer

_CHECKS = ("check", "check-quietly")
_WRITING = ("output", "output-dir", "combine", "combiner", "reducer", "top", "bottom", "limit")
_TASK_VARIABLES = ("mapreduce_task_attempt_id", "mapreduce_task_id", "mapred_task_id")


def main() -> NoReturn:
    exits.run_command(
        "streamsort", lambda: run(sys.argv[1:]), lambda e: 1 if isinstance(e, BadChoice) else 2
    )


def run(words: Sequence[str]) -> int:
    arguments = Arguments(words)
    if text := _information(arguments):
        writer(1, "standard output")(text.encode())
        return 0
    _refuse_conflicts(arguments)
    plan, parts, tuning = _read_options(arguments)
    budget, stats = _budget(arguments, tuning), Stats()
    sorter = find_sorter(arguments.last("algorithm", tuning.algorithm))
    inputs = Inputs(arguments, plan.format, budget.chunk_size, stats)
    if arguments.among(("mapper", "combiner", "reducer", "output-dir")):
        exits.clean_up_before_dying()
    sys.stdout = sys.stderr  # what a plug-in prints must not land among the records

    with ExitStack() as stack:
        _report(arguments, plan, inputs, stats, stack)
        if arguments.among(_CHECKS):
            return _check(arguments, plan, inputs, budget)
        folders = arguments.all("temporary-directory")
        store = stack.enter_context(closing(SpillStore(stats, folders, _codec(arguments, tuning))))
        shuffle = Shuffle(plan, budget, sorter, store, stats)
        delivery = Delivery(lambda: _header(inputs, plan), arguments.only("reducer"), stats)
        if (folder := arguments.only("output-dir")) is not None:
            from streamsort.system.folders import output_folder

            with output_folder(folder) as staged:
                delivery.to_parts(_blocks(arguments, shuffle, inputs), staged, parts, folder)
        else:
            path = arguments.only("output")
            with open_output(path, only_copy=inputs.includes(path)) as write:
                delivery.to_stream(_blocks(arguments, shuffle, inputs), write)
    return 0


def _read_options(arguments: Arguments) -> tuple[Plan, int, Tuning]:
    if "define" not in arguments:
        return *plan_from(arguments, Ordering()), Tuning()
    from streamsort.hadoop.defines import Defines

    defines = Defines(arguments.all("define"))
    plan, parts = plan_from(arguments, defines.ordering)
    defines.refuse_the_rest(plan.format)
    return plan, parts, defines.tuning


def _information(arguments: Arguments) -> str:
    if "completion" in arguments:
        from streamsort.cli.completion import completion_script

        return completion_script(arguments)
    if "help" in arguments:
        return help_text()
    return f"streamsort {__version__}\n" if "version" in arguments else ""


def _refuse_conflicts(arguments: Arguments) -> None:
    if "debug" in arguments:
        raise UsageError("--debug is not supported; GNU sort --debug shows the same keys")
    arguments.refuse_together(_CHECKS, _CHECKS + _WRITING)
    arguments.refuse_together(["output"], ["output-dir"])
    arguments.refuse_together(["merge"], ["mapper", "as-combiner"])


def _budget(arguments: Arguments, tuning: Tuning) -> Budget:
    sizes = [parse_size(text, usable_memory()) for text in arguments.all("buffer-size")]
    memory = max(sizes, default=tuning.memory)
    width = arguments.number("batch-size", 2) or tuning.width
    if _wants_bar(arguments):
        memory -= min(memory // 2, progress.BAR_MEMORY)
    budget = Budget(memory, arguments.number("parallel", 1) or usable_cpus(), width)
    if "merge" in arguments:
        budget.width = min(budget.width, spare_descriptors())
    return budget


def _codec(arguments: Arguments, tuning: Tuning) -> str:
    name = arguments.last("compress", arguments.only("compress-program") or tuning.codec)
    return name if name in CODECS else "zstd"


def _blocks(arguments: Arguments, shuffle: Shuffle, inputs: Inputs) -> Iterable[Block]:
    if "as-combiner" in arguments:
        return shuffle.combine_neighbours(inputs.together())
    return shuffle.merge(inputs.each()) if "merge" in arguments else shuffle.sort(inputs.together())


def _header(inputs: Inputs, plan: Plan) -> bytes:
    header = inputs.header
    return header if plan.combiner is None else header.replace(b"\r\n", b"\n")


def _check(arguments: Arguments, plan: Plan, inputs: Inputs, budget: Budget) -> int:
    if len(inputs.paths) > 1:
        raise UsageError(f"-c checks one file, so {quoted(inputs.paths[1])} is one too many")
    try:
        for _ in require_sorted(inputs.together(), plan.encoder(), budget.chunk_size, plan.unique):
            pass
    except Disorder as disorder:
        if "check" in arguments:
            shown = b": " + disorder.record if plan.format.is_text else b"\n"
            exits.say(os.fsencode(f"streamsort: {disorder.place}: disorder") + shown)
        return 1
    return 0


def _report(
    arguments: Arguments, plan: Plan, inputs: Inputs, stats: Stats, stack: ExitStack
) -> None:
    """Arrange for progress while `stack` is open, and for counters if it closes without error."""

    def on_success(text: Callable[[Stats], str]) -> None:
        stack.push(lambda failure, *_: None if failure else exits.say(text(stats)))

    if "stats" in arguments:
        on_success(progress.summary)
    if any(name in os.environ for name in _TASK_VARIABLES):
        from streamsort.hadoop import stage

        stage.refuse_wrong_results(plan, "as-combiner" in arguments, arguments.words)
        on_success(stage.counter_lines)
        stack.enter_context(progress.ticking(lambda: exits.say(stage.status_line(stats)), 1, 0))
    if _wants_bar(arguments):
        to_terminal = os.isatty(1) and not arguments.among(("output", "output-dir"))
        at_once = "progress" in arguments
        stack.enter_context(progress.progress_bar(stats, inputs.size, at_once, not to_terminal))


def _wants_bar(arguments: Arguments) -> bool:
    choices = [name for name, _ in arguments.given if name in ("progress", "no-progress")]
    is_typed_in = os.isatty(0) and not arguments.files
    return choices[-1] == "progress" if choices else os.isatty(2) and not is_typed_in
