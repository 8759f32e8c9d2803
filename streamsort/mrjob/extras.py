"""The options that streamsort adds to mrjob's.

They may stand before the script, and then hold for all its jobs. Among a job's own arguments, one
is ours only if the job would not have understood it.
"""

from __future__ import annotations

from collections.abc import Sequence

TYPE_CHECKING = False
if TYPE_CHECKING:
    from argparse import ArgumentParser, Namespace

FLAGS = {
    "--stats": "report what each step did, and what held it back",
    "--check-order": "first check that the order of values and the splits do not matter",
    "--check-combiner": "first check that combiners do not change the answer",
}


class Extras:
    def __init__(self) -> None:
        self.flags: frozenset[str] = frozenset()
        self.parallel: int | None = None
        self.task: str | None = None  # the name of the one to run alone

    def with_those_in(self, options: Namespace) -> Extras:
        both = Extras()
        both.flags = self.flags.union(getattr(options, "streamsort_flags", None) or ())
        both.parallel, both.task = self.parallel, self.task
        return both


def add_to(parser: ArgumentParser, arguments: Sequence[str]) -> None:
    """Only those that are given, so that no abbreviation of the job's becomes ambiguous."""
    typed = {str(argument).partition("=")[0] for argument in arguments}

    def is_wanted(option: str) -> bool:
        if typed.isdisjoint((option, "-h", "--help")):
            return False
        return not any(known.startswith(option) for known in parser._option_string_actions)

    for flag in filter(is_wanted, FLAGS):
        help = f"with -r streamsort, {FLAGS[flag]}"
        parser.add_argument(
            flag, dest="streamsort_flags", action="append_const", const=flag, help=help
        )
    if is_wanted("--parallel"):
        parser.add_argument("--parallel", dest="num_cores", type=int, help="like --num-cores")
