"""The files and modules that a command, a script or an error message names."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

# What has a dot or a slash in it, and is not being written to.
_PATH_IN_SHELL = re.compile(r"(?<![\w./$}>+-])(?<!> )[\w.+-]*[./][\w./+-]+")
_COMMENT = re.compile(r"^\s*(#|//).*", re.MULTILINE)
_OPENERS = {"open", "Path", "exists", "isfile", "isdir", "listdir"}
_WRITERS = {"basicConfig", "mkdir", "makedirs", "to_csv", "savefig"}
_NO_MODULE = re.compile(r"No module named '?(\w+)")
_NO_FILE = re.compile(
    r"no such file|not found|not exist|(can't|cannot|could not|unable to) (open|find|read)",
    re.IGNORECASE,
)
_QUOTED_OR_BARE = re.compile(r"""['"`]([^'"`]+)['"]|([^\s:'"`]+)""")


class Mentions(NamedTuple):
    paths: list[str]
    modules: list[str]


def in_command(words: Iterable[str]) -> Mentions:
    """A word may be a path, or else a line for a shell."""
    paths = [path for word in words for path in (word, *_PATH_IN_SHELL.findall(word))]
    return Mentions(paths, [])


def in_script(path: str, source: bytes) -> Mentions:
    if path.endswith(".py") or b"python" in source.partition(b"\n")[0]:
        try:
            return _in_python(ast.parse(source))
        except (SyntaxError, ValueError):  # it is for another version
            pass
    code = _COMMENT.sub("", source.decode(errors="replace"))
    return Mentions(_PATH_IN_SHELL.findall(code), [])


def _in_python(tree: ast.AST) -> Mentions:
    paths, written, modules = [], set(), []
    for node in ast.walk(tree):
        match node:
            case ast.Import(names=aliases):
                modules += [alias.name.partition(".")[0] for alias in aliases]
            case ast.ImportFrom(module=str(module), level=0):
                modules.append(module.partition(".")[0])
            case ast.Call() if _writes(node):
                written.update(_texts_in(node))
            case ast.Call(args=[ast.Constant(value=str(path)), *_]) if _name_of(node) in _OPENERS:
                paths.append(path)
            case ast.Constant(value=str(text)) if "." in text or "/" in text:
                paths.append(text)
    return Mentions([path for path in paths if path not in written], modules)


def _name_of(call: ast.Call) -> str:
    match call.func:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
    return ""


def _writes(call: ast.Call) -> bool:
    name = _name_of(call)
    if name == "open":
        return any(re.fullmatch("[wax][bt+]*", text) for text in _texts_in(call)[1:])
    return name in _WRITERS or name.endswith("FileHandler")


def _texts_in(call: ast.Call) -> list[str]:
    arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
    return [str(each.value) for each in arguments if isinstance(each, ast.Constant)]


def in_errors(lines: Iterable[str]) -> Mentions:
    """What a task's stderr says is missing."""
    found = Mentions([], [])
    for line in lines:
        found.modules.extend(_NO_MODULE.findall(line))
        if _NO_FILE.search(line):
            found.paths.extend(_names_in(_NO_FILE.sub("", line)))
    return found


def _names_in(message: str) -> Iterator[str]:
    for in_quotes, bare in _QUOTED_OR_BARE.findall(message):
        yield in_quotes or bare
