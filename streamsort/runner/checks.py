"""--check-combiner and --check-order: a job's answer must not depend on what a cluster leaves open.

A check runs the job in one way for a baseline, and then in some others. Each of those *trials* must
give the baseline's answer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from streamsort.base.errors import PluginError, TaskError, quoted
from streamsort.runner import variations
from streamsort.runner.comparison import first_difference
from streamsort.runner.job import Combining, Job
from streamsort.system.folders import scratch_folder

Variation = Callable[[Job], Job]


class Trial(NamedTuple):
    how: str
    vary: Variation | None
    cause: str = ""  # of a difference from the baseline


class Check(NamedTuple):
    baseline: Trial
    trials: Sequence[Trial]
    passed: str
    lead_in: str = ""  # before `how`, where nothing has said what that is about


def _combining(how: str, combining: Combining) -> Trial:
    return Trial(how, lambda job: job._replace(combining=combining), "the combiner")


def _ordering(how: str, rank: variations.Ranking) -> Trial:
    def vary(job: Job) -> Job:
        return variations.with_values_ordered(job, rank)

    return Trial(f"with each key's values {how}", vary, "the order of the values")


COMBINER = Check(
    Trial("applied never", lambda job: job._replace(combiner=None)),
    [
        _combining("applied once", Combining.ONCE),
        _combining("applied repeatedly", Combining.REPEATEDLY),
    ],
    passed="The combiner gives the same answer applied never, once and repeatedly.",
    lead_in="with the combiner ",
)
# Unlike reversing, sorting is not undone by a second program or step that gets the same treatment.
ORDER = Check(
    Trial("as it is", None),
    [
        _ordering("ascending", variations.ascending),
        _ordering("descending", variations.descending),
        _ordering("shuffled", variations.shuffled),
        Trial(
            "with the input cut finer", variations.with_finer_splits, "the way the input is split"
        ),
    ],
    passed="The job gives the same answer with its values in other orders, and other splits.",
)
BY_OPTION = {"--check-combiner": COMBINER, "--check-order": ORDER}


def run_checks(
    checks: Iterable[Check],
    run: Callable[[Variation | None, str], object],
    say: Callable[[str], None],
    temp: str,
) -> None:
    """`run` runs the job into a folder, with each step varied."""
    for check in checks:
        with scratch_folder(temp) as scratch:
            _run_check(check, run, scratch)
        say(check.passed)


def _run_check(check: Check, run: Callable[[Variation | None, str], object], scratch: Path) -> None:
    def output_of(trial: Trial, name: str) -> Path:
        try:
            run(trial.vary, str(scratch / name))
        except TaskError as error:
            circumstances = f"{check.lead_in}{trial.how}, " if trial.vary else ""
            raise TaskError(f"{circumstances}{error}") from None
        return scratch / name

    expected = output_of(check.baseline, "baseline")
    for number, trial in enumerate(check.trials):
        if difference := first_difference(expected, output_of(trial, str(number))):
            if by_chance := first_difference(expected, output_of(check.baseline, "again")):
                difference, trial = by_chance, Trial("run again", None, "chance")
            key, one, other = difference
            raise PluginError(
                f"{trial.cause} changes the result for the key {quoted(key)}: "
                f"{check.baseline.how}, the job writes {_shown(one)}; "
                f"{trial.how}, it writes {_shown(other)}"
            )


def _shown(line: bytes | None) -> str:
    return "nothing" if line is None else quoted(line)
