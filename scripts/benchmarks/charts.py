"""The charts in docs/."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure

from benchmarks.timing import ROOT

_COLOURS = {
    "streamsort": "#0b62a4",
    "GNU sort": "#555",
    "uutils sort": "#999",
    "Polars": "#e39b2d",
    "DuckDB": "#5aa469",
}


def draw_sorts(rows: Sequence[Sequence[str]]) -> None:
    seconds: dict[str, dict[str, float]] = {}
    for work, ours, _, peer, theirs, *_ in rows:
        seconds.setdefault(work, {"streamsort": float(ours[:-2])})[peer] = float(theirs[:-2])
    figure = Figure(figsize=(10, 2.4), layout="constrained")
    panels = figure.subplots(1, len(seconds), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (work, times) in zip(panels, seconds.items(), strict=True):
        bars = axes.barh(
            list(times), list(times.values()), color=[_COLOURS[name] for name in times]
        )
        axes.bar_label(bars, fmt="%.1f", padding=3)
        axes.set(title=work, xticks=[])
        axes.margins(x=0.25)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    panels[0].invert_yaxis()
    figure.supxlabel("Seconds on two cores; shorter is better", fontsize="medium")
    figure.savefig(ROOT / "docs" / "sorts.png", dpi=110)


def draw_algorithms(
    sizes: Sequence[int], results: Mapping[str, Mapping[str, Sequence[tuple[float, float]]]]
) -> None:
    figure = Figure(figsize=(10, 7), layout="constrained")
    grid = figure.subplots(2, len(results), sharex=True, sharey="row", squeeze=False)
    for (time, memory), (title, by_algorithm) in zip(grid.T, results.items(), strict=True):
        for name, cells in by_algorithm.items():
            time.loglog(sizes[: len(cells)], [seconds for seconds, _ in cells], ".-", label=name)
            memory.loglog(sizes[: len(cells)], [peak for _, peak in cells], ".-")
        time.set(title=title, ylabel="Sort phase, seconds")
        memory.set(xlabel="Records", ylabel="Peak RSS, MiB")
    grid[0, 0].legend()
    figure.savefig(ROOT / "docs" / "algorithms.png", dpi=100)
