"""The shortcut for regular files, whose oracle is the shuffle of the same bytes as a stream."""

import gzip
import os
import random
import subprocess
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from record_support import output_of
from support import (
    SANITIZED,
    STREAMSORT,
    lines,
    peak_mib,
    refusal,
    run,
    streamsort,
    succeed,
    with_stats,
)

from streamsort import StorageError
from streamsort._core import JoinedFiles, Stretch
from streamsort.cli.arguments import Arguments
from streamsort.cli.record_options import query_about_records
from streamsort.engine import file_sort
from streamsort.engine.budget import Budget
from streamsort.engine.chunks import read_chunks
from streamsort.engine.delivery import render
from streamsort.engine.file_check import check_file
from streamsort.engine.file_sort import sort_files
from streamsort.engine.presorted import Disorder, Source, require_sorted
from streamsort.engine.resources import Resources
from streamsort.engine.spills import SpillStore
from streamsort.engine.stats import RECORDS_IN, SPILLED_BYTES, Stats
from streamsort.records.sorters import BUILT_IN
from streamsort.system.files_of_lines import open_files_of_lines
from streamsort.system.reading import open_input

OPTIONS = [
    *("", "-r", "-u", "-f", "-fu", "-d", "-ir", "-n", "-V", "-z", "--order=gnu", "--key-fields=2"),
    *("-k2", "-k2,2r -k1,1f", "-s -k1.1,1.1", "-u -k1.1,1.2", "-k1.130", "-t, -k2,2n -k3", "-ru"),
]


def query_for(options):
    query, _, _ = query_about_records(Arguments(options.split()), ["f"])
    return query


def keying_and_unique(query):
    return query.about.keying, query.is_unique


def resources_for(memory, threads):
    stats = Stats()
    return Resources(Budget(memory, threads), BUILT_IN["radix"], SpillStore(stats), stats)


def joined(batches):
    return b"".join(bytes(piece) for pieces, _ in batches for piece in pieces)


def by_stream(paths, query):
    def chunks(path):
        with open_input(path) as read:
            yield from read_chunks(read, query.about.keying.format, path, 1 << 16)

    resources = resources_for(1 << 26, 0)
    return joined(render(output_of(query, [Source(chunks(path)) for path in paths], resources)))


def start_shortcut(paths, query, resources, may_read_again=True):
    files = open_files_of_lines(paths, query.about.keying.format.terminator, drop_bom=False)
    return sort_files(files, *keying_and_unique(query), resources, may_read_again)


def awkward_text(rng, length, terminator):
    """Lines that share starts of every length around that of a proxy's key, and often are equal."""
    alphabet = b"aAb1. ,\t\r\0\1\n\xff".replace(terminator, b"")

    def noise(size):
        return rng.randbytes(size).translate((alphabet * 256)[:256])

    stems = [noise(200) for _ in range(8)] + [b"a" * 200, b"A" * 200]
    tails = [noise(rng.randrange(2 * length)) for _ in range(40)]
    cuts = [0, 1, 5, 126, 127, 128, 129, 200] if length > 1000 else range(9)
    records, size = [], 0
    while size < 400_000:
        records.append(rng.choice(stems)[: rng.choice(cuts)] + rng.choice([b"", *tails]))
        size += len(records[-1]) + 1
    return terminator.join(records) + rng.choice([b"", terminator])


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("length", [20, 2500, 40_000])
def test_the_shortcut_gives_what_the_shuffle_gives(options, length):
    rng, query, paths = random.Random(f"{options}{length}"), query_for(options), ["a", "b"]
    for path in paths:
        Path(path).write_bytes(awkward_text(rng, length, query.about.keying.format.terminator))
    expected = by_stream(paths, query)
    for memory, threads in (1 << 16, 0), (1 << 18, 2), (1 << 26, 3):
        for may_read_again in True, False:
            resources = resources_for(memory, threads)
            with closing(resources.store):
                assert joined(start_shortcut(paths, query, resources, may_read_again)) == expected


def disorder_found_by(check):
    try:
        check()
    except Disorder as disorder:
        return disorder.place, disorder.record
    return None


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("length", [20, 40_000])
def test_the_shortcut_finds_the_disorder_that_a_stream_finds(options, length):
    rng, query = random.Random(f"{options}{length}"), query_for(options)
    terminator = query.about.keying.format.terminator

    def by_shortcut():
        files = open_files_of_lines(["f"], terminator, drop_bom=False)
        assert check_file(files, "f", *keying_and_unique(query), resources_for(1 << 26, 3))

    def as_stream():
        with open_input("f") as read:
            chunks = read_chunks(read, query.about.keying.format, "f", 1 << 16)
            list(require_sorted(chunks, query.about.keying.encoder(), 1 << 16, query.is_unique))

    Path("f").write_bytes(awkward_text(rng, length, terminator))
    in_order = by_stream(["f"], query.replace(is_unique=False))  # with any repeats, even under -u
    first_line = in_order[: in_order.index(terminator) + 1]
    cut = in_order.index(terminator, rng.randrange(len(in_order))) + 1
    for text in in_order, in_order[:cut] + first_line + in_order[cut:], in_order + first_line:
        Path("f").write_bytes(text)
        assert disorder_found_by(by_shortcut) == disorder_found_by(as_stream)
    assert disorder_found_by(by_shortcut)


