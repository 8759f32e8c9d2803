"""Count words. Run: python jobs/word_count.py -r streamsort FILE..."""

import re
from collections.abc import Iterator

from streamsort.mrjob import Job

WORD = re.compile(r"[\w']+")


class WordCount(Job):
    def mapper(self, _: None, line: str) -> Iterator[tuple[str, int]]:
        for word in WORD.findall(line.lower()):
            yield word, 1

    def reducer(self, word: str, counts: Iterator[int]) -> Iterator[tuple[str, int]]:
        yield word, sum(counts)

    combiner = reducer


if __name__ == "__main__":
    WordCount.run()
