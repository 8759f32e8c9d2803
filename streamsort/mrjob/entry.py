"""Whether a job's file can be its tasks' program, as a cluster needs it to be."""

from __future__ import annotations

import ast
import sys
import traceback
from pathlib import Path
from typing import Any

from mrjob.job import MRJob

from streamsort.base.errors import quoted, reporting


def why_it_cannot(job_class: type, script: str) -> str | None:
    """Call this while the job is being launched. The reason ends with what to do about it."""
    ending = f'if __name__ == "__main__": {job_class.__name__}.run()'
    with reporting(f"read {quoted(script)}"):
        nodes = list(ast.walk(ast.parse(Path(script).read_bytes())))
    module = sys.modules.get(job_class.__module__)
    is_in_package = getattr(module, "__package__", None)
    if is_in_package and any(isinstance(node, ast.ImportFrom) and node.level for node in nodes):
        return f"{quoted(script)} has relative imports; write them in full"
    if any(map(_replaces_arguments, nodes)):
        return f"{quoted(script)} replaces sys.argv; leave that as it is"
    if job_class.__module__ == "__main__" and _is_being_executed():
        return None
    if any(_runs(node, job_class, module) for node in nodes):
        return None
    return f"{quoted(script)} does not run its job; end it with: {ending}"


def may_be_a_script(script: str) -> bool:
    """A module that was imported does more as a script only if it can tell that it is one."""
    source = Path(script).read_bytes()
    return b"__main__" in source or b"argv" in source


def _is_being_executed() -> bool:
    return any(frame.f_code is MRJob.execute.__code__ for frame, _ in traceback.walk_stack(None))


def _replaces_arguments(node: ast.AST) -> bool:
    """With words of its own, so that a task would lose those that say what it is to do."""
    if not (isinstance(node, ast.Assign) and isinstance(node.value, ast.List)):
        return False
    is_argv = ast.unparse(node.targets[0]) in ("sys.argv", "sys.argv[1:]", "sys.argv[:]")
    return is_argv and "argv[1:]" not in ast.unparse(node.value)


def _runs(node: ast.AST, job_class: type, module: Any) -> bool:
    match node:
        case ast.Call(ast.Attribute(ast.Name(name) | ast.Call(ast.Name(name)), "run"), []):
            return getattr(module, name, None) is job_class
        case ast.Call(ast.Attribute(attr="execute"), []):
            return True
    return False
