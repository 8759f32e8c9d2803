"""The examples in the manual. A page's `console` and `pycon` blocks run in order, in one folder,
beside the `python` blocks that start with a file name."""

import doctest
import re
from pathlib import Path

import pytest
from support import ROOT, succeed

from streamsort.library import groups, objects, pairs, tables, top

BLOCK = re.compile(r"^```(\w+)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*\n(?:> .*\n)*)((?:(?!\$ ).*\n)*)", re.MULTILINE)
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def marks_for(page):
    return [pytest.mark.cluster] if "$ scripts/hadoop" in page.read_text() else []


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=marks_for(page))
        for page in PAGES
        if BLOCK.search(page.read_text())
    ],
)
def test_examples(page):
    for folder in ("jobs", "scripts"):
        Path(folder).symlink_to(ROOT / folder)
    for language, text in BLOCK.findall(page.read_text()):
        if language == "python":
            Path(text.split()[1]).write_text(text)
        for command, expected in COMMAND.findall(text) if language == "console" else ():
            output = succeed("bash", "-c", command.replace("\n> ", "\n")).stdout
            assert output.decode() == expected, command
    assert doctest.testfile(str(page), module_relative=False).failed == 0


@pytest.mark.parametrize("module", [groups, objects, pairs, tables, top])
def test_docstrings(module):
    results = doctest.testmod(module)
    assert results.attempted > results.failed == 0


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name
)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]


def test_the_architecture_names_files_that_exist():
    paths = re.findall(r"`(\w+/[\w/]+\.(?:py|cpp|h))`", (ROOT / "docs/architecture.md").read_text())
    assert paths
    assert [
        p for p in paths if not ((ROOT / "streamsort" / p).exists() or (ROOT / p).exists())
    ] == []
