"""Shell completion for the filter."""

from __future__ import annotations

from argparse import ArgumentParser
from typing import Any

import shtab

from streamsort.cli.options import OPTIONS, Arguments
from streamsort.pipeline.spills import CODECS
from streamsort.records.combiners import OPERATIONS
from streamsort.records.formats import FORMAT_NAMES
from streamsort.records.sorters import BUILT_IN

_CHOICES = {
    "algorithm": list(BUILT_IN),
    "combine": list(OPERATIONS),
    "completion": shtab.SUPPORTED_SHELLS,
    "compress": CODECS,
    "format": FORMAT_NAMES,
    "order": ["gnu", "streaming"],
}
_PATHS = {"FILE": shtab.FILE, "DIR": shtab.DIRECTORY}


def completion_script(arguments: Arguments) -> str:
    parser = ArgumentParser("streamsort", add_help=False)
    action: Any = parser.add_argument("FILE", nargs="*")
    action.complete = shtab.FILE
    for letter, name, value, help, _ in filter(lambda option: option.help, OPTIONS):
        flags = [f"-{letter}"] * bool(letter) + [f"--{name}"]
        takes: dict[str, Any] = {"choices": _CHOICES.get(name)} if value else {"action": "count"}
        action = parser.add_argument(*flags, help=help, **takes)
        if value in _PATHS:
            action.complete = _PATHS[value]
    shell = arguments.choice("completion", shtab.SUPPORTED_SHELLS) or ""
    return str(shtab.complete(parser, shell))
