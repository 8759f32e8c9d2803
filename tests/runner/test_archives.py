"""Shipped archives and folders: what they hold arrives, and nothing is written anywhere else."""

import gzip
import io
import os
import random
import tarfile
from contextlib import suppress
from pathlib import Path

import pytest

from streamsort.base.errors import StreamsortError
from streamsort.runner.workspace import Shipped, Workspace

FILE, FOLDER, SYMLINK, HARD_LINK = (
    tarfile.REGTYPE,
    tarfile.DIRTYPE,
    tarfile.SYMTYPE,
    tarfile.LNKTYPE,
)


def tar(*members):
    """A member is its type, its name, and its content or its link's target."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w") as archive:
        for kind, name, text in members:
            member = tarfile.TarInfo(name)
            member.type, member.mode = kind, 0o4777
            if kind == FILE:
                member.size = len(text)
            else:
                member.linkname = text
            archive.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()


def ship(data, name="a.tar", cache="cache"):
    Path(name).write_bytes(data)
    Workspace([Shipped(name, "a", is_archive=True)]).prepare(Path(cache))
    return Path(cache, "a")


def test_a_virtual_environment_arrives():
    unpacked = ship(
        tar(
            (FOLDER, "./", ""),
            (SYMLINK, "./bin/python", "/bin/cat"),
            (SYMLINK, "broken", "nowhere"),
            (FOLDER, "lib", ""),
            (SYMLINK, "lib64", "lib"),
            (FILE, "lib64/module", "old"),
            (FILE, "/lib/module", "new"),
            (HARD_LINK, "same", "lib/module"),
        )
    )
    assert os.readlink(unpacked / "bin/python") == "/bin/cat"
    assert os.readlink(unpacked / "broken") == "nowhere"
    assert (unpacked / "lib64/module").read_text() == (unpacked / "same").read_text() == "new"
    assert (unpacked / "same").stat().st_mode & 0o7777 == 0o755


def test_no_mixture_of_names_and_links_reaches_outside():
    rng = random.Random(1)
    # Deep enough that no run of `..` below can leave the test's own folder.
    home = Path("/".join("d" * 12)).absolute()
    victim = home / "victim"
    home.mkdir(parents=True)
    victim.write_text("mine")
    victim.chmod(0o600)
    targets = ["a", "b", ".", "..", "../..", "../../victim", str(home), str(victim)]
    paths = ["a", "b", "a", "b", "a/victim", "a/new", "a/b", "a/../b/new", "../../victim", "a/.."]
    unpacked = 0
    for number in range(400):
        members = [
            (rng.choice([FILE, FOLDER, SYMLINK, SYMLINK, HARD_LINK]), rng.choice(paths), target)
            for target in rng.choices(targets, k=4)
        ]
        cache = home / f"cache{number}"
        with suppress(StreamsortError):
            ship(tar(*members), cache=cache)
            unpacked += 1
        assert os.listdir(cache) == ["a"], members
        assert len(os.listdir(home)) == number + 2, members
        status = victim.stat()
        assert (victim.read_text(), status.st_mode & 0o777, status.st_nlink) == ("mine", 0o600, 1)
    assert 0 < unpacked < 400


def test_a_loop_of_links_does_not_hide_one_that_leads_out():
    members = (
        (SYMLINK, "loop", "loop"),
        (SYMLINK, "out", os.getcwd()),
        (FILE, "loop/../out/new", ""),
    )
    with pytest.raises(StreamsortError):
        ship(tar(*members))
    assert not os.path.exists("new")


WHOLE = tar((FILE, "one", "1"), (FILE, "two", "2"))
SECOND_HEADER = 1024


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.tar", WHOLE[: SECOND_HEADER + 100]),
        ("a.tar", WHOLE[:SECOND_HEADER] + b"?" + WHOLE[SECOND_HEADER + 1 :]),
        ("a.tgz", gzip.compress(WHOLE)[:-8] + bytes(8)),
        ("a.tar", tar((tarfile.FIFOTYPE, "pipe", ""))),
        ("a.zip", WHOLE),
    ],
    ids=["cut short", "bad header", "bad checksum", "fifo", "not a zip"],
)
def test_a_damaged_archive_is_named(name, data):
    with pytest.raises(StreamsortError, match=f"'{name}'"):
        ship(data, name)


def test_a_folder_may_hold_a_broken_link():
    os.mkdir("folder")
    Path("outside").write_text("content")
    os.symlink("../outside", "folder/linked")
    os.symlink("nowhere", "folder/broken")
    Workspace([Shipped("folder", "f")]).prepare(Path("cache"))
    assert Path("cache/f/linked").read_text() == "content"
    assert os.readlink("cache/f/broken") == "nowhere"
