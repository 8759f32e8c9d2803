"""The mean of each key, from key<TAB>number lines.

A mean of means is wrong, so the combiner passes on a sum and a count.
"""

import math
from collections.abc import Iterator

from mrjob.protocol import TextProtocol
from mrjob.step import MRStep

from streamsort.mrjob import Job

Tally = tuple[float, int]


def add_up(tallies: Iterator[Tally]) -> Tally:
    total, count = 0.0, 0
    for subtotal, subcount in tallies:
        total, count = total + subtotal, count + subcount
    return total, count


class MeanPerKey(Job):
    OUTPUT_PROTOCOL = TextProtocol

    def configure_args(self) -> None:
        super().configure_args()
        self.add_passthru_arg("--no-combiner", action="store_true", help="shuffle every value")

    def steps(self) -> list[MRStep]:
        combiner = None if self.options.no_combiner else self.combiner
        return [MRStep(mapper=self.mapper, combiner=combiner, reducer=self.reducer)]

    def mapper(self, _: None, line: str) -> Iterator[tuple[str, Tally]]:
        key, _tab, text = line.removeprefix("\ufeff").partition("\t")
        if not line.strip():
            return
        try:
            number = float(text)
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise ValueError(f"expected key<TAB>number, not {line!r}")
        yield key, (number, 1)

    def combiner(self, key: str, tallies: Iterator[Tally]) -> Iterator[tuple[str, Tally]]:
        yield key, add_up(tallies)

    def reducer(self, key: str, tallies: Iterator[Tally]) -> Iterator[tuple[str, str]]:
        total, count = add_up(tallies)
        yield key, f"{total / count:.12g}"  # later digits depend on the order of the additions


if __name__ == "__main__":
    MeanPerKey.run()
