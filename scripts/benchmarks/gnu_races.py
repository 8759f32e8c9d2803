"""streamsort beside GNU sort: on named workloads, and in a sweep over the shapes of an input."""

from __future__ import annotations

import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from benchmarks.races import GNU, OURS, SAME_RESOURCES, SORTS, TWO_THREADS, shell
from benchmarks.timing import (
    ENVIRONMENT,
    OUTPUT,
    ROUNDS,
    Command,
    Measured,
    measure,
    print_table,
    race,
)
from benchmarks.workloads import ALPHANUMERIC, FOLDER, tiny_files, workload

_SWEEP_BYTES = 60_000_000


def _works() -> Iterator[tuple[str, Command]]:
    for name, options in {**SORTS, "numbers": ("-n",), "weblog": (), "ordered": ()}.items():
        yield name, (*options, workload(name))
    ordered, long = workload("ordered"), workload("long")
    long_in_order = _made("long-in-order", (*GNU, long))
    eighths = [_made(f"ordered-{n}", ("awk", f"NR % 8 == {n}", ordered)) for n in range(8)]
    yield "ordered, `-m` of eight", ("-m", *eighths)
    yield "ordered, `-c`", ("-c", ordered)
    yield "long", (long,)
    yield "long, `-S 10M`", ("-S10M", long)
    yield "long, `-f`", ("-f", long)
    yield "long, `-c`", ("-c", long_in_order)
    yield "long, `-mu`", ("-mu", long_in_order, long_in_order)
    yield "1,000 files of one line", sorted(tiny_files().iterdir())


def _made(name: str, command: Command) -> Path:
    path = FOLDER / name
    if not path.exists():
        with path.with_suffix(".part").open("wb") as file:
            subprocess.run(command, stdout=file, env=ENVIRONMENT, check=True)
        path.with_suffix(".part").rename(path)
    return path


def _with(tool: Command, arguments: Command) -> Command:
    """Of several sizes both take the largest, so one among the arguments replaces the usual."""
    program, *usual = tool
    has_size = any(str(word).startswith("-S") for word in arguments)
    return (program, TWO_THREADS, *arguments) if has_size else (program, *usual, *arguments)


def _ratio(results: dict[str, Measured], peer: str) -> str:
    return f"{results[peer].seconds / results['ours'].seconds:.2f}x" if peer in results else ""


def gnu() -> None:
    """NEW_GNU_SORT may name the binary of a later version."""
    tools: dict[str, Command] = {"ours": OURS, "gnu": GNU}
    newer = {"newer": (path, *GNU[1:])} if (path := os.environ.get("NEW_GNU_SORT")) else {}
    rows = []
    for work, arguments in _works():
        to_file = () if "-c" in arguments else ("-o", OUTPUT)
        commands = {name: _with(tool, (*to_file, *arguments)) for name, tool in tools.items()}
        written = race(commands, output=Path(os.devnull) if to_file else OUTPUT)
        commands = {name: _with(tool, arguments) for name, tool in (tools | newer).items()}
        dropped = race(commands, same_output=False, output=Path(os.devnull))
        ours = dropped["ours"]
        rows.append(
            (
                *(work, f"{ours.seconds:.2f} s", f"{ours.cpu_seconds / ours.seconds:.2f}"),
                *(_ratio(dropped, "gnu"), _ratio(written, "gnu"), _ratio(dropped, "newer")),
            )
        )
    print_table(("Work", "Time", "Cores busy", "Ratio", "With `-o`", "A later GNU sort"), rows)


def serial() -> None:
    rows = []
    for name, options in {**SORTS, "numbers": ("-n",), "weblog": (), "tera-4g": ()}.items():
        arguments: Command = (*SAME_RESOURCES, *options, workload(name))
        command = (sys.executable, "-m", "benchmarks.serial_share", *arguments)
        share = median(float(measure(command, Path(os.devnull)).log) for _ in range(ROUNDS))
        speedups = (f"{1 / (share + (1 - share) / cores):.1f}x" for cores in (8, 16))
        rows.append((name, f"{share:.1%}", *speedups))
    print_table(("Work", "Serial", "Predicted gain on 8 cores", "On 16"), rows)


def compressed() -> None:
    rows = []
    for suffix, tool in ("gz", "gzip"), ("zst", "zstd"):
        path = _made(f"urls.{suffix}", (tool, "-c", workload("urls")))
        results = race({"ours": (*OURS, path), "gnu": shell((tool, "-dc", path), GNU)})
        rows.append((path.name, f"{results['ours'].seconds:.2f} s", _ratio(results, "gnu")))
    print_table(("Input", "Time", "Ratio to unpacking into GNU sort"), rows)


class Shape(NamedTuple):
    length: int = 40  # of a record
    distinct: int | None = None  # how many different records there are
    shared: float = 0  # the part of each record that all have in common
    order: str = "random"
    options: tuple[str, ...] = ()

    def __str__(self) -> str:
        changed = [
            (name, each)
            for name, each in self._asdict().items()
            if each != self._field_defaults[name]
        ]
        return ", ".join(
            " ".join(each) if name == "options" else f"{name} {each}" for name, each in changed
        )

    def records(self) -> bytes:
        """Each is a field of letters and digits, a blank, and one that starts with a number."""
        random, count = np.random.default_rng(1), _SWEEP_BYTES // self.length
        rows = ALPHANUMERIC[
            random.integers(62, size=(self.distinct or count, self.length), dtype=np.uint8)
        ]
        middle = self.length // 2
        rows[:, middle + 1 : middle + 7] %= 10
        rows[:, middle + 1 : middle + 7] += ord("0")
        rows[:, : int(self.length * self.shared)] = ord("x")
        rows[:, middle], rows[:, -1] = ord(" "), ord("\n")
        lines = rows.view(f"S{self.length}").ravel()
        if self.distinct:
            lines = lines[random.integers(self.distinct, size=count)]
        if self.order != "random":
            lines = np.sort(lines)[:: -1 if self.order == "descending" else 1]
        return bytes(lines.tobytes())


_OPTIONS = (
    "-r",
    "-u",
    "-f",
    "-k2",
    "-k2,2n",
    "-k2,2g",
    "-k2,2h",
    "-k1,1V",
    "-k1,1d",
    "-s -k1.1,1.1",
)
_SHAPES = [
    *(Shape(length) for length in (4, 16, 200, 2000, 30_000, 500_000)),
    *(Shape(length, distinct) for length in (40, 2000) for distinct in (1, 100)),
    *(Shape(length, shared=0.95) for length in (200, 2000, 30_000)),
    *(Shape(length, order=order) for length in (40, 2000) for order in ("ascending", "descending")),
    *(Shape(length, options=tuple(each.split())) for length in (40, 2000) for each in _OPTIONS),
    *(
        Shape(length, options=(f"-S{size}",))
        for length in (40, 2000)
        for size in ("1M", "10M", "1G")
    ),
]


def sweep() -> None:
    path, ratios = FOLDER / "sweep", {}
    for shape in _SHAPES:
        path.write_bytes(shape.records())
        arguments: Command = (*shape.options, path)
        results = race({"ours": _with(OURS, arguments), "gnu": _with(GNU, arguments)})
        ratios[shape] = results["gnu"].seconds / results["ours"].seconds
    path.unlink()
    worst_first = sorted(ratios, key=lambda shape: ratios[shape])
    print_table(("Shape", "Ratio"), ((shape, f"{ratios[shape]:.2f}x") for shape in worst_first))