def test_stretches_of_any_size_take_each_line_once():
    texts, files = [b"\n\nab\nc", b"defgh\n\n", b"i"], JoinedFiles(ord("\n"))
    for text in texts:
        Path(text.hex()).write_bytes(b"--" + text)
        with open(text.hex(), "rb") as file:
            files.add(file.fileno(), 2, 2 + len(text))
    for size in range(1, len(files) + 2):
        found = b""
        for start in range(0, len(files), size):
            stretch = Stretch(
                files, start, start + size, query_for("").about.keying.encoder(), False
            )
            while stretch.load_frames():
                found += bytes(stretch.take_frame().render())
        assert found == b"\n\nab\nc\ndefgh\n\ni\n"


@pytest.mark.parametrize("options", ["", "-u"])
def test_a_check_names_the_first_disorder_wherever_it_is(options):
    def check(records):
        Path("f").write_bytes(lines(records))
        files = open_files_of_lines(["f"], b"\n", drop_bom=False)
        return check_file(
            files, "f", *keying_and_unique(query_for(options)), resources_for(1 << 26, 3)
        )

    records = [b"%02d" % n * (1000 if n != 30 else 60_000) for n in range(60)]
    assert check(records)
    for index in range(1, len(records)):
        wrong = records[index - 1] if options else records[index - 1][:-1]
        with pytest.raises(Disorder) as caught:
            check([*records[:index], wrong, *records[index:], b""])
        assert (caught.value.place, caught.value.record) == (f"f:{index + 1}", wrong + b"\n")


def test_a_large_file_is_checked_as_gnu_sort_checks_it():
    records = [b"%08d" % n for n in range(1_500_000)]
    Path("sorted").write_bytes(lines(records))
    Path("not").write_bytes(lines([*records[:1_200_000], b"0", *records[1_200_000:]]))
    for path in "sorted", "not":
        ours, gnu = run(STREAMSORT, "-c", path), run("sort", "-c", path)
        assert (ours.returncode, ours.stderr.removeprefix(b"stream")) == (
            gnu.returncode,
            gnu.stderr,
        )


