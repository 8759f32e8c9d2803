"""The `streamsort` command: options become a plan, and the inputs go through one shuffle."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from contextlib import closing
from functools import partial

from streamsort import __version__
from streamsort._core import keep_more_freed_memory
from streamsort.base.errors import UsageError
from streamsort.base.sizes import KIB, parse_size
from streamsort.cli import checking, exits, progress, shortcuts
from streamsort.cli.arguments import Arguments, BadChoice
from streamsort.cli.checking import CHECKS
from streamsort.cli.inputs import Paths, input_paths
from streamsort.cli.outputs import Output
from streamsort.cli.plan import given_separator, plan_from
from streamsort.cli.record_inputs import RecordInputs
from streamsort.hadoop.ordering import Ordering
from streamsort.hadoop.tuning import Tuning
from streamsort.pipeline.budget import Budget
from streamsort.pipeline.plan import Plan
from streamsort.pipeline.presorted import Disorder
from streamsort.pipeline.resources import Resources
from streamsort.pipeline.shuffle import shuffle
from streamsort.pipeline.spills import CODECS, SpillStore
from streamsort.pipeline.stats import Stats
from streamsort.records.dialect import Dialect
from streamsort.records.formats import TABLE_FORMATS
from streamsort.records.sorters import find_sorter
from streamsort.system import limits, standard_streams
from streamsort.system.writing import writer

_WRITING = ("output", "output-dir", "combine", "combiner", "reducer", "top", "bottom", "limit")
_STARTS_PROCESSES = ("mapper", "combiner", "reducer", "output-dir")
_FOR_TABLES = ("to", "skip", "skip-bad", "decimal-mark", "time-format", "missing", "no-header")
_TOO_LITTLE_TO_SHARE = 64 * KIB
_SHARES_FOR_FREED_MEMORY = 20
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
    if arguments.among(CHECKS):
        checking.require_one_file(paths)
    if arguments.among(_STARTS_PROCESSES):
        exits.clean_up_before_dying()
    if not _is_about_table(arguments):
        return _run_on_records(arguments, paths)
    from streamsort.cli.table import run_on_table

    return run_on_table(arguments, paths, _resources(arguments, Tuning()))


def _is_about_table(arguments: Arguments) -> bool:
    if arguments.among(("by", "where")) or arguments.only("format") in TABLE_FORMATS:
        return True
    if any("(" in text or "," in text for text in arguments.all("combine")):
        return True
    if names := arguments.among(_FOR_TABLES):
        raise UsageError(
            f"--{names[0]} is for tables; name a column with --by, --where or --combine"
        )
    return False


def _run_on_records(arguments: Arguments, paths: Paths) -> int:
    plan, parts, tuning, separator = _read_options(arguments, paths)
    resources = _resources(arguments, tuning)
    if plan.format.is_csv or "header" in arguments:
        from streamsort.cli.row_inputs import RowInputs

        inputs: RecordInputs
        inputs = rows = RowInputs(arguments, paths, plan.format, resources.stats, separator)
        # The options were read first, so that a bad one is refused before any input is awaited.
        if (dialect := rows.sniffed_dialect()) != plan.format.dialect:
            plan, *_ = _read_options(arguments, paths, dialect)
    else:
        inputs = RecordInputs(arguments, paths, plan.format, resources.stats)
    if inputs.is_small:
        resources.budget.use_small_blocks()
        if inputs.stored_size < _TOO_LITTLE_TO_SHARE and "mapper" not in arguments:
            resources.budget.threads = 0
    else:
        keep_more_freed_memory(resources.budget.memory // _SHARES_FOR_FREED_MEMORY)
    if progress.is_in_task():
        from streamsort.hadoop.stage import refuse_wrong_results

        refuse_wrong_results(plan, arguments.words)

    with progress.reports(arguments, inputs, resources.stats), closing(resources.store):
        sources = inputs.sources(resources.budget.chunk_size)
        if arguments.among(CHECKS):
            try:
                with inputs.blamed_first():
                    if not shortcuts.try_to_check(inputs, plan, resources):
                        checking.check(next(sources), plan, resources.budget)
            except Disorder as disorder:
                return checking.report(disorder, plan, arguments, not plan.format.is_csv)
            return 0
        output = Output(arguments, inputs, resources.stats, partial(inputs.heading, plan), parts)
        with inputs.blamed_first():
            shortcut = partial(shortcuts.try_to_sort, inputs, plan, resources, output)
            output.write(lambda: shuffle(sources, plan, resources), shortcut)
    return 0


def _read_options(
    arguments: Arguments, paths: Sequence[str], dialect: Dialect | None = None
) -> tuple[Plan, int, Tuning, bytes]:
    """The plan, the number of part files, what Hadoop's properties say about resources, and any
    separator that was given.
    """
    defines, ordering = None, Ordering()
    if "define" in arguments:
        from streamsort.hadoop.defines import Defines

        defines = Defines(arguments.all("define"))
        ordering = defines.ordering
    plan, parts = plan_from(arguments, paths, ordering, dialect)
    if defines:
        defines.refuse_the_rest(plan.format)
    return (
        plan,
        parts,
        defines.tuning if defines else Tuning(),
        given_separator(arguments, ordering),
    )


def _information(arguments: Arguments) -> str:
    if arguments.among(("completion", "help")):
        from streamsort.cli.help import completion_script, help_text

        return completion_script(arguments) if "completion" in arguments else help_text()
    return f"streamsort {__version__}\n" if "version" in arguments else ""


def _refuse_conflicts(arguments: Arguments) -> None:
    if "debug" in arguments:
        raise UsageError("--debug is not supported; GNU sort --debug shows the same keys")
    arguments.refuse_together(CHECKS, CHECKS + _WRITING)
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
