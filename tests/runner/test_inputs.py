"""A job's readers against a plain one, and inputs that change while they are read."""

import gzip
import os
import random
import re
from pathlib import Path

import pytest

from streamsort.base.errors import StorageError
from streamsort.engine.chunks import converted, pairs_of, read_chunks
from streamsort.hadoop import names
from streamsort.hadoop.job_settings import WHOLE_LINES
from streamsort.hadoop.properties import Properties
from streamsort.runner import split_reader
from streamsort.runner.pairs import PAIRS
from streamsort.runner.streaming import Streaming

BOM = b"\xef\xbb\xbf"
PIECES = [b"\n", b"\r", b"\r\n", b"\t", b",", b"a", b"bc", b"\0", b"\xff", BOM, b"x" * 150]


def reference(data, delimiter=None, limit=None, bom=BOM):
    """Each line's offset and text."""
    end = re.escape(delimiter) if delimiter else rb"\r\n|\r|\n"
    start = len(bom) if data.startswith(bom) else 0
    records = []
    for line in re.compile(rb"(?s)(.*?)(?:%b|\Z)" % end).finditer(data, start):
        if line[0] and (limit is None or len(line[0]) < limit):
            records.append((line.start() if line.start() > start else 0, line[1]))
    return records


def any_bytes(rng):
    pieces = rng.sample(PIECES, rng.randint(1, len(PIECES)))
    return rng.choice([b"", b"", BOM]) + b"".join(rng.choices(pieces, k=rng.randrange(16)))


def plan(path, properties=None, input_class=None):
    pairs = [(name, str(value)) for name, value in (properties or {}).items() if value is not None]
    return Streaming(
        [path], "out", Properties(pairs), "cat", input_class=input_class, parallel=1
    ).job()


def read(job, splits):
    chunks = (chunk for split in splits for chunk in job.input_format.read(split, lambda _: None))
    return list(pairs_of(converted(chunks, PAIRS)))


def keys(job, splits):
    return [key for key, _ in read(job, splits)]


