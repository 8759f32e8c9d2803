"""A job's counters as Hadoop prints them, and the `reporter:` lines that tasks write.

What is kept of a task's stderr is bounded, however much the task writes.
"""

from __future__ import annotations

import re
from collections import Counter

from streamsort.engine.stats import Counts

_COUNTER = re.compile(r"([^,]*),([^,]*),([-+]?[0-9]{1,19}),*")
_LONGEST_GROUP, _LONGEST_NAME = 127, 63  # Hadoop cuts them to these
_TAIL_LINES, _TAIL_WIDTH = 40, 500
_LONGEST_LINE = 1 << 16


def grouped(counters: Counts) -> dict[str, dict[str, int]]:
    groups: dict[str, dict[str, int]] = {}
    for (group, name), amount in counters.items():
        groups.setdefault(group, {})[name] = amount
    return groups


def table(counters: Counts) -> str:
    """As Hadoop prints them."""
    lines = [f"Counters: {len(counters)}"]
    for group, amounts in grouped(counters).items():
        lines += [f"\t{group}", *(f"\t\t{name}={amount}" for name, amount in amounts.items())]
    return "\n".join(lines)


class TaskLog:
    """Sorts a task's stderr into counters, its status, and the last few other lines."""

    def __init__(self, prefix: str) -> None:
        self.counters: Counts = Counter()
        self.status = ""
        self.tail: list[str] = []
        self._counter_prefix, self._status_prefix = f"{prefix}counter:", f"{prefix}status:"
        self._unfinished = b""

    def feed(self, data: bytes) -> list[str]:
        """Returns the ordinary lines. No data means the end."""
        lines = self._whole_lines(data or b"\n")
        ordinary = [line for line in lines if not self._take_report(line)]
        self.tail = [line[:_TAIL_WIDTH] for line in (self.tail + ordinary)[-_TAIL_LINES:]]
        return ordinary

    def _whole_lines(self, data: bytes) -> list[str]:
        data = self._unfinished + data
        end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
        self._unfinished = data[end : end + _LONGEST_LINE]
        return [line.decode(errors="replace") for line in data[:end].splitlines() if line]

    def _take_report(self, line: str) -> bool:
        """Whether the line was a well-formed report."""
        if line.startswith(self._status_prefix):
            self.status = line.removeprefix(self._status_prefix).strip()
            return True
        if line.startswith(self._counter_prefix):
            report = line.removeprefix(self._counter_prefix).strip()
            if counter := _COUNTER.fullmatch(report):
                group, name, amount = counter.groups()
                self.counters[group[:_LONGEST_GROUP], name[:_LONGEST_NAME]] += int(amount)
                return True
        return False
