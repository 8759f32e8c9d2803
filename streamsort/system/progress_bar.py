"""The one progress bar, which all commands draw on standard error."""

from __future__ import annotations

import os
import time
from contextlib import suppress

from streamsort.system.descriptors import write_all

_WIDTH = 20
_DEFAULT_COLUMNS = 80


class ProgressBar:
    """One line, which is redrawn in place and leaves nothing behind."""

    def __init__(self) -> None:
        self._phase = ""
        self._phase_start = 0.0
        self._drawn = ""

    def draw(self, phase: str, fraction: float | None, detail: str = "") -> None:
        """`fraction` is None when the amount of work is not known."""
        if phase != self._phase:
            self._phase, self._phase_start = phase, time.monotonic()
        elapsed = time.monotonic() - self._phase_start
        parts = [f"{phase}:"]
        if fraction is not None:
            fraction = min(fraction, 1)
            parts.append(f"{fraction:4.0%} [{'#' * int(_WIDTH * fraction):{_WIDTH}}]")
        parts.append(_clock(elapsed))
        if fraction and elapsed > 1:
            parts.append(f"({_clock(elapsed / fraction - elapsed)} left)")
        line = " ".join([*parts, detail])[: _columns() - 1]
        self._show(f"\r{line:{len(self._drawn)}}")
        self._drawn = line

    def erase(self) -> None:
        if self._drawn:
            self._show(f"\r{' ' * len(self._drawn)}\r")
            self._drawn = ""

    def _show(self, text: str) -> None:
        with suppress(OSError):
            write_all(2, text.encode(errors="replace"))


def _clock(seconds: float) -> str:
    return f"{int(seconds) // 60}:{int(seconds) % 60:02}"


def _columns() -> int:
    try:
        return os.get_terminal_size(2).columns or _DEFAULT_COLUMNS
    except OSError:
        return _DEFAULT_COLUMNS
