"""The core's folders are layers, and its files include each other in no cycle."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

CORE = Path(__file__).parents[2] / "streamsort" / "_native"
LAYERS = [
    "base",
    "keys",
    "columns",
    "formats",
    "combine",
    "join",
    "sort",
    "merge",
    "files",
    "bindings",
]
SOURCES = {
    path.relative_to(CORE).as_posix(): path.read_text()
    for path in CORE.rglob("*")
    if path.suffix in (".h", ".cpp", ".def")
}
INCLUDES = {name: re.findall(r'#include "(.+)"', text) for name, text in SOURCES.items()}


def layer(name):
    return LAYERS.index(name.partition("/")[0])


def test_a_file_includes_only_from_its_own_layer_and_those_before():
    assert {LAYERS[layer(name)] for name in SOURCES} == set(LAYERS)
    edges = [(name, other) for name, others in INCLUDES.items() for other in others]
    assert [other for _, other in edges if other not in SOURCES] == []
    assert [(name, other) for name, other in edges if layer(other) > layer(name)] == []


def test_no_files_form_a_cycle():
    TopologicalSorter(INCLUDES).prepare()


def test_only_the_bindings_see_python():
    users = [name for name, text in SOURCES.items() if re.search("<(nanobind/|Python.h)", text)]
    assert {LAYERS[layer(name)] for name in users} == {"bindings"}