def long_lines(count=3000, length=3000):
    rng = random.Random(1)
    return [rng.randbytes(length // 2).hex().encode() for _ in range(count)]


def test_long_lines_do_not_spill():
    Path("f").write_bytes(lines(long_lines()))
    resources = resources_for(4 << 20, 2)
    assert joined(start_shortcut(["f"], query_for(""), resources)) == lines(sorted(long_lines()))
    assert resources.stats.counts[RECORDS_IN] == 3000
    assert resources.stats.counts[SPILLED_BYTES] == 0


@pytest.mark.parametrize(("length", "spills"), [(3000, True), (300_000, False)])
def test_only_very_long_lines_are_fetched_from_a_file_too_large_to_cache(
    length, spills, monkeypatch
):
    records = long_lines(9_000_000 // length, length)
    Path("f").write_bytes(lines(records))
    resources = resources_for(4 << 20, 2)
    monkeypatch.setattr(file_sort, "limits", SimpleNamespace(usable_memory=lambda: 1 << 20))
    with closing(resources.store):
        assert joined(start_shortcut(["f"], query_for(""), resources)) == lines(sorted(records))
    assert (resources.stats.counts[SPILLED_BYTES] > 0) == spills


@pytest.mark.skipif(SANITIZED, reason="a sanitizer makes a gigabyte slow")
@pytest.mark.parametrize(("before", "options"), [(0, ()), (99_999, ()), (99_999, ("-c",))])
def test_a_line_past_the_limit_is_named(before, options):
    Path("f").write_bytes(b"\n" * before)
    os.truncate("f", before + 2**30 + 2**20)
    assert f"f:{before + 1}: the record is past the limit of 1 GiB" in refusal(*options, "f")
    assert peak_mib(STREAMSORT, *options, "f", status=2) < 124


def test_a_reducer_that_ends_early_ends_the_merge():
    Path("f").write_bytes(lines(long_lines(count=600_000, length=50)))
    output, stats = with_stats("f", "--reducer", "head -1")
    assert output.count(b"\n") == 1
    assert stats["records out"] < stats["records in"] / 2


@pytest.mark.parametrize("change", ["cut", "edit"])
def test_a_file_that_changes_before_its_lines_are_fetched_is_an_error(change):
    Path("f").write_bytes(lines(long_lines()))
    batches = start_shortcut(["f"], query_for(""), resources_for(1 << 24, 2))
    with open("f", "r+b") as file:
        file.seek(5_000_000)
        file.truncate() if change == "cut" else file.write(b"!")
    with pytest.raises(StorageError, match="the input 'f' changed while it was being read"):
        joined(batches)


@pytest.mark.parametrize("mode", ["wb", "r+b"])
def test_a_file_that_changes_while_it_is_read_is_an_error(mode):
    Path("f").write_bytes(b"line\n" * 100_000)
    files = open_files_of_lines(["f"], b"\n", drop_bom=False)
    with open("f", mode) as file:
        file.write(b"other")
    with pytest.raises(StorageError, match="the input 'f' changed while it was being read"):
        sort_files(
            files, *keying_and_unique(query_for("")), resources_for(1 << 26, 2), may_read_again=True
        )


def test_a_reader_of_the_output_may_overwrite_the_input():
    Path("f").write_bytes(lines(long_lines()))
    succeed("sh", "-c", """streamsort -S1M f | awk '{ print > "f" }'""")
    assert Path("f").read_bytes() == lines(sorted(long_lines()))
    Path("f").write_bytes(lines(long_lines()))
    streamsort("-S1M", "f", "--reducer", """awk '{ print > "f" }'""")
    assert Path("f").read_bytes() == lines(sorted(long_lines()))


@pytest.mark.parametrize("command", ["streamsort -o f f", "streamsort f 1<>f"])
def test_long_lines_sort_in_place(command):
    Path("f").write_bytes(lines(long_lines()))
    succeed("sh", "-c", command)
    assert Path("f").read_bytes() == lines(sorted(long_lines()))


def test_standard_input_is_read_from_where_it_stands_to_its_end():
    records = long_lines(count=200_000, length=50)
    Path("f").write_bytes(lines([b"title", *records]))
    with open("f", "rb", buffering=0) as file:
        file.seek(len(b"title\n"))
        assert subprocess.check_output([STREAMSORT], stdin=file) == lines(sorted(records))
        assert file.tell() == os.path.getsize("f")


def test_large_files_are_recognised_as_small_ones_are():
    text = lines(long_lines(count=400_000, length=50))
    Path("marked").write_bytes(b"\xef\xbb\xbf" + text)
    Path("packed").write_bytes(gzip.compress(text, 1))
    Path("wide").write_bytes(text.decode().encode("utf-16"))
    assert streamsort("marked") == streamsort("packed") == streamsort(stdin=text)
    assert "UTF-16" in refusal("wide")


@pytest.mark.parametrize(("short", "long"), [(700_000, 25_000), (1100, 85_000)])
def test_input_that_fits_does_not_spill_however_uneven_it_is(short, long):
    records = [b"%d" % (n % 10) for n in range(short)] + long_lines(count=long, length=400)
    Path("f").write_bytes(lines(records))
    output, stats = with_stats("-S48M", "--parallel=2", "f")
    assert output == lines(sorted(records))
    assert (stats["spills"], stats["records in"]) == (0, len(records))


@pytest.mark.skipif(SANITIZED, reason="a sanitizer has its own use for memory")
@pytest.mark.parametrize(
    ("size", "options"), [(1, ""), (20, "-f -k1,1 -k1"), (64, "--parallel=16 -r")]
)
def test_long_lines_that_tie_stay_within_the_memory_bound(size, options):
    records = [b"%d" % (n % 4) * 240_000 + b"%d" % (n * 7919 % 100) for n in range(500)]
    Path("f").write_bytes(lines(records))
    assert peak_mib(STREAMSORT, f"-S{size}M", *options.split(), "f") <= size + 24
    assert Path("output").read_bytes() == lines(sorted(records, reverse="-r" in options))


@pytest.mark.skipif(SANITIZED, reason="a sanitizer has its own use for memory")
@pytest.mark.parametrize("blanks", [150_000, 2_000_000])
def test_short_lines_that_the_sample_misses_stay_within_the_memory_bound(blanks):
    long = long_lines(count=25_000, length=4000)
    Path("f").write_bytes(lines([*long[:100], *[b""] * blanks, *long[100:]]))
    assert peak_mib(STREAMSORT, "-uS8M", "f") <= 8 + 24
    assert Path("output").read_bytes() == lines(sorted([b"", *long]))
