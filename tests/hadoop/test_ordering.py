"""Orders and partitions. The vectors were computed by Hadoop 3.5.0's own classes."""

import json
import os
from pathlib import Path

import pytest
from support import (
    COMPARATOR,
    FIELD_PARTITIONER,
    TINY,
    limited,
    lines,
    numbered,
    parts,
    refusal,
    streamsort,
    with_stats,
)

from streamsort._core import Hash, LastResort, Partitioner
from streamsort.engine.keying import Keying
from streamsort.hadoop import names, ordering
from streamsort.hadoop.ordering import Ordering
from streamsort.hadoop.properties import Properties
from streamsort.records.formats import RecordFormat

WHOLE_LINE = RecordFormat(separator=b"", terminator=b"\xff")
IGNORED_BY_HADOOP = {"-k", "-k1,1 -s", "-rn -k2,2", "-t, -k2,2n"}


def vectors(name):
    """Without the quirks, in which docs/hadoop.md says that we differ from Hadoop."""
    rows = map(json.loads, (Path(__file__).parent / "vectors" / name).read_bytes().splitlines())
    return [row for row in rows if not row["group"].startswith("quirk-")]


def test_comparator_vectors():
    for row in vectors("comparator.jsonl"):
        properties = Properties([(names.KEY_FIELD_SEPARATOR, row["separator"])])
        if row["options"] is not None:
            properties[names.COMPARATOR] = names.FIELD_COMPARATOR
            properties[names.COMPARATOR_OPTIONS] = row["options"]
        order = Ordering.read(properties).order(WHOLE_LINE)
        assert bool(properties.ignored) == (row["options"] in IGNORED_BY_HADOOP)
        if order.fields:  # Hadoop has no last resort, so ties must be ties here too
            order = order.replace(last_resort=LastResort.NONE)
        encoder = Keying(WHOLE_LINE, order).encoder()
        blocks = [encoder.encode(key.encode() + b"\xff", 0)[0] for key in row["keys"]]
        keys = [frame_key(bytes(block)) for block in blocks]
        assert [sorted(set(keys)).index(key) for key in keys] == row["ranks"], row


def frame_key(frame):
    if frame[0] == 255:
        return frame[16 : 16 + int.from_bytes(frame[8:12], "little")]
    return frame[4 : 4 + frame[1]]


def test_partitioner_vectors(monkeypatch):
    monkeypatch.setattr(ordering, "MAX_PARTITIONS", 2**31)
    for row in vectors("partitioner.jsonl"):
        properties = Properties([(names.KEY_FIELD_SEPARATOR, row["separator"] or "")])
        if row["partitioner"] == "keyfield":
            properties[names.PARTITIONER] = FIELD_PARTITIONER
            properties[names.PARTITIONER_OPTIONS] = row["options"] or ""
        partitioner = Ordering.read(properties).partitioner(WHOLE_LINE, row["num_partitions"])
        assert [partitioner.partition(key.encode()) for key in row["keys"]] == row["partitions"], (
            row
        )


@pytest.mark.parametrize(
    "spellings",
    [
        (
            "map.output.key.field.separator",
            "mapred.text.key.comparator.options",
            "mapred.text.key.partitioner.options",
            "mapred.reduce.tasks",
        ),
        (
            names.KEY_FIELD_SEPARATOR,
            names.COMPARATOR_OPTIONS,
            names.PARTITIONER_OPTIONS,
            names.REDUCERS,
        ),
    ],
)
def test_secondary_sort_under_old_and_new_names(spellings):
    defines = [
        f"-D{n}={v}" for n, v in zip(spellings, (".", "-k1,1 -k2,2nr", "-k1,1", 2), strict=True)
    ]
    defines += [f"-D{names.SEPARATOR}=.", f"-D{names.KEY_FIELDS}=2"]
    defines += [COMPARATOR, f"-Dmapred.partitioner.class={FIELD_PARTITIONER}"]
    streamsort(*defines, "--output-dir=out", stdin=b"a.9.x\nb.1.y\na.10.z\nc.2.w\nb.3.v\n")
    assert list(parts("out").values()) == [b"b.3.v\nb.1.y\n", b"a.10.z\na.9.x\nc.2.w\n"]


def test_ten_thousand_partitions_need_few_descriptors():
    records = numbered(20_000, keys=20_000)
    options = ("--partitions=10000", "--output-dir=a/b", *TINY)
    streamsort(*options, stdin=lines(records), preexec_fn=limited(nofile=32))
    assert os.listdir() == ["a"]
    assert sorted(os.listdir("a/b")) == ["_SUCCESS", *(f"part-{n:05}" for n in range(10_000))]
    partitioner = Partitioner(10_000, Hash.BYTES)
    expected = [[] for _ in range(10_000)]
    for record in sorted(records):
        expected[partitioner.partition(record.split()[0])].append(record)
    assert list(parts("a/b").values()) == list(map(lines, expected))


def test_an_output_folder_is_whole_or_absent():
    refusal("--partitions=2", "--output-dir=out", "--reducer=grep a", stdin=b"a\nb\n")
    assert os.listdir() == []
    os.mkdir("out")
    assert "already exists" in refusal("--partitions=2", "--output-dir=out")


def test_buffer_and_merge_properties():
    data = lines(numbered(200_000))
    _, stats = with_stats("-Dio.sort.mb=1", "-Dio.sort.factor=2", "--parallel=1", stdin=data)
    assert stats["spills"] >= 8
    assert stats["merge passes"] == 4
    assert with_stats("-Dmapreduce.job.queuename=x", stdin=data)[1]["spills"] == 0


@pytest.mark.parametrize(
    ("defines", "advice"),
    [
        ([f"{names.COMPARATOR_OPTIONS}=-n"], f"add -D {names.COMPARATOR}="),
        ([COMPARATOR[2:], f"{names.COMPARATOR_OPTIONS}=-rn"], "write -nr"),
        ([COMPARATOR[2:], f"{names.COMPARATOR_OPTIONS}=-t,"], "key.field.separator=,"),
        ([COMPARATOR[2:], f"{names.COMPARATOR_OPTIONS}=-k1,1f"], "invalid key '-k1,1f'"),
        ([COMPARATOR[2:], f"{names.COMPARATOR_OPTIONS}=-k2,2n"], "output.key.fields=2"),
        ([f"{names.PARTITIONER_OPTIONS}=-k1,1"], "add -D mapred.partitioner.class="),
        ([f"{names.COMPARATOR}=com.example.Mine"], "'com.example.Mine'"),
        (["mapred.partitioner.class=KeyFieldBasedPartitioner"], f"use {FIELD_PARTITIONER}"),
        (["map.sort.class=org.apache.hadoop.util.MergeSort"], "MergeSort"),
        (["mapreduce.task.io.sort.mbs=1"], "did you mean mapreduce.task.io.sort.mb?"),
        (["stream.num.map.output.key.field=2"], "did you mean"),
        (["io.sort.mb=0.5"], "from 1 to 2047"),
        (["mapreduce.job.reduces=100001"], "limit of 100000"),
    ],
)
def test_mistakes_show_the_fix(defines, advice):
    assert advice in refusal(*(f"-D{define}" for define in defines))
