"""streamsort-run. tests/cluster compares it with Hadoop; this needs no Java."""

import io
import os
import random
import tarfile
import zipfile
from pathlib import Path

import pytest
from support import (
    RUN,
    defines,
    hadoop_counters,
    limited,
    lines,
    numbered,
    parts,
    run,
    streamsort,
    succeed,
)

CAT = ("-mapper", "cat", "-reducer", "cat")
IO = ("-input", "in", "-output", "out")
SUM = "streamsort --combine sum --as-combiner"


@pytest.fixture(autouse=True)
def _input(_in_own_folder):
    Path("in").write_bytes(b"b\t1\na\t2\nb\t3\nb\t8\n")


def failure(*arguments, status=1):
    result = run(RUN, *arguments)
    assert result.returncode == status, result.stderr
    assert not [name for name in os.listdir() if name == "out" or name.startswith(".streamsort")]
    return result.stderr.decode()


@pytest.mark.parametrize("combiner", [(), ("-combiner", SUM)])
def test_a_job_agrees_with_the_filter(combiner):
    Path("in").write_bytes(lines(numbered(200_000, keys=50)))
    tuning = defines(io_sort_mb=1, io_sort_factor=2, mapred_map_tasks=3)
    result = succeed(
        RUN, *tuning, *IO, "-mapper", "cat", *combiner, "-reducer", SUM, "-numReduceTasks", 2
    )
    streamsort("--combine=sum", "--partitions=2", "--output-dir=expected", "in")
    assert parts("out") == parts("expected")
    counters = hadoop_counters(result.stderr)
    assert counters["Map input records"] == counters["Map output records"] == 200_000
    assert counters["Reduce input groups"] == counters["Reduce output records"] == 50
    assert counters["Spilled Bytes"] > counters["Reduce shuffle bytes"] > 0
    assert (counters["Reduce input records"] < 1000) == bool(combiner)


@pytest.mark.parametrize("seed", range(4))
def test_splits_give_each_line_to_one_task(seed):
    rng = random.Random(seed)
    records = [b"%d" % n * rng.choice([1, 1, 9]) for n in range(12)]
    ended = b"".join(record + rng.choice([b"\n", b"\r\n", b"\r"]) for record in records)
    Path("in").write_bytes(b"\xef\xbb\xbf" + ended[: -(seed % 2) or None])
    succeed(RUN, "-Dmapreduce.job.maps=23", *IO, *CAT, preexec_fn=limited(nofile=40))
    assert parts("out")["part-00000"] == lines(record + b"\t" for record in sorted(records))


def test_a_failing_task_is_named_with_its_input_and_stderr():
    message = failure(*IO, "-mapper", "sh -c 'seq 100 >&2; echo reporter:status:x >&2; exit 7'")
    assert f"_m_000000 on {Path.cwd()}/in:0+16 failed" in message
    assert "exited with status 7" in message
    assert message.endswith("  99\n  100\n")
    assert "  50\n" not in message


def test_names_and_values_stay_text():
    name, value = """a b'"$(touch x)\n${y},[*""", "one two $HOME 'x'\nthree"
    Path(name).write_bytes(b"line\n")
    Path("show").write_text('printf "%s|" "$mapreduce_map_input_file" "$V" "$p" | od -An -v -tx1')
    options = (
        f"-Dp={value}",
        "-files",
        "show",
        "-files",
        name,
        "-input",
        name,
        "-output",
        f"{name}.out",
    )
    succeed(RUN, *options, "-cmdenv", f"V={value}", "-mapper", "show", "-reducer", "NONE")
    shown = bytes.fromhex(Path(f"{name}.out/part-00000").read_text()).decode()
    assert shown == f"file:{Path.cwd()}/{name}|{value}|{value}|"
    assert not os.access("show", os.X_OK)


@pytest.mark.parametrize("kind", ["zip", "tar", "link.tar"])
def test_archives_cannot_unpack_outside_their_folder(kind):
    outside = f"{'../' * 20}{Path.cwd()}/escaped"
    if kind == "zip":
        with zipfile.ZipFile("a.zip", "w") as archive:
            archive.writestr(outside, "x")
    else:
        with tarfile.open(f"a.{kind}", "w") as archive:
            link = tarfile.TarInfo("link")
            link.type, link.linkname = tarfile.SYMTYPE, str(Path.cwd())
            for member in (
                [tarfile.TarInfo(outside)]
                if kind == "tar"
                else [link, tarfile.TarInfo("link/escaped")]
            ):
                archive.addfile(member, io.BytesIO())
    assert "cannot unpack" in failure("-archives", f"a.{kind}", *IO, *CAT)
    assert not Path("escaped").exists()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (("-libjars", "x.jar"), "'-libjars' is not supported"),
        (("-inputreader", "x"), "'-inputreader' is not supported"),
        (("-mapper=cat",), "is not an option"),
        (("-Dx=1", *CAT), "only before the other options"),
        (("-mapper", "com.example.Map"), "'com.example.Map'"),
        (("-inputformat", "SequenceFileInputFormat", *CAT), "SequenceFileInputFormat"),
        (("-outputformat", "a.b.C", *CAT), "'a.b.C'"),
        (("-io", "json", *CAT), "not 'json'"),
        (("-reducer", "cat"), "add -mapper cat"),
        (("-file", "absent", *CAT), "cannot ship 'absent'"),
        (("-mapper", "tac", *CAT), "given twice"),
    ],
)
def test_the_rest_is_refused_by_name(options, message):
    assert message in failure(*IO, *options)


def test_folders_inside_folders_need_asking_for():
    os.makedirs("tree/deep")
    os.rename("in", "tree/deep/in")
    options = ("-input", "tree", "-output", "out", *CAT)
    assert "recursive=true" in failure(*options)
    succeed(RUN, "-Dmapred.input.dir.recursive=true", *options)
    assert len(parts("out")["part-00000"]) == 16


def test_missing_input_and_existing_output_exit_5():
    assert "'absent' does not exist" in failure(
        "-input", "absent", "-output", "out", *CAT, status=5
    )
    os.mkdir("kept")
    Path("kept/mine").touch()
    assert "already exists" in failure("-input", "in", "-output", "kept", *CAT, status=5)
    assert os.listdir("kept") == ["mine"]


def test_check_combiner():
    Path("mean").write_text(
        "env -u mapreduce_task_ismap -u mapred_task_is_map streamsort --combine mean"
    )
    options = ("--check-combiner", "-files", "mean", *IO, "-mapper", "cat", "-reducer", "mean")
    assert "the key 'b'" in failure(*options, "-combiner", "mean")
    succeed(RUN, *options, "-combiner", "streamsort --combine mean --as-combiner")
    assert parts("out") == {"part-00000": b"a\t2\nb\t4\n"}
