"""Hadoop's globs. What is expected is what Hadoop 3.4.2 read, except where a comment says not."""

import errno
import os
from pathlib import Path

import pytest

from streamsort.base.errors import StorageError
from streamsort.hadoop import globs
from streamsort.hadoop.job_settings import InputSettings
from streamsort.runner.discovery import MissingInput, find_files

ODD_NAMES = ["!", "-", "A", "[ab]", "]", "^", "a", "a*", "a\\b", "ab", "b", "c,d", "{e}"]


@pytest.fixture(autouse=True)
def _files(_in_own_folder):
    for path in ["logs/.old/f", "logs/_t/f", "logs/new/f", *(f"g/{name}" for name in ODD_NAMES)]:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Path(path).touch()


def found(paths):
    return [os.path.relpath(path) for path in find_files(globs.split_list(paths), InputSettings())]


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("?", "! - A ] ^ a b"),
        ("[!a]", "! - A ] ^ b"),
        ("[^a]", "! - A ] ^ b"),
        ("[]a]", "] a"),
        ("[a\\]]", "] a"),
        ("[a-]", "- a"),
        ("[A-a]", "A ] ^ a"),
        ("[ab]", "a b"),
        ("a*", "a a* a\\b ab"),
        ("a\\*", "a*"),
        ("\\[ab\\]", "[ab]"),
        ("{a,a,a*}", "a a* a\\b ab"),
        ("{a,{b,A}}", "A a b"),
        ("{a,none}", "a"),
        ("a/", "a"),
        # Hadoop finds nothing for these two.
        ("{e}", "{e}"),
        ("c,d", "c,d"),
    ],
)
def test_names(pattern, names):
    assert found(f"g/{pattern}") == [f"g/{name}" for name in names.split()]


def test_only_the_last_component_hides_a_file():
    assert found("logs/*/f") == found("logs/**/f") == ["logs/.old/f", "logs/_t/f", "logs/new/f"]
    assert found("logs/*") == ["logs/new/f"]


def test_lists_and_choices_of_paths_may_repeat_a_file():
    assert found("{g/a,g/a,logs/new/f}") == ["g/a", "g/a", "logs/new/f"]
    assert found("g/b,g/{a,b}") == ["g/b", "g/a", "g/b"]


@pytest.mark.parametrize("paths", ["g/a,", "g/a,g/none", "g/[a", "g/{a", "g/[b-a]", "logs/_*"])
def test_each_entry_must_match(paths):
    with pytest.raises(MissingInput):
        found(paths)


@pytest.mark.parametrize("name", ODD_NAMES)
def test_an_escaped_path_matches_itself_alone(name):
    assert found(globs.escape(f"g/{name}")) == [f"g/{name}"]


def test_a_folder_that_cannot_be_listed_is_an_error(monkeypatch):
    def listdir(folder, listdir=os.listdir):
        if folder.endswith(".old"):
            raise PermissionError(errno.EACCES, "Permission denied")
        return listdir(folder)

    monkeypatch.setattr(os, "listdir", listdir)  # since root may list any folder
    with pytest.raises(StorageError, match=r"cannot list '.*\.old'"):
        found("logs/*/*")