@pytest.mark.parametrize(
    "input_class",
    [names.TEXT_INPUT, names.KEY_VALUE_INPUT, names.N_LINE_INPUT, names.COMBINED_INPUT],
)
def test_any_bytes_in_any_splits_give_the_plain_readers_records(input_class, monkeypatch):
    rng = random.Random(input_class)
    for _ in range(500):
        data, path = any_bytes(rng), "in"
        if input_class != names.N_LINE_INPUT and rng.random() < 0.1:
            path = "in.gz"
        Path(path).write_bytes(data if path == "in" else gzip.compress(data))
        monkeypatch.setattr(split_reader, "CHUNK_SIZE", rng.choice([4, 5, 8, 64, 4096]))
        monkeypatch.setattr(split_reader, "SEARCH_SIZE", rng.choice([1, 2, 3, 4096]))
        delimiter = rng.choice([None, None, None, "\n", "\r", ",", "\n\n", "\r\n", "aa", ",a,"])
        limit = rng.choice([None, None, rng.randrange(6)])
        ignore_key, lines_each = rng.choice([True, False]), rng.randint(1, 3)
        properties = {
            names.BLOCK_SIZE: rng.choice([1, 2, 3, 7, 100]) * (1 + len(data) // 100),
            names.LARGEST_SPLIT: rng.choice([0, 1, 3, 7]) * (1 + len(data) // 100),
            names.LINES_PER_MAP: lines_each,
            names.RECORD_DELIMITER: delimiter,
            names.LINE_LIMIT: limit,
            names.IGNORE_KEY: ignore_key,
        }
        job = plan(path, properties, input_class)

        takes_delimiter = delimiter and input_class in (names.TEXT_INPUT, names.COMBINED_INPUT)
        lines = reference(data, delimiter.encode() if takes_delimiter else None, limit)
        if input_class == names.KEY_VALUE_INPUT:
            expected = [line.partition(b"\t")[::2] for _, line in lines]
        else:
            expected = [(b"%d" % offset, line) for offset, line in lines]
        if ignore_key:
            expected = [(value, b"") for _, value in expected]
        assert read(job, job.splits) == expected, (data, properties)
        if input_class == names.N_LINE_INPUT and limit is None:
            assert {len(read(job, [split])) for split in job.splits[:-1]} <= {lines_each}


def test_a_tasks_output_in_any_pieces_gives_the_plain_readers_records():
    rng = random.Random(1)
    for _ in range(2000):
        data = any_bytes(rng)
        unread = bytearray(data)

        def read_into(buffer, unread=unread):
            count = min(len(buffer), len(unread), rng.choice([1, 2, 3, 200]))
            buffer[:count] = unread[:count]
            del unread[:count]
            return count

        format = WHOLE_LINES.replace(separator=b"\t")
        chunks = list(read_chunks(read_into, format, "the output", rng.choice([4, 9, 4096])))
        expected = [line.partition(b"\t")[::2] for _, line in reference(data, bom=b"")]
        assert list(pairs_of(chunks)) == expected, data
        assert sum(chunk.records for chunk in chunks) == len(expected)


def test_appending_at_any_moment_tears_and_repeats_no_line():
    rng = random.Random(2)
    for _ in range(400):
        data = any_bytes(rng).replace(BOM, b"") + b"last\n"
        planned = rng.randrange(1, len(data))
        Path("in").write_bytes(data[:planned])
        job = plan("in", {names.MAPS: rng.randint(1, 6)})
        # The last line may be unfinished, and then a reader must find it whole or as it was.
        moment = rng.randrange(len(job.splits) + 1)
        found = keys(job, job.splits[:moment])
        with open("in", "ab") as file:
            file.write(data[planned:])
        found += keys(job, job.splits[moment:])
        as_planned = [line for _, line in reference(data[:planned])]
        finished = [line for offset, line in reference(data) if offset < planned]
        assert found in ([finished] if moment == 0 else [finished, as_planned]), (data, planned)


def replace(path, content):
    Path("new").write_bytes(content)
    os.replace("new", path)


def rewrite(path, content):
    Path(path).write_bytes(content)
    os.utime(path, (1, 1))  # the clock may not have ticked since the file was made


CHANGES = {
    "replaced": replace,
    "rewritten": rewrite,
    "rewritten longer": lambda path, content: Path(path).write_bytes(content * 2),
    "emptied": lambda path, _: os.truncate(path, 0),
    "cut short": lambda path, _: os.truncate(path, os.path.getsize(path) - 4),
    "removed": lambda path, _: os.remove(path),
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("path", ["in", "in.gz"])
@pytest.mark.parametrize("chunks_before", [0, 1])
def test_a_changed_input_gives_the_old_records_or_is_named(change, path, chunks_before):
    pack = bytes if path == "in" else lambda data: gzip.compress(data, compresslevel=0)
    Path(path).write_bytes(pack(b"old\n" * 200_000))
    job = plan(path)
    chunks = job.input_format.read(job.splits[0], lambda _: None)
    given = [bytes(next(chunks).data) for _ in range(chunks_before)]
    CHANGES[change](path, pack(b"new\n" * 200_000))
    if chunks_before and change in ("replaced", "removed"):  # the old file is still open
        assert b"".join(given + [bytes(chunk.data) for chunk in chunks]) == b"old\n" * 200_000
    else:
        with pytest.raises(StorageError, match=re.escape(os.path.abspath(path))):
            next(chunks)


@pytest.mark.skipif(not os.path.exists("/proc/filesystems"), reason="needs Linux's /proc")
def test_a_file_that_claims_to_be_empty_is_read_whole():
    job = plan("/proc/filesystems")
    assert keys(job, job.splits) == Path("/proc/filesystems").read_bytes().splitlines()
