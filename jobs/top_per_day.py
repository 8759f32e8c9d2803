"""The most requested paths of each day, from logs in Common or Combined Log Format.

Writes day<TAB>path<TAB>hits, each day in rank order, with ties going to the smaller path.
"""

import heapq
import re
from collections.abc import Iterator

from mrjob.protocol import BytesProtocol, BytesValueProtocol
from mrjob.step import MRStep

from streamsort.mrjob import Job

MONTH_NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
MONTHS = {name: f"{number:02}" for number, name in enumerate(MONTH_NAMES, start=1)}
# Its groups are the day, the month, the year and the path.
REQUEST = re.compile(
    r'\S+ \S+ [^\[]+\[(\d\d)/(\w\w\w)/(\d{4}):[^\]]+\] "[^\s"]+ ([^\s"\\]*(?:\\\S[^\s"\\]*)*)[ "]',
    re.ASCII,
)
# Keys are "day path". No task sees all the lines, so each sends its count of good ones to no day.
READABLE = " readable"


class TopPerDay(Job):
    # Paths are bytes. As Latin-1 they cross JSON unharmed, and keep their order.
    INPUT_PROTOCOL = BytesValueProtocol
    OUTPUT_PROTOCOL = BytesProtocol

    def configure_args(self) -> None:
        super().configure_args()
        self.add_passthru_arg("--top", type=int, default=50, help="paths to keep for each day")

    def steps(self) -> list[MRStep]:
        return [
            MRStep(
                mapper_init=self.start,
                mapper=self.parse,
                mapper_final=self.report,
                combiner=self.add,
                reducer=self.key_by_day,
            ),
            MRStep(reducer=self.rank),
        ]

    def start(self) -> None:
        self.readable = self.unreadable = 0

    def parse(self, _: None, line: bytes) -> Iterator[tuple[str, int]]:
        request = REQUEST.match(line.decode("latin-1"))
        if request and request[4] and (month := MONTHS.get(request[2])):
            self.readable += 1
            yield f"{request[3]}-{month}-{request[1]} {request[4]}", 1
        elif line.strip():
            self.unreadable += 1

    def report(self) -> Iterator[tuple[str, int]]:
        self.increment_counter("log", "unreadable lines", self.unreadable)
        yield READABLE, self.readable

    def add(self, key: str, hits: Iterator[int]) -> Iterator[tuple[str, int]]:
        yield key, sum(hits)

    def key_by_day(self, key: str, hits: Iterator[int]) -> Iterator[tuple[str, tuple[int, str]]]:
        day, _, path = key.partition(" ")
        yield day, (sum(hits), path)

    def rank(self, day: str, totals: Iterator[tuple[int, str]]) -> Iterator[tuple[bytes, bytes]]:
        if not day:
            if not any(lines for lines, _ in totals):
                raise ValueError("no line of the input is in Common or Combined Log Format")
            return
        best = heapq.nsmallest(self.options.top, totals, key=lambda total: (-total[0], total[1]))
        for hits, path in best:
            yield day.encode(), f"{path}\t{hits}".encode("latin-1")


if __name__ == "__main__":
    TopPerDay.run()
