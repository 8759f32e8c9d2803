"""What a run has done so far. Any thread may add to it or look at it."""

from __future__ import annotations

import threading
import time
from collections import Counter

COUNTERS = (
    "records in",
    "bytes in",
    "records out",
    "bytes out",
    "spills",
    "spilled records",
    "spilled bytes",
    "merge passes",
    "combine input records",
    "combine output records",
)


class Stats:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter(dict.fromkeys(COUNTERS, 0))
        self.phase = "sort"
        self._seconds = {"sort": 0.0, "merge": 0.0}
        self._since = time.monotonic()
        self._lock = threading.Lock()

    def add(self, counter: str, amount: int = 1) -> None:
        with self._lock:
            self.counts[counter] += amount

    def enter(self, phase: str) -> None:
        with self._lock:
            now = time.monotonic()
            self._seconds[self.phase] += now - self._since
            self.phase, self._since = phase, now

    def seconds(self) -> dict[str, float]:
        self.enter(self.phase)
        return dict(self._seconds)
