"""Each folder imports only from those before it, and no files form a cycle, even lazily."""

import ast
import re
from graphlib import TopologicalSorter

import pytest
from support import ROOT

LAYERS = [
    "base",
    "system",
    "records",
    "engine",
    "columns",
    "sources",
    "stages",
    "sinks",
    "query",
    "hadoop",
    "runner",
    "mrjob",
    "cli",
]
# The library sits beside the commands, and the package's own file only re-exports it.
ON_TOP = {"library": len(LAYERS), "__main__": len(LAYERS)}
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "streamsort").rglob("*.py")
}
LINUX_ONLY = ("O_TMPFILE", "F_SETPIPE_SZ", "sched_getaffinity", "xattr(", "prctl(", "/sys/fs/")


def imports_of(module):
    for node in ast.walk(ast.parse(SOURCES[module].read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names if alias.name in SOURCES)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{module} has a relative import"
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                if submodule in SOURCES:
                    yield submodule
                elif node.module in SOURCES and alias.name not in ("_core", "__version__"):
                    yield node.module


def layer_of(module):
    name = [*module.split("."), "library"][1]
    return ON_TOP[name] if name in ON_TOP else LAYERS.index(name)


@pytest.mark.parametrize("module", SOURCES)
def test_no_import_points_up(module):
    assert [name for name in imports_of(module) if layer_of(name) > layer_of(module)] == []


def test_no_files_form_a_cycle():
    graph = {module: set(imports_of(module)) for module in SOURCES}
    assert sum(map(len, graph.values())) > len(graph)
    TopologicalSorter(graph).prepare()


def test_every_module_says_what_it_is_for():
    silent = [
        name for name, path in SOURCES.items() if not ast.get_docstring(ast.parse(path.read_text()))
    ]
    assert silent == []


def test_no_message_below_the_command_line_names_a_flag():
    flag = re.compile(r"(?<![\w-])--[a-z]|(?<![\w'-])-[tkmcuoS]\b(?! '| UTF)")
    for name, path in SOURCES.items():
        if name.split(".")[1:2] and name.split(".")[1] in (
            *LAYERS[2 : LAYERS.index("hadoop")],
            "library",
        ):
            texts = (
                n.value
                for n in ast.walk(ast.parse(path.read_text()))
                if isinstance(n, ast.Constant)
            )
            assert [text for text in texts if isinstance(text, str) and flag.search(text)] == [], (
                name
            )


def test_calls_that_only_linux_has_live_in_one_module():
    users = {
        name for name, path in SOURCES.items() for call in LINUX_ONLY if call in path.read_text()
    }
    assert users == {"streamsort.system.linux"}
