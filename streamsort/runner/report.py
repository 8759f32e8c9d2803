"""--stats: what a job did, where its time went, and what held it back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from streamsort.base.errors import quoted
from streamsort.engine import stats
from streamsort.runner.engine import Finished
from streamsort.runner.job import Job
from streamsort.runner.task import Spent

# A key, a partition or a task with this share of the whole is worth a sentence.
_LION_SHARE = 0.5
_LEAST_SECONDS_WORTH_SHARING = 0.5
_ADVICE = {
    Spent.USER_CODE: "only faster code or more cores would shorten it much",
    Spent.PROTOCOLS: "try fewer or simpler records, or the default JSON protocol",
    Spent.STARTING: "try fewer, larger input files, or less work at the top of the script",
    Spent.SHUFFLE: "try a combiner, or smaller records",
}


def report(title: str, job: Job, finished: Finished) -> str:
    tasks = _plural(len(finished.maps), "map task")
    if finished.reduces:
        tasks += f" and {_plural(len(finished.reduces), 'reduce task')}"
    spent = _time_spent(finished)
    return "\n".join(
        [
            f"{title} took {finished.seconds:.2f} s, in {tasks}.",
            *(f"  {label:<12}{text}" for label, text in _rows(job, finished, spent)),
            *(f"  {sentence}" for sentence in _bottlenecks(job, finished, spent)),
        ]
    )


def _time_spent(finished: Finished) -> dict[Spent, float]:
    """Added up over the tasks."""
    totals: dict[Spent, float] = defaultdict(float, {Spent.USER_CODE: 0.0})
    for outcome in (*finished.maps, *finished.reduces):
        for kind, seconds in outcome.spent.items():
            totals[kind] += max(0.0, seconds)
        if Spent.PROTOCOLS not in outcome.spent:  # of a command, only processor time is known
            totals[Spent.USER_CODE] += max(0.0, outcome.seconds - sum(outcome.spent.values()))
    return {kind: totals[kind] for kind in Spent if kind in totals}


def _rows(job: Job, finished: Finished, spent: dict[Spent, float]) -> Iterator[tuple[str, str]]:
    counts = finished.counters
    mapped, mapped_bytes = counts[stats.MAP_OUTPUT_RECORDS], counts[stats.MAP_OUTPUT_BYTES]
    yield "Time", ", ".join(f"{kind.value} {seconds:.2f} s" for kind, seconds in spent.items())
    yield "In", _amount(counts[stats.MAP_INPUT_RECORDS], counts[stats.BYTES_READ])
    if finished.reduces:
        left = counts[stats.REDUCE_INPUT_RECORDS]
        yield "Mapped", _amount(mapped, mapped_bytes)
        saved = f"saved {_percent(mapped - left, mapped)} of the records"
        yield "Combiner", saved if job.combiner else "none"
        yield "Shuffled", _amount(left, counts[stats.REDUCE_SHUFFLE_BYTES])
    written = counts[stats.REDUCE_OUTPUT_RECORDS] if finished.reduces else mapped
    yield "Out", _amount(written, counts[stats.BYTES_WRITTEN])
    if sizes := _partition_sizes(finished):
        yield "Spills", f"{counts[stats.SPILLS]:,}"
        smallest, largest = (_plural(size, "record") for size in (min(sizes), max(sizes)))
        yield "Partitions", f"smallest {smallest}, largest {largest}"
    for rank, (key, count) in enumerate(finished.commonest_keys):
        text = f"{quoted(key, 60)} has {_plural(count, 'record')} ({_percent(count, mapped)})"
        yield "" if rank else "Top keys", text


def _bottlenecks(job: Job, finished: Finished, spent: dict[Spent, float]) -> Iterator[str]:
    yield from _uneven_records(job, finished)
    yield from _idle_cores(job, finished)
    most = max(spent, key=lambda kind: spent[kind])
    share = _percent(spent[most], sum(spent.values()))
    yield f"The largest share of the time, {share}, went to {most.value}; {_ADVICE[most]}."


def _uneven_records(job: Job, finished: Finished) -> Iterator[str]:
    sizes, mapped = _partition_sizes(finished), finished.counters[stats.MAP_OUTPUT_RECORDS]
    if not (sizes and finished.commonest_keys):
        return
    key, count = finished.commonest_keys[0]
    if count > _LION_SHARE * mapped:
        remedy = "a combiner, or a longer key, would spread the work"
        if job.combiner:
            remedy = "only the combiner keeps them from a single reducer"
        yield f"One key, {quoted(key, 60)}, has {_percent(count, mapped)} of the records; {remedy}."
    elif max(sizes) * len(sizes) > (1 + _LION_SHARE) * sum(sizes):
        share = _percent(max(sizes), sum(sizes))
        yield f"Partition {sizes.index(max(sizes))} of {len(sizes)} has {share} of the records."


def _idle_cores(job: Job, finished: Finished) -> Iterator[str]:
    def is_long(seconds: float) -> bool:
        return seconds > max(_LION_SHARE * finished.seconds, _LEAST_SECONDS_WORTH_SHARING)

    if job.capacity.cores == 1:
        return
    if len(finished.reduces) == 1 and is_long(finished.reduces[0].seconds):
        share = _percent(finished.reduces[0].seconds, finished.seconds)
        more = f"-D mapreduce.job.reduces={job.capacity.cores}"
        yield f"The one reducer ran alone for {share} of the time; {more} would use every core."
    times = [outcome.seconds for outcome in finished.maps]
    if times and is_long(2 * max(times) - sum(times)):
        split = job.splits[times.index(max(times))]
        yield f"One map task, on {split}, ran alone for most of the time."


def _partition_sizes(finished: Finished) -> list[int]:
    return [outcome.counters[stats.REDUCE_INPUT_RECORDS] for outcome in finished.reduces]


def _amount(records: int, size: int) -> str:
    return f"{_plural(records, 'record')}, {_plural(size, 'byte')}"


def _plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _percent(part: float, whole: float) -> str:
    """Only the whole is 100%."""
    percent = round(100 * part / whole) if whole else 0
    return f"{min(percent, 99) if part < whole else percent}%"
