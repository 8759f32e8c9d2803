"""A job's counters, and the `reporter:` lines that tasks write."""

from __future__ import annotations

import re
from collections import Counter
from typing import TypeAlias

Counters: TypeAlias = Counter[tuple[str, str]]

FRAMEWORK = "Map-Reduce Framework"
MAP_COUNTERS = ("Map input records", "Map output records", "Spilled Records", "Spilled Bytes")
SHUFFLE_COUNTERS = (
    "Map output bytes",
    "Map output materialized bytes",
    "Combine input records",
    "Combine output records",
    "Reduce shuffle bytes",
    "Reduce input groups",
    "Reduce input records",
    "Reduce output records",
)
_COUNTER = re.compile(r"([^,]*),([^,]*),([-+]?[0-9]{1,19}),*")
_TAIL_LINES = 20
_LONGEST_LINE = 1 << 16


def grouped(counters: Counters) -> dict[str, dict[str, int]]:
    groups: dict[str, dict[str, int]] = {}
    for (group, name), amount in counters.items():
        groups.setdefault(group, {})[name] = amount
    return groups


def table(counters: Counters) -> str:
    """As Hadoop prints them."""
    lines = [f"Counters: {len(counters)}"]
    for group, amounts in grouped(counters).items():
        lines += [f"\t{group}", *(f"\t\t{name}={amount}" for name, amount in amounts.items())]
    return "\n".join(lines)


class TaskLog:
    """Sorts a task's stderr into counters, its status, and the last few other lines."""

    def __init__(self, prefix: str) -> None:
        self.counters: Counters = Counter()
        self.status = ""
        self.tail: list[str] = []
        self._counter, self._status = f"{prefix}counter:", f"{prefix}status:"
        self._unfinished = b""

    def feed(self, data: bytes) -> list[str]:
        """Returns the ordinary lines. No data means the end."""
        data = self._unfinished + (data or b"\n")
        end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1
        self._unfinished = data[end : end + _LONGEST_LINE]
        ordinary = []
        for line in (raw.decode(errors="replace") for raw in data[:end].splitlines() if raw):
            if line.startswith(self._status):
                self.status = line.removeprefix(self._status).strip()
            elif line.startswith(self._counter) and (
                counter := _COUNTER.fullmatch(line.removeprefix(self._counter).strip())
            ):
                self.counters[counter[1][:127], counter[2][:63]] += int(counter[3])
            else:
                ordinary.append(line)
        self.tail = [line[:1000] for line in (self.tail + ordinary)[-_TAIL_LINES:]]
        return ordinary
