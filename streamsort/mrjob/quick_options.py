"""mrjob's runner options, made once in the fork server and not again in every task.

Each job adds more than a hundred of them to its parser, which is half the work of a small task. The
first job of a task is given the ones made beforehand, if its parser would have made just the same.
"""

from __future__ import annotations

import argparse
from copy import deepcopy
from typing import Any

import mrjob.job
from mrjob import options

from streamsort.mrjob.stock import Snapshot


def prepare() -> None:
    add_options = mrjob.job._add_runner_args
    model = argparse.ArgumentParser(add_help=False)
    add_options(model)
    originals = Snapshot(argparse, argparse.ArgumentParser, options)
    definitions = deepcopy(options._RUNNER_OPTS)

    def add_prepared_options(parser: Any) -> None:
        mrjob.job._add_runner_args = add_options  # an option's object belongs to one parser
        is_unchanged = originals.is_intact() and definitions == options._RUNNER_OPTS
        if is_unchanged and _is_like(parser, model):
            for action in model._actions:
                parser._add_action(action)
        else:
            add_options(parser)

    mrjob.job._add_runner_args = add_prepared_options


def _is_like(parser: Any, model: argparse.ArgumentParser) -> bool:
    settings = ("_defaults", "argument_default", "prefix_chars")
    return (
        type(parser) is type(model)
        and vars(parser).keys() == vars(model).keys()
        and all(getattr(parser, name) == getattr(model, name) for name in settings)
    )
