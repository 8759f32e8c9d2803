"""Telling a person, or Hadoop, that the work goes on."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from streamsort.base.hints import Any
from streamsort.pipeline.stats import Stats
from streamsort.system import threads

BAR_MEMORY = 8 << 20  # what importing tqdm costs


@contextmanager
def ticking(tick: Callable[[], object], interval: float, delay: float) -> Iterator[None]:
    done = threading.Event()

    def run() -> None:
        wait = delay
        while not done.wait(wait):
            tick()
            wait = interval

    thread = threads.start(run)
    try:
        yield
    finally:
        done.set()
        thread.join()


@contextmanager
def progress_bar(stats: Stats, size: int | None, at_once: bool, merging: bool) -> Iterator[None]:
    """Bytes read, and then records written. Without `merging`, the bar goes when output starts."""
    bars: dict[str, Any] = {}

    def draw() -> None:
        from tqdm import tqdm

        phase, counts = stats.phase, stats.counts
        if phase not in bars:
            close()
            unit, total = ("B", size) if phase == "sort" else (" records", counts["records in"])
            hidden = phase != "sort" and not merging
            bars[phase] = tqdm(
                desc=phase, total=total, unit=unit, unit_scale=True, leave=False, disable=hidden
            )
        bars[phase].update(counts["bytes in" if phase == "sort" else "records out"] - bars[phase].n)

    def close() -> None:
        for bar in bars.values():
            bar.close()

    try:
        if at_once:
            draw()
        with ticking(draw, interval=0.2, delay=0.2 if at_once else 1):
            yield
    finally:
        close()


def summary(stats: Stats) -> str:
    lines = [f"{name}: {count}" for name, count in stats.counts.items()]
    lines += [f"{phase} seconds: {seconds:.3f}" for phase, seconds in stats.seconds().items()]
    return "\n".join(lines) + "\n"
