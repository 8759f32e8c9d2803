"""An output never destroys an input, under any name for it and whenever a signal comes."""

import os
import signal
import subprocess
from pathlib import Path

import pytest
from support import ENVIRONMENT, STREAMSORT, eventually, lines, run, streamsort, succeed

NAMES = {
    "a descriptor": "streamsort {} -o /dev/fd/3 f 3<>f",
    "stdout by name": "streamsort {} -o /dev/stdout f >> f",
    "a link to stdout": "ln -s /dev/stdout link; streamsort {} -o link f >> f",
    "our own folder": "streamsort {} -o /proc/self/cwd/f f",
    "the shell's descriptor": "exec 3<f; streamsort {} -o /proc/$$/fd/3 f",
    "stdin": "streamsort {} -o /dev/stdin < f",
    "stdout in place": "streamsort {} f 1<>f",
}


def bash(script):
    return run("bash", "-c", f"ulimit -f 30000; {script}")


@pytest.mark.parametrize("posix", ["", "1"], ids=["linux", "posix"])
@pytest.mark.parametrize("script", NAMES.values(), ids=NAMES)
def test_any_name_for_an_input_is_safe(script, posix):
    script = f"export STREAMSORT_POSIX={posix}; {script}"
    Path("f").write_bytes(b"b\t1\na\tx\n")
    assert bash(script.format("--combine sum")).returncode == 2
    assert Path("f").read_bytes() == b"b\t1\na\tx\n"
    Path("link").unlink(missing_ok=True)
    assert bash(script.format("")).returncode == 0
    assert Path("f").read_bytes() == b"a\tx\nb\t1\n"


@pytest.mark.parametrize("options", ["-m f", "--combine sum --as-combiner f", "-m - < f"])
def test_appending_to_an_input_ends(options):
    data = lines(b"%06d\t1" % n for n in range(200_000))
    Path("f").write_bytes(data)
    assert bash(f"streamsort {options} >> f").returncode == 0
    assert Path("f").read_bytes() == data * 2


def test_lines_added_during_a_sort_in_place_are_not_lost():
    Path("f").write_bytes(b"b\na\n")
    result = run(STREAMSORT, "--reducer=echo c >> f; cat", "-o", "f", "f")
    assert (result.returncode, Path("f").read_bytes()) == (2, b"b\na\nc\n")


@pytest.mark.parametrize("name", ["INT", "TERM", "HUP", "USR1", "ALRM", "KILL"])
def test_no_signal_interrupts_a_copy_in_place(name):
    records = [b"%0999d" % n for n in range(30_000)]
    Path("f").write_bytes(lines(reversed(records)))
    os.link("f", "twin")
    number, expected = getattr(signal, f"SIG{name}"), lines(records)
    # The bar has a thread, which a signal may land on.
    with (
        subprocess.Popen(
            [STREAMSORT, "--progress", "-o", "f", "f"],
            env=ENVIRONMENT,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
        open("f", "rb", buffering=0) as file,
    ):
        has_ended = False
        while os.pread(file.fileno(), 999, 0) != records[0]:
            assert not has_ended
            has_ended = process.poll() is not None
        if process.returncode is None:
            os.killpg(process.pid, number)
    assert process.returncode in (-number, 0)
    eventually(lambda: Path("twin").read_bytes() == expected, 10 if name == "KILL" else 0)


def test_a_copy_in_place_where_space_cannot_be_reserved():
    """ramfs has no fallocate, like NFSv3."""
    if run("unshare", "--map-root-user", "--mount", "true").returncode:
        pytest.skip("mounting a ramfs needs namespaces")
    script = "mount -t ramfs none . && cd $PWD && seq 3000 > f && ln f g && streamsort -nr -o f f"
    output = succeed("unshare", "--map-root-user", "--mount", "sh", "-c", f"{script} && cat g")
    assert output.stdout == lines(b"%d" % n for n in range(3000, 0, -1))


@pytest.mark.parametrize("posix", ["", "1"])
def test_what_is_written_later_through_an_open_descriptor_is_not_lost(posix):
    script = "printf 'b\\na\\n' >log; exec 7>>log; streamsort -o log log; echo later >&7; cat log"
    assert succeed("bash", "-c", script, env={"STREAMSORT_POSIX": posix}).stdout == b"a\nb\nlater\n"


def test_nor_is_what_another_process_writes():
    Path("log").write_bytes(b"b\na\n")
    with open("log", "ab") as logger:
        streamsort("-o", "log", "log")
        logger.write(b"later\n")
    assert Path("log").read_bytes() == b"a\nb\nlater\n"


def test_zstd_output_has_a_checksum():
    streamsort("-o", "a.zst", stdin=b"b\na\n")
    assert b"Check: XXH64" in succeed("zstd", "-lv", "a.zst").stdout
