"""The one set of counters, and the time spent in each phase. Any thread may add to it or look.

As in Hadoop, a counter is named by a group and a name, and where Hadoop has a counter we use its
name. A job's commands may add counters of their own.
"""

from __future__ import annotations

import threading
import time
from collections import Counter

Name = tuple[str, str]
Counts = Counter[Name]

FRAMEWORK = "Map-Reduce Framework"

# Counted by the shuffle.
RECORDS_IN = FRAMEWORK, "Records in"
BYTES_IN = FRAMEWORK, "Bytes in"
RECORDS_OUT = FRAMEWORK, "Records out"
BYTES_OUT = FRAMEWORK, "Bytes out"
SPILLS = FRAMEWORK, "Spills"
SPILLED_RECORDS = FRAMEWORK, "Spilled Records"
SPILLED_BYTES = FRAMEWORK, "Spilled Bytes"
MERGE_PASSES = FRAMEWORK, "Merge passes"
COMBINE_INPUT_RECORDS = FRAMEWORK, "Combine input records"
COMBINE_OUTPUT_RECORDS = FRAMEWORK, "Combine output records"
LEFT_UNMATCHED = FRAMEWORK, "Left rows with no partner"
RIGHT_UNMATCHED = FRAMEWORK, "Right rows with no partner"

# Counted by a job's tasks.
MAP_INPUT_RECORDS = FRAMEWORK, "Map input records"
MAP_OUTPUT_RECORDS = FRAMEWORK, "Map output records"
MAP_OUTPUT_BYTES = FRAMEWORK, "Map output bytes"
MAP_OUTPUT_STORED_BYTES = FRAMEWORK, "Map output materialized bytes"
REDUCE_SHUFFLE_BYTES = FRAMEWORK, "Reduce shuffle bytes"
REDUCE_INPUT_GROUPS = FRAMEWORK, "Reduce input groups"
REDUCE_INPUT_RECORDS = FRAMEWORK, "Reduce input records"
REDUCE_OUTPUT_RECORDS = FRAMEWORK, "Reduce output records"
BYTES_READ = "File Input Format Counters", "Bytes Read"
BYTES_WRITTEN = "File Output Format Counters", "Bytes Written"

# What is reported even if it is zero.
_COMBINING = (COMBINE_INPUT_RECORDS, COMBINE_OUTPUT_RECORDS)
_SPILLING = (SPILLED_RECORDS, SPILLED_BYTES)
_IN_AND_OUT = (RECORDS_IN, BYTES_IN, RECORDS_OUT, BYTES_OUT)
OF_FILTER = (*_IN_AND_OUT, SPILLS, *_SPILLING, MERGE_PASSES, *_COMBINING)
OF_JOIN = (LEFT_UNMATCHED, RIGHT_UNMATCHED)
OF_MAPPING = (MAP_INPUT_RECORDS, MAP_OUTPUT_RECORDS, *_SPILLING)
OF_REDUCING = (
    MAP_OUTPUT_BYTES,
    MAP_OUTPUT_STORED_BYTES,
    *_COMBINING,
    REDUCE_SHUFFLE_BYTES,
    REDUCE_INPUT_GROUPS,
    REDUCE_INPUT_RECORDS,
    REDUCE_OUTPUT_RECORDS,
)


class Stats:
    def __init__(self) -> None:
        self.counts: Counts = Counter()
        self.phase = "sort"
        self._seconds = {"sort": 0.0, "merge": 0.0}
        self._since = time.monotonic()
        self._lock = threading.Lock()

    def add(self, counter: Name, amount: int = 1) -> None:
        with self._lock:
            self.counts[counter] += amount

    def reset(self) -> None:
        with self._lock:
            self.counts.clear()

    def enter(self, phase: str) -> None:
        with self._lock:
            now = time.monotonic()
            self._seconds[self.phase] += now - self._since
            self.phase, self._since = phase, now

    def seconds(self) -> dict[str, float]:
        self.enter(self.phase)
        return dict(self._seconds)
