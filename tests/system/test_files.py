"""Outputs, inputs and spills that misbehave."""

import os
import stat
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import (
    ENVIRONMENT,
    STREAMSORT,
    TINY,
    eventually,
    limited,
    lines,
    numbered,
    refusal,
    streaming_sorted,
    streamsort,
    with_stats,
)

RECORDS = numbered(50_000)
DATA, SORTED = lines(RECORDS), lines(streaming_sorted(RECORDS))
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


@pytest.fixture
def file(_in_own_folder):
    Path("f").write_bytes(DATA)
    return Path("f")


@pytest.mark.parametrize("options", [(), TINY, ("-m",)])
def test_the_output_may_be_an_input(file, options):
    file.write_bytes(SORTED if "-m" in options else DATA)
    streamsort(*options, "-o", file, file)
    assert file.read_bytes() == SORTED


@pytest.mark.parametrize("linked", [False, True])
def test_a_write_error_leaves_the_old_content(file, linked):
    if linked:
        os.link(file, "twin")
    message = refusal("-o", file, file, preexec_fn=limited(fsize=100_000))
    assert "cannot write 'f': File too large" in message
    assert file.read_bytes() == DATA
    assert len(os.listdir()) == 1 + linked


def test_the_output_keeps_its_identity(file):
    owner = (1234, 5678) if os.geteuid() == 0 else (os.geteuid(), os.getegid())
    os.chown(file, *owner)
    file.chmod(0o640)
    os.symlink(file, "symlink")
    streamsort("-o", "symlink", file)
    status = file.stat()
    assert (stat.S_IMODE(status.st_mode), status.st_uid, status.st_gid) == (0o640, *owner)
    assert os.readlink("symlink") == "f"
    assert file.read_bytes() == SORTED
    os.link(file, "twin")
    streamsort("--limit=1", "-o", "twin", file)
    assert file.read_bytes() == Path("twin").read_bytes() == b"k0\t0\n"


def test_a_new_output_follows_the_umask():
    streamsort("-o", "new", umask=0o027)
    assert stat.S_IMODE(os.stat("new").st_mode) == 0o640


def test_devices_and_fifos_are_written_directly(file):
    os.mkfifo("fifo")
    with ThreadPoolExecutor() as pool:
        received = pool.submit(Path("fifo").read_bytes)
        streamsort("-o", "fifo", file)
    assert received.result() == SORTED == streamsort("-o", "/dev/stdout", file)
    assert stat.S_ISFIFO(os.stat("fifo").st_mode)
    assert "No space left" in refusal("-o", "/dev/full", file)
    with open("/dev/full", "wb") as full:
        assert "cannot write standard output" in refusal(file, stdout=full)


def test_a_closed_stdout_is_an_error(file):
    assert "standard output" in refusal(*TINY, file, preexec_fn=lambda: os.close(1))


@pytest.mark.parametrize("bad", ["absent", "new\nline"])
def test_bad_inputs_are_reported_before_anything_is_written(file, bad):
    with open("written", "wb") as written:
        assert "cannot read" in refusal("--combine=sum", "--as-combiner", file, bad, stdout=written)
    assert "cannot read" in refusal("-o", file, file, bad)
    assert (Path("written").read_bytes(), file.read_bytes()) == (b"", DATA)


def test_a_folder_stands_for_its_visible_files():
    Path("job").mkdir()
    assert streamsort("job") == streamsort("--by=x", "job") == b""
    for name, text in {"b": "k\t2\n", "a": "k\t1\n", "_SUCCESS": "x\n", ".a.crc": "y\n"}.items():
        Path("job", name).write_text(text)
    assert streamsort("--key-fields=1", "-s", "job") == b"k\t1\nk\t2\n"
    assert streamsort("--by=1", "--combine=first(2),sum(2)", "job") == b"k\t1\t3\n"
    assert "Is a directory" in refusal("--order=gnu", "job")
    Path("job/inner").mkdir()
    assert "'job/inner' is a folder inside a folder" in refusal("job")


def test_a_missing_or_full_spill_folder_is_named(file):
    assert "spill in 'absent': No such file" in refusal(*TINY, "-T", "absent", file)
    os.mkdir("small")
    message = refusal(*TINY, "-T", "small", file, preexec_fn=limited(fsize=50_000))
    assert "cannot write a spill in 'small'" in message


@pytest.mark.parametrize("codec", ["none", "zstd"])
@pytest.mark.parametrize("damage", ["a bit", "a header bit", "the tail"])
def test_a_damaged_spill_gives_no_wrong_byte(damage, codec):
    os.mkdir("tmp")
    command = [STREAMSORT, "-S256K", "--parallel=1", "-Ttmp", f"--compress={codec}"]
    with subprocess.Popen(command, env=ENVIRONMENT, **PIPES) as process:
        process.stdin.write(DATA)
        process.stdin.flush()

        def spill():
            links = Path(f"/proc/{process.pid}/fd").iterdir()
            ours = (
                link for link in links if os.path.realpath(link).startswith(os.path.abspath("tmp"))
            )
            return next((link for link in ours if link.stat().st_size > 30_000), None)

        with eventually(spill).open("r+b", buffering=0) as file:
            if damage == "the tail":
                file.truncate(25_000)
            else:
                at = 11 if damage == "a header bit" else 20_000
                os.pwrite(file.fileno(), bytes([os.pread(file.fileno(), 1, at)[0] ^ 4]), at)
        output, message = process.communicate()
    assert (process.returncode, message) == (2, b"streamsort: a spill in 'tmp' is damaged\n")
    assert SORTED.startswith(output)


def test_thousands_of_runs_with_few_descriptors():
    records = numbered(1_200_000, keys=1)
    options = (*TINY, "--parallel=64")
    output, stats = with_stats(*options, stdin=lines(records), preexec_fn=limited(nofile=32))
    assert stats["spills"] > 1500
    assert output == lines(sorted(records))


def test_non_blocking_trickling_pipes():
    (its_stdin, stdin), (stdout, its_stdout) = os.pipe(), os.pipe()
    os.set_blocking(its_stdin, False)
    os.set_blocking(its_stdout, False)
    process = subprocess.Popen([STREAMSORT], stdin=its_stdin, stdout=its_stdout, env=ENVIRONMENT)
    os.close(its_stdin)
    os.close(its_stdout)

    def trickle():
        with open(stdin, "wb") as pipe:
            for byte in b"\xef\xbb\xbfa\r\n":
                time.sleep(0.05)
                os.write(stdin, bytes([byte]))
            pipe.write(DATA * 5)

    threading.Thread(target=trickle).start()
    time.sleep(1)
    with open(stdout, "rb") as pipe:
        assert pipe.read() == b"a\r\n" + lines(streaming_sorted(RECORDS * 5))
    assert process.wait() == 0


def test_eight_sorts_share_a_temp_folder(file):
    os.mkdir("tmp")
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: streamsort(*TINY, "-Ttmp", file), range(8))) == {SORTED}
    assert os.listdir("tmp") == []
