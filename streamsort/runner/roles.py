"""The program that Streaming's -mapper, -combiner or -reducer stands for, and which go together."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TypeAlias

from streamsort.base.errors import UsageError, quoted
from streamsort.hadoop import names
from streamsort.hadoop.words import split_command
from streamsort.records.formats import RecordFormat
from streamsort.runner.aggregate import Aggregate
from streamsort.runner.programs import Command, identity
from streamsort.runner.task import Program
from streamsort.runner.workspace import Shipped

# Streaming's one string, or the words of a command.
CommandLine: TypeAlias = str | Sequence[str]

_JAVA_CLASS = re.compile(r"(?:[a-z]\w*\.){2,}[A-Z][\w$]+")
_IN_PLACE_OF_CLASSES = {
    "FieldSelectionMapReduce": "a command like 'cut -f 1,3'",
    "IdentityMapper": "cat",
    "IdentityReducer": "cat",
    "LongSumReducer": "'streamsort --combine sum --as-combiner'",
    "RegexMapper": "a command like 'grep -o PATTERN'",
    "ValueAggregatorReducer": "aggregate",
}


def program_for(
    role: str,
    command: CommandLine | None,
    shipped: Sequence[Shipped],
    reads: RecordFormat,
    writes: RecordFormat,
) -> Program:
    if command is None or _is_identity(command):
        return identity
    if role == "reducer" and _is_aggregate(command):
        return Aggregate(final=True)
    if isinstance(command, str):
        if _JAVA_CLASS.fullmatch(command):
            instead = _IN_PLACE_OF_CLASSES.get(command.rpartition(".")[2], "a command")
            raise UsageError(
                f"the Java class {quoted(command)} cannot be the {role} here; "
                f"give -{role} {instead}"
            )
        command = split_command(command)
    if not command:
        raise UsageError(f"the {role} is empty; give -{role} a command, such as cat")
    program, *arguments = command
    # A program that is shipped may be named by the path that it had here.
    program = next((item.name for item in shipped if item.path == program), program)
    return Command(role, [program, *arguments], reads, writes)


def require_matching_formats(shuffled: RecordFormat, combiner: Program, reducer: Program) -> None:
    if isinstance(reducer, Aggregate) and not shuffled.is_text:
        raise UsageError(
            f"aggregate needs text, and {names.MAP_OUTPUT} is {shuffled.name}; drop -io"
        )
    for program in combiner, reducer:
        if isinstance(program, Command) and program.reads.name != shuffled.name:
            raise UsageError(
                f"{names.MAP_OUTPUT} and {names.REDUCE_INPUT} must name one format; -io sets both"
            )
    if isinstance(combiner, Command) and combiner.writes.name != shuffled.name:
        raise UsageError(
            f"with a combiner, {names.MAP_OUTPUT} and {names.REDUCE_OUTPUT} must name one format; "
            "-io sets both"
        )


def is_built_in(command: CommandLine) -> bool:
    return _is_identity(command) or _is_aggregate(command)


def _is_identity(command: CommandLine) -> bool:
    return command in (names.IDENTITY_MAPPER, names.IDENTITY_REDUCER)


def _is_aggregate(command: CommandLine) -> bool:
    return isinstance(command, str) and command.lower() == "aggregate"
