"""A table as a real program writes it gives the table's result, or an error that names an option.

It is the same as one file, as several, and as a pipe. An ordinary table is never refused.
"""

import json
import os
import re
import threading
from collections import Counter
from pathlib import Path

import pytest
from table_writers import WRITERS, mysql_plain, postgresql_text, r_write_table, spark

from streamsort.base.errors import StreamsortError
from streamsort.cli import filter
from streamsort.cli.options import as_flags

NAMES = ("id", "key", "note", "n")
WORDS = ["tea", "jam", "black tea", "Oslo", "é", "a-b"]
ORDINARY = ["Lee, Ann", "tea; jam", "a|b", "two\nlines", "#tag", "key", "note"]
AWKWARD = [
    *('say "hi"', '"Heroes"', '5" disk', '"open', '"', '""', '"a,b"', 'a,"b'),
    *("C:\\dir", "C:\\dir\\", "a\\\\b", '\\"', "\\", "a\\,b"),
    *(
        "a\tb",
        "x\n",
        "\nx",
        "a\n\nb",
        "# note",
        "##x",
        "x\n# y",
        "id,key,note,n",
        "x\nid\tkey\tnote\tn",
    ),
    *("x\n7,tea,jam,3\ny", "x\n7\ttea\tjam\t3\ny", "a;b;c;d", "a|b|c|d"),
]
SEEDS = range(25)


class Table:
    def __init__(self, rng, writer, odd_cells):
        self.writer, self.separator = writer, rng.choice(",,\t\t;|")
        self.has_header = rng.random() < 0.6
        self.suffix = rng.choice(["", ".tsv" if self.separator == "\t" else ".csv"])
        self.order = rng.sample(range(len(NAMES)), len(NAMES))
        count, rate = rng.choice([3, 12, 150, 400]), rng.choice([0.004, 0.05, 0.3])
        cells = [cell for cell in rng.sample(odd_cells, 3) if self._can_be_told(cell)] or WORDS

        def text():
            return rng.choice(cells if rng.random() < rate else WORDS)

        ids = rng.sample(range(10_000), count)
        self.rows = [(id, text(), text(), rng.choice([None, *range(9)])) for id in ids]
        self.rows[1] = (ids[1], "tea", "jam", 1)  # or another separator might split all rows alike
        self.cuts = sorted(rng.choices(range(count + 1), k=2))

    def _can_be_told(self, cell):
        """These write some cells just as another program writes other ones."""
        if self.writer is r_write_table:
            return not re.search(r'\\([\\",]|$)', cell)
        if self.writer in (postgresql_text, mysql_plain) and cell == '""':
            return False
        if self.writer in (postgresql_text, mysql_plain) and self.separator != "\t":
            return "\\" not in cell and '"' not in cell and not re.search("[\t\n]", cell)
        return self.writer is not postgresql_text or not re.search("[\t\n]", cell)

    def text(self, rows):
        rows = [NAMES, *rows] if self.has_header else rows
        return self.writer(
            [[row[at] for at in self.order] for row in rows], self.separator
        ).encode()

    def column(self, name):
        return name if self.has_header else self.order.index(NAMES.index(name)) + 1

    def as_one_file(self):
        Path(path := f"t{self.suffix}").write_bytes(self.text(self.rows))
        return [path]

    def as_several_files(self):
        ends = [0, *self.cuts, len(self.rows)]
        for number in range(3):
            part = self.rows[ends[number] : ends[number + 1]]
            Path(f"{number}{self.suffix}").write_bytes(self.text(part))
        return [f"{number}{self.suffix}" for number in range(3)]

    def as_pipe(self):
        Path(path := f"pipe{self.suffix}").unlink(missing_ok=True)
        os.mkfifo(path)
        threading.Thread(target=Path(path).write_bytes, args=[self.text(self.rows)]).start()
        return [path]


def outcome(options, paths):
    """The output, or None for a refusal."""
    try:
        filter.run([*options, "-o", "answer", *paths])
    except StreamsortError as error:
        message = as_flags(error.unworded)
    else:
        return Path("answer").read_bytes()
    assert re.search(r"--quotes|-t |--header", message), message
    return None


def check(table, *options):
    """Whether every question was answered."""
    id, key, n = map(table.column, ("id", "key", "n"))
    totals = Counter()
    for _, word, _, number in table.rows:
        totals[word] += number or 0

    def is_sorted(output):
        return output == table.text(sorted(table.rows))

    def is_filtered(output):
        return output == table.text([row for row in table.rows if row[1] == "tea"])

    def is_summed_up(output):
        found = [list(json.loads(line).values()) for line in output.splitlines()]
        return {word: total or 0 for word, total in found} == totals and len(found) == len(totals)

    questions = {
        is_sorted: [f"--by={id}"],
        is_filtered: [f"--where={key}=tea"],
        is_summed_up: [f"--by={key}", f"--combine=sum({n})", "--to=jsonl"],
    }
    is_answered = True
    for is_right, question in questions.items():
        forms = (table.as_one_file, table.as_several_files, table.as_pipe)
        one, *others = (outcome([*question, *options], form()) for form in forms)
        assert others == [one, one], question
        assert one is None or is_right(one), question
        is_answered &= one is not None
    return is_answered


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("seed", SEEDS)
def test_an_awkward_table_is_read_rightly_or_refused_until_it_is_described(rng, writer, seed):
    table = Table(rng, writer, AWKWARD + ORDINARY)
    if not check(table):
        escapes_nothing = writer is spark and b'"' not in table.text(table.rows)
        quotes = "none" if escapes_nothing else WRITERS[writer]
        assert check(table, "--quotes", quotes, "-t", table.separator)


@pytest.mark.parametrize("writer", WRITERS)
@pytest.mark.parametrize("seed", SEEDS[::2])
def test_an_ordinary_table_is_never_refused(rng, writer, seed):
    assert check(Table(rng, writer, ORDINARY))
