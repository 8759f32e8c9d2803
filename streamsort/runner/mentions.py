"""The files and modules that a command, a script or an error message names."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

# What has a dot or a slash in it and is not being written to, or else is being read with `<`.
_PATH_IN_SHELL = re.compile(
    r"""(?<![\w./$}>+-])(?<!> )([\w.+-]*[./][\w./+-]+)|(?<!<)<\s*["']?([\w./+-]+)"""
)
_COMMENT = re.compile(r"^\s*(#|//).*", re.MULTILINE)
_READERS = {"open", "Path", "exists", "isfile", "isdir", "listdir", "glob", "iglob", "connect"}
_WRITERS = {"basicConfig", "mkdir", "makedirs", "to_csv", "savefig", "remove", "unlink"}
_TAKE_NO_FILE = {"add_file_arg", "add_passthru_arg", "print", "match", "search", "get", *dir(str)}
_NO_MODULE = re.compile(r"No module named '?(\w+)")
_NO_FILE = re.compile(
    r"no such file|not found|not exist|(can't|cannot|could not|unable to) (open|find|read|locate)",
    re.IGNORECASE,
)
_QUOTED_OR_BARE = re.compile(r"""['"`]([^'"`]+)['"]|([^\s:'"`]+)""")


class Use(Enum):
    """How a path is used, which says where it leads from."""

    ANY = auto()  # from the current folder
    ON_LOADING = auto()  # likewise, but at the top level of a script
    BESIDE = auto()  # from the folder of the script


class Mentions(NamedTuple):
    paths: list[tuple[str, Use]]
    modules: list[str]


def in_shell(text: str) -> Mentions:
    return Mentions([(one or other, Use.ANY) for one, other in _PATH_IN_SHELL.findall(text)], [])


def in_script(path: str, source: bytes) -> Mentions:
    if path.endswith(".py") or b"python" in source.partition(b"\n")[0]:
        try:
            return _Python(source).mentions()
        except (SyntaxError, ValueError):  # it is for another version
            pass
    return in_shell(_COMMENT.sub("", source.decode(errors="replace")))


def complains(line: str) -> bool:
    """Whether a line of stderr says that something is missing."""
    return bool(_NO_FILE.search(line) or _NO_MODULE.search(line))


def in_errors(lines: Iterable[str]) -> Mentions:
    found = Mentions([], [])
    for line in lines:
        found.modules.extend(_NO_MODULE.findall(line))
        if _NO_FILE.search(line):
            names = _QUOTED_OR_BARE.findall(_NO_FILE.sub("", line))
            found.paths.extend((in_quotes or bare, Use.ANY) for in_quotes, bare in names)
    return found


class _Python:
    """A path is text that a script gives to a function, as it is or through a variable."""

    def __init__(self, source: bytes) -> None:
        self._tree = ast.parse(source)
        self._nodes = list(ast.walk(self._tree))
        self._knows_its_folder = b"__file__" in source
        self._writers = _WRITERS | ({"connect"} if b"create table" in source.lower() else set())
        self._constants: dict[str, str] = {}
        for node in self._nodes:
            match node:
                case ast.Assign(targets=[target], value=ast.Constant(value=str(text))):
                    self._constants[_last_name(target)] = text

    def mentions(self) -> Mentions:
        functions = (node for node in self._nodes if isinstance(node, ast.FunctionDef))
        in_functions = {inner for node in functions for inner in ast.walk(node)}
        paths: list[tuple[str, Use]] = []
        written, modules = set(), []
        for node in self._nodes:
            match node:
                case ast.Import(names=aliases):
                    modules += [alias.name.partition(".")[0] for alias in aliases]
                case ast.ImportFrom(module=str(module), level=0):
                    modules.append(module.partition(".")[0])
                case ast.Call() if self._writes(node):
                    written.update(self._texts_given_to(node))
                case ast.Call() | ast.BinOp():
                    use = Use.ANY if node in in_functions else Use.ON_LOADING
                    paths += self._paths_in(node, use)
        return Mentions([(path, use) for path, use in paths if path not in written], modules)

    def _paths_in(self, node: ast.Call | ast.BinOp, use: Use) -> list[tuple[str, Use]]:
        if isinstance(node, ast.BinOp):
            left = self._text_of(node.left)
            if left and "/" not in left:  # most sums of text are not paths
                return []
            return self._joined_path([node.left, node.right], use)
        if ast.unparse(node.func).endswith("path.join"):
            return self._joined_path(node.args, use)
        function, texts = _last_name(node.func), self._texts_given_to(node)
        if function in _READERS:
            return [(text, use) for text in texts[:1]]
        if function in _TAKE_NO_FILE:
            return []
        return [(path, use) for text in texts for path, _ in in_shell(text).paths]

    def _joined_path(self, parts: Sequence[ast.expr], use: Use) -> list[tuple[str, Use]]:
        """Its first part, if that is known. One that is not may be the script's own folder."""
        texts = list(map(self._text_of, parts))
        if texts and texts[0]:
            return [(texts[0], use)]
        if self._knows_its_folder and any(texts):
            return [("/".join(filter(None, texts)).lstrip("/"), Use.BESIDE)]
        return []

    def _writes(self, call: ast.Call) -> bool:
        name = _last_name(call.func)
        if name == "open":
            return any(re.fullmatch("[wax][bt+]*", text) for text in self._texts_given_to(call)[1:])
        return name in self._writers or name.endswith("FileHandler")

    def _texts_given_to(self, call: ast.Call) -> list[str]:
        arguments = [*call.args, *(keyword.value for keyword in call.keywords)]
        return [self._text_of(argument) for argument in arguments]

    def _text_of(self, node: ast.expr) -> str:
        """Empty if it is not known."""
        if isinstance(node, ast.Constant):
            return node.value if isinstance(node.value, str) else ""
        return self._constants.get(_last_name(node), "") if _last_name(node) else ""


def _last_name(node: ast.expr) -> str:
    match node:
        case ast.Name(name) | ast.Attribute(attr=name):
            return name
    return ""
