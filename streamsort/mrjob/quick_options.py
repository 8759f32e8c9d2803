"""mrjob's own options, made once in the fork server and not again in every task.

Each job adds more than a hundred of them to its parser, which is half the work of a small task. The
first job of a task is given the ones made beforehand, if its parser would have made just the same.
"""

from __future__ import annotations

import argparse
from collections.abc import Callable
from copy import deepcopy
from functools import cache
from typing import Any

import mrjob.job
from mrjob import options

from streamsort.mrjob.stock import Snapshot

# The functions that add them, and how MRJob calls each.
_ADDERS: dict[str, dict[str, Any]] = {
    "_add_basic_args": {},
    "_add_job_args": {},
    "_add_runner_args": {},
    "_add_step_args": {"include_deprecated": True},
}


def prepare() -> None:
    # Each parser would search the disk for translations of its help's headings.
    argparse._ = cache(argparse._)  # type: ignore[attr-defined]
    originals = Snapshot(argparse, argparse.ArgumentParser, options)
    definitions = deepcopy((options._RUNNER_OPTS, options._STEP_OPTS))

    @cache
    def is_unchanged() -> bool:
        return originals.is_intact() and definitions == (options._RUNNER_OPTS, options._STEP_OPTS)

    for name, usual_settings in _ADDERS.items():
        _prepare(name, usual_settings, is_unchanged)


def _prepare(name: str, usual_settings: dict[str, Any], is_unchanged: Callable[[], bool]) -> None:
    add_options = getattr(mrjob.job, name)
    model = argparse.ArgumentParser(add_help=False)
    add_options(model, **usual_settings)

    def add_prepared_options(parser: Any, **settings: Any) -> None:
        setattr(mrjob.job, name, add_options)  # an option's object belongs to one parser
        if settings == usual_settings and _is_like(parser, model) and is_unchanged():
            for action in model._actions:
                parser._add_action(action)
        else:
            add_options(parser, **settings)

    setattr(mrjob.job, name, add_prepared_options)


def _is_like(parser: Any, model: argparse.ArgumentParser) -> bool:
    settings = ("_defaults", "argument_default", "prefix_chars")
    return (
        type(parser) is type(model)
        and vars(parser).keys() == vars(model).keys()
        and all(getattr(parser, name) == getattr(model, name) for name in settings)
    )
