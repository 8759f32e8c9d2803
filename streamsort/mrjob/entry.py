"""Whether a job's file can be its tasks' program, as a cluster needs it to be.

A task runs the whole file again, with arguments that say what to do. So the file must pass those on
to this job and to no other, print nothing of its own, and need nothing that a driver has set up.
"""

from __future__ import annotations

import ast
import sys
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import ModuleType
from typing import Any

from mrjob.job import MRJob

from streamsort.base.errors import quoted, reporting

_MUTATORS = {"append", "extend", "insert", "add", "update", "clear"}


def why_it_cannot(job: Any, script: str) -> str | None:
    """Call this while the job is being launched. The reason ends with what to do about it."""
    job_class, module, tree = type(job), sys.modules.get(type(job).__module__), _parsed(script)
    name, ending = quoted(script), f'if __name__ == "__main__": {job_class.__name__}.run()'
    started = list(_jobs_started(tree, module))
    if getattr(module, "__package__", None) and _has_relative_imports(tree):
        return f"{name} has relative imports; write them in full"
    if job_class.__module__ != "__main__":
        if job_class not in started and not any(map(_is_bare_execute, ast.walk(tree))):
            return f"{name} does not run its job; end it with: {ending}"
        if change := _change_by_driver(job_class, module):
            return f"its tasks would not see what the driver does to {change}; pass it as an option"
    elif not _is_being_executed():
        return f"its driver is in {name} too; move that out, and end the file with: {ending}"
    elif not _has_own_arguments(job):
        return f"{name} gives the job other arguments than its own; leave sys.argv as it is"
    if len(started) > 1:
        return f"{name} runs more than one job; give each a file of its own"
    if any(map(_is_print, _sure_to_run(tree.body, tree))):
        return f"what {name} prints would be among each task's records; print to sys.stderr"
    return None


def may_be_a_script(script: str) -> bool:
    """A module that was imported does more as a script only if it can tell that it is one."""
    source = Path(script).read_bytes()
    return b"__main__" in source or b"argv" in source


def _parsed(path: str) -> ast.Module:
    with reporting(f"read {quoted(path)}"):
        return ast.parse(Path(path).read_bytes())


def _has_relative_imports(tree: ast.Module) -> bool:
    return any(isinstance(node, ast.ImportFrom) and node.level for node in ast.walk(tree))


def _is_being_executed() -> bool:
    return any(frame.f_code is MRJob.execute.__code__ for frame, _ in traceback.walk_stack(None))


def _has_own_arguments(job: Any) -> bool:
    """Whether it was given all of the script's arguments, and no input beside them."""
    words = sys.orig_argv[1:]
    while words[0].startswith("-") and words[0] != "-m":  # the interpreter's own
        words = words[2:] if words[0] in ("-W", "-X") else words[1:]
    typed = set(words[2:] if words[0] == "-m" else words[1:])
    return set(job.options.args) <= typed <= set(job._cl_args)


def _jobs_started(tree: ast.Module, module: ModuleType | None) -> Iterator[type]:
    """A class for each call like `Job.run()`, and one more if that is in a loop."""
    loops = [node for node in ast.walk(tree) if isinstance(node, ast.For | ast.While)]
    for node in (node for outer in (tree, *loops) for node in ast.walk(outer)):
        match node:
            case ast.Call(ast.Attribute(ast.Name(name) | ast.Call(ast.Name(name)), "run"), []):
                found = getattr(module, name, None)
                if isinstance(found, type) and issubclass(found, MRJob):
                    yield found


def _is_bare_execute(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(ast.Call(), "execute"), []):
            return True
    return False


def _sure_to_run(body: Sequence[ast.stmt], tree: ast.Module) -> Iterator[ast.stmt]:
    """The statements of a script that hang on no condition, but that of its being the script."""
    for statement in body:
        yield statement
        match statement:
            case ast.If(test) if ast.unparse(test) == "__name__ == '__main__'":
                yield from _sure_to_run(statement.body, tree)
            case ast.Expr(ast.Call(ast.Name(name))):
                for each in tree.body:
                    if isinstance(each, ast.FunctionDef) and each.name == name:
                        yield from each.body


def _is_print(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(ast.Name("print"), _, keywords)):
            return all(keyword.arg != "file" for keyword in keywords)
    return False


def _change_by_driver(job_class: type, module: ModuleType | None) -> str | None:
    """An attribute of the job's class or module that the main program assigns or adds to."""
    main = sys.modules["__main__"]
    path = getattr(main, "__file__", None) or ""
    if not path.endswith(".py"):
        return None
    for node in ast.walk(_parsed(path)):
        match node:
            case ast.Attribute(ctx=ast.Store()):
                changed: ast.expr = node
            case ast.Subscript(value, ctx=ast.Store()):
                changed = value
            case ast.Call(ast.Attribute(value, method)) if method in _MUTATORS:
                changed = value
            case _:
                continue
        owner, dot, _ = ast.unparse(changed).partition(".")
        if dot and any(getattr(main, owner, None) is each for each in (job_class, module)):
            return ast.unparse(changed)
    return None
