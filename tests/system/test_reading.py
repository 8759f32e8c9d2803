"""Compressed, disguised and changing inputs."""

import bz2
import gzip
import lzma
import os
import random
import subprocess
import zlib
from contextlib import closing
from pathlib import Path

import pytest
from support import STREAMSORT, TINY, lines, numbered, refusal, run, streamsort, succeed

from streamsort import StorageError
from streamsort.system import codec_streams, compression
from streamsort.system.reading import InputFile

TOOLS = {".gz": "gzip", ".bz2": "bzip2", ".xz": "xz", ".zst": "zstd"}
COMPRESS = {
    ".gz": lambda data: gzip.compress(data, mtime=0),
    ".bz2": bz2.compress,
    ".xz": lambda data: lzma.compress(data, preset=0),
    ".zst": lambda data: compression.zstd().compress(data),
    ".deflate": zlib.compress,
}
SKIPPED_FRAME = b"P*M\x18\3\0\0\0abc"


def content_of(path):
    with closing(InputFile(path)) as file:
        content, buffer = b"", memoryview(bytearray(1000))
        while count := file.read_into(buffer):
            content += buffer[:count]
    return content


def named_gzip(data):
    """With every optional field in its header, as bgzip and gzip itself write some."""
    plain = COMPRESS[".gz"](data)
    return plain[:3] + b"\x1c" + plain[4:10] + b"\6\0BC\2\0xy" + b"name\0comment\0" + plain[10:]


def random_part(rng, suffix):
    compress = named_gzip if suffix == ".gz" and rng.random() < 0.5 else COMPRESS[suffix]
    stream = compress(rng.choice([b"", b"a\n", lines(numbered(rng.randrange(3000)))]))
    cut = rng.randrange(len(stream))
    kinds = {
        stream: 12,
        bytes(rng.choice([1, 3, 4, 8, 512])): 3,
        stream[:cut]: 1,
        stream[:cut] + bytes([stream[cut] ^ 0x20]) + stream[cut + 1 :]: 1,
        b"a line of text\n": 1,
        SKIPPED_FRAME: 1,
    }
    return rng.choices(list(kinds), kinds.values())[0]


@pytest.mark.parametrize("suffix", TOOLS)
@pytest.mark.parametrize("step", [7, 100, codec_streams.STEP])
def test_any_sequence_of_streams_is_read_as_the_codecs_tool_reads_it(suffix, step, monkeypatch):
    monkeypatch.setattr(codec_streams, "STEP", step)
    rng, outcomes = random.Random(f"{suffix}{step}"), set()
    for _ in range(60):
        packed = b"".join(random_part(rng, suffix) for _ in range(rng.randrange(5)))
        Path(f"in{suffix}").write_bytes(packed)
        tool = run(TOOLS[suffix], "-dc", stdin=packed)
        try:
            ours = content_of(f"in{suffix}")
        except StorageError as error:
            assert f"cannot decompress 'in{suffix}'" in str(error)  # noqa: PT017
            ours = None
        if tool.returncode == 0 and b"garbage" in tool.stderr and ours is not None:
            # Where bzip2 only warns that it dropped something, we drop nothing but zeros.
            assert ours == tool.stdout
            assert packed.endswith(b"\0")
        elif tool.returncode or b"garbage" in tool.stderr:
            assert ours is None, packed
        else:
            assert ours == tool.stdout, packed
        outcomes.add(ours is None)
    assert outcomes == {True, False}


@pytest.mark.parametrize("suffix", COMPRESS)
def test_a_damaged_later_stream_leaves_the_file_as_it_was(suffix):
    packed = COMPRESS[suffix](b"b\n") + b"X" + COMPRESS[suffix](b"a\n")[1:]
    file = Path(f"f{suffix}")
    file.write_bytes(packed)
    assert f"cannot decompress '{file}'" in refusal("-o", file, file)
    assert file.read_bytes() == packed


