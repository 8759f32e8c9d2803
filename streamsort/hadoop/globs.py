"""Paths as Hadoop takes them: `file:` URIs, lists with commas, and globs.

Its globs are not the shell's. A wildcard matches a leading dot, a backslash makes the next
character plain, `[^a]` is `[!a]`, and `{a,b}` is part of the glob. A folder that cannot be listed
is an error, since the files in it would otherwise go missing.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from streamsort.base.errors import UsageError, quoted, reporting

# An escaped character, a whole class in brackets, or any one character.
_TOKEN = re.compile(r"\\.|\[[!^]?+\]?+(?:\\.|[^]\\/])*\]|.", re.DOTALL)
_CLASS_MEMBER = re.compile(r"\\?(.)(?:-\\?(.))?", re.DOTALL)


def local_path(uri: str) -> str:
    if re.match(r"(?!file:)[a-z][a-z0-9]*://", uri):
        raise UsageError(f"{quoted(uri)} is not on this machine; fetch it with hadoop fs -get")
    return re.sub("^file:(//)?(?=/)", "", uri)


def split_list(paths: str) -> list[str]:
    """Cut at the commas outside braces, unless only the whole names a file."""
    pieces = _alternatives(_TOKEN.findall(paths))
    if os.path.exists(paths) and not all(map(expand, pieces)):
        return [paths]
    return pieces


def escape(path: str) -> str:
    """A glob that matches this path and no other."""
    return re.sub(r"[][*?{},\\]", r"\\\g<0>", path)


def expand(pattern: str) -> list[str]:
    """The absolute paths that match, in byte order. A malformed part stands for itself."""
    tokens = _TOKEN.findall(pattern)
    braces = _first_braces(tokens)
    if braces is None:
        return _expand_wildcards(pattern)
    opening, closing = braces
    before, after = "".join(tokens[:opening]), "".join(tokens[closing + 1 :])
    inside = tokens[opening + 1 : closing]
    paths = [path for choice in _alternatives(inside) for path in expand(before + choice + after)]
    # Hadoop takes choices that hold a slash as separate inputs, and so may read a file twice.
    return sorted(paths if "/" in inside else set(paths), key=os.fsencode)


def _first_braces(tokens: list[str]) -> tuple[int, int] | None:
    """The positions of the first `{` and of the `}` that closes it."""
    depth = 0
    for position, token in enumerate(tokens):
        if token == "{":
            depth += 1
        elif token == "}" and depth > 0:
            depth -= 1
            if depth == 0:
                return tokens.index("{"), position
    return None


def _alternatives(tokens: list[str]) -> list[str]:
    alternatives = [""]
    depth = 0
    for token in tokens:
        if token == "," and depth == 0:
            alternatives.append("")
            continue
        if token == "{":
            depth += 1
        elif token == "}" and depth > 0:
            depth -= 1
        alternatives[-1] += token
    return alternatives


def _expand_wildcards(pattern: str) -> list[str]:
    if not pattern:
        return []
    paths = ["/" if os.path.isabs(pattern) else os.getcwd()]
    for component in filter(None, os.path.normpath(pattern).split("/")):
        paths = [path for folder in paths for path in _matches_in(folder, component)]
    return sorted(map(os.path.normpath, paths), key=os.fsencode)


def _matches_in(folder: str, component: str) -> Iterator[str]:
    tokens = _TOKEN.findall(component)
    with reporting(f"list {quoted(folder)}"):
        try:
            if any(map(_is_wildcard, tokens)):
                regex = re.compile("".join(map(_as_regex, tokens)), re.DOTALL)
                names = list(filter(regex.fullmatch, os.listdir(folder)))
            else:  # a folder may be entered by those who may not list it
                names = ["".join(token[-1] for token in tokens)]
                os.lstat(os.path.join(folder, names[0]))
        except (FileNotFoundError, NotADirectoryError):
            return
    for name in names:
        yield os.path.join(folder, name)


def _is_wildcard(token: str) -> bool:
    return token in ("*", "?") or (token.startswith("[") and token != "[")


def _as_regex(token: str) -> str:
    if not _is_wildcard(token):
        return re.escape(token[-1])  # without the backslash, if it has one
    if token in ("*", "?"):
        return ".*" if token == "*" else "."
    is_negated = token[1] in "!^"
    members = _CLASS_MEMBER.findall(token[2:-1] if is_negated else token[1:-1])
    ranges = [(low, high or low) for low, high in members]
    choices = [f"[{re.escape(low)}-{re.escape(high)}]" for low, high in ranges if low <= high]
    any_member = "|".join(choices) or "(?!)"
    return f"(?!{any_member})." if is_negated else f"(?:{any_member})"
