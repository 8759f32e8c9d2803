"""The options of mrjob's that this runner does not honour. None is passed over in silence.

One that could change the answer is refused, and any other is named in a warning.
"""

from __future__ import annotations

import logging
from collections.abc import Collection, Mapping
from typing import Any

from mrjob.conf import ClearedValue
from mrjob.options import _RUNNER_OPTS

from streamsort.base.errors import UsageError

log = logging.getLogger("mrjob.streamsort")  # under mrjob, so that -q and -v apply

_REFUSED = {"hadoop_extra_args": "give its properties with -D, and its files with --files"}
_NEVER_NEEDED = {
    "libjars": "no Java runs here",
    "sort_bin": "streamsort does the sorting",
    "spark_args": "no Spark runs here",
    "spark_submit_bin": "no Spark runs here",
}
_ALWAYS_ON = {
    "check_input_paths": "a missing input always fails the job",
    "read_logs": "a failing task's stderr is always shown",
}


def usable_options(
    options: Mapping[str, Any], known: Collection[str], source: str | None
) -> dict[str, Any]:
    """Those that the runner knows. `source` is a file or the command line, or None for defaults."""
    for name, value in sorted(options.items()):
        if isinstance(value, ClearedValue):
            value = value.value
        if source is not None and value not in (None, [], {}):
            _check(name, value, name in known, source)
    return {name: value for name, value in options.items() if name in known}


def _check(name: str, value: Any, is_known: bool, source: str) -> None:
    option = f"{_spelling(name)} (from {source})"
    if name in _REFUSED:
        raise UsageError(f"{option} is not supported; {_REFUSED[name]}")
    if name == "num_cores" and not (isinstance(value, int) and value >= 1):
        raise UsageError(f"{option} must be a whole number of at least 1, not {value!r}")
    if name in _NEVER_NEEDED:
        log.warning(f"Ignoring {option}: {_NEVER_NEEDED[name]}.")
    elif name in _ALWAYS_ON and not value:
        log.warning(f"Ignoring {option}: {_ALWAYS_ON[name]}.")
    elif not is_known:
        reason = "it is for another runner" if name in _RUNNER_OPTS else "mrjob has no such option"
        log.warning(f"Ignoring {option}: {reason}.")


def _spelling(name: str) -> str:
    """An option's name in mrjob.conf, and then on the command line."""
    switches = _RUNNER_OPTS.get(name, {}).get("switches", [])
    return ", ".join([name, *(spellings[0] for spellings, _ in switches)])