@pytest.mark.parametrize("suffix", COMPRESS)
def test_compressed_data_is_known_under_any_name(suffix):
    packed = COMPRESS[suffix](b"b\na\n")
    for name in ("plain", f"upper{suffix.upper()}"):
        Path(name).write_bytes(packed)
        assert streamsort("--order=gnu", name) == run("sort", name).stdout
        streamsort("-r", "-o", name, name)
        os.rename(name, f"sorted{suffix}")
        assert content_of(f"sorted{suffix}") == b"b\na\n"
    assert streamsort(stdin=packed) == b"a\nb\n"
    assert streamsort("--format=msgpack", stdin=COMPRESS[suffix](b"\x92\1\2")) == b"\x92\1\2"


@pytest.mark.parametrize(
    ("name", "packed"),
    [
        ("f", zlib.compress(b"b\na\n", 9)),
        ("f.DEFLATE", zlib.compress(b"b\na\n", 1)),
        ("f", b"^" + SKIPPED_FRAME[1:] + COMPRESS[".zst"](b"b\na\n")),
    ],
    ids=["zlib at level 9", "zlib at level 1", "zstd after a frame to skip"],
)
def test_less_common_starts_are_known_too(name, packed):
    Path(name).write_bytes(packed)
    succeed("bash", "-c", f"streamsort -o {name} {'< f' if name == 'f' else name}")
    assert Path(name).read_bytes() != b"a\nb\n"  # it stays compressed
    assert streamsort("--merge", name) == b"a\nb\n"  # which keeps the order that it finds


def test_an_integer_key_may_look_like_a_signature():
    record = b"\x1f\x8b\x08\0" + bytes(4)
    assert streamsort("--format=intwritable", stdin=record) == record


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (gzip.compress(gzip.compress(b"a\n")), "gzip"),
        (b"PK\3\4\x14\0", "zip"),
        (lzma.compress(b"a\n", lzma.FORMAT_ALONE), "lzma"),
        *(("b\né\n".encode(name), name.upper()) for name in ("utf-16", "utf-32")),
        ("b\na\n".encode("utf-16-le"), "UTF-16LE"),
        ("a long line with no end to it".encode("utf-16-be"), "UTF-16BE"),
        (gzip.compress("b\na\n".encode("utf-16")), "UTF-16"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_named(data, name):
    assert name in refusal("--combine=count", stdin=data)
    assert name in refusal("-n", stdin=data)
    assert streamsort("--order=gnu", stdin=data) == run("sort", stdin=data).stdout


def test_short_records_that_end_in_nul_are_not_utf16():
    assert streamsort("-z", stdin=b"b\0a\0" * 20) == b"a\0" * 20 + b"b\0" * 20
    assert streamsort(stdin=b"\0\t\0\n" * 20) == b"\0\t\0\n" * 20
    line = b"b\0a\0" * 20 + b"\n"
    assert streamsort("-t\\0", "-k2", stdin=line) == line


@pytest.mark.parametrize("suffix", COMPRESS)
def test_compressed_output_does_not_depend_on_the_buffer(suffix):
    data = lines(numbered(40_000))
    streamsort("-o", f"a{suffix}", stdin=data)
    streamsort("-o", f"b{suffix}", *TINY, stdin=data)
    assert Path(f"a{suffix}").read_bytes() == Path(f"b{suffix}").read_bytes()
    if suffix in TOOLS:
        assert succeed(TOOLS[suffix], "-dc", f"a{suffix}").stdout == streamsort(stdin=data)


@pytest.mark.parametrize(
    ("change", "is_harmless"),
    [
        ("truncate -s 0 f", False),
        ("seq -w 3000000 -1 1 > f", False),
        ("printf X 1<> f", False),
        ("touch -r f g; printf X 1<> f; touch -r g f", False),
        ("chmod 600 f", True),
        ("echo 9999999 >> f", True),
        ("seq 5 > g; mv g f", True),
    ],
)
def test_a_file_that_changes_while_it_is_read(change, is_harmless):
    subprocess.run("seq -w 2000000 > f", shell=True, check=True)
    mapper = f"--mapper=read first; {change}; wc -l"
    result = run(STREAMSORT, mapper, "f")
    if is_harmless:
        assert int(result.stdout) in (1_999_999, 2_000_000)
    else:
        assert result.returncode == 2
        assert b"the input 'f' changed while it was being read" in result.stderr
