"""Each user's sessions, from user<TAB>seconds lines in any order.

With SORT_VALUES the shuffle delivers a user's times in order, so the reducer never holds them.
Writes user<TAB>first second<TAB>last second; half an hour of silence ends a session.
"""

from collections.abc import Iterator

from mrjob.protocol import TextProtocol

from streamsort.mrjob import Job

SILENCE = 30 * 60


class Sessions(Job):
    SORT_VALUES = True
    OUTPUT_PROTOCOL = TextProtocol

    def mapper(self, _: None, line: str) -> Iterator[tuple[str, str]]:
        if line.strip():
            user, _tab, rest = line.removeprefix("\ufeff").partition("\t")
            seconds = rest.partition("\t")[0]
            if not seconds.strip().isdecimal():
                raise ValueError(f"expected user<TAB>seconds, not {line!r}")
            yield user, f"{int(seconds):020}"  # values sort as text

    def reducer(self, user: str, times: Iterator[str]) -> Iterator[tuple[str, str]]:
        first = last = int(next(times))
        for time in map(int, times):
            if time - last > SILENCE:
                yield user, f"{first}\t{last}"
                first = time
            last = time
        yield user, f"{first}\t{last}"


if __name__ == "__main__":
    Sessions.run()
