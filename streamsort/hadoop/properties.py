"""Hadoop's job properties, where an old name and its current name are one setting."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, MutableMapping, Sequence

from streamsort.base.errors import UsageError, quoted

_INPUT = "mapreduce.input.fileinputformat."
_OUTPUT = "mapreduce.output.fileoutputformat."

CURRENT_NAMES = {
    "io.sort.mb": "mapreduce.task.io.sort.mb",
    "io.sort.factor": "mapreduce.task.io.sort.factor",
    "io.sort.spill.percent": "mapreduce.map.sort.spill.percent",
    "min.num.spills.for.combine": "mapreduce.map.combine.minspills",
    "mapred.task.timeout": "mapreduce.task.timeout",
    "mapred.map.tasks": "mapreduce.job.maps",
    "mapred.reduce.tasks": "mapreduce.job.reduces",
    "mapred.job.name": "mapreduce.job.name",
    "mapred.output.key.comparator.class": "mapreduce.job.output.key.comparator.class",
    "mapred.output.value.groupfn.class": "mapreduce.job.output.group.comparator.class",
    "mapred.text.key.comparator.options": "mapreduce.partition.keycomparator.options",
    "mapred.text.key.partitioner.options": "mapreduce.partition.keypartitioner.options",
    "map.output.key.field.separator": "mapreduce.map.output.key.field.separator",
    "mapred.textoutputformat.separator": "mapreduce.output.textoutputformat.separator",
    "key.value.separator.in.input.line": (
        "mapreduce.input.keyvaluelinerecordreader.key.value.separator"
    ),
    "mapred.line.input.format.linespermap": "mapreduce.input.lineinputformat.linespermap",
    "mapred.min.split.size": _INPUT + "split.minsize",
    "mapred.max.split.size": _INPUT + "split.maxsize",
    "mapred.input.dir": _INPUT + "inputdir",
    "mapred.input.dir.recursive": _INPUT + "input.dir.recursive",
    "mapred.output.dir": _OUTPUT + "outputdir",
    "mapred.work.output.dir": "mapreduce.task.output.dir",
    "mapred.output.compress": _OUTPUT + "compress",
    "mapred.output.compression.codec": _OUTPUT + "compress.codec",
    "mapred.compress.map.output": "mapreduce.map.output.compress",
    "mapred.map.output.compression.codec": "mapreduce.map.output.compress.codec",
    "mapred.map.max.attempts": "mapreduce.map.maxattempts",
    "mapred.reduce.max.attempts": "mapreduce.reduce.maxattempts",
    "mapred.job.id": "mapreduce.job.id",
    "mapred.tip.id": "mapreduce.task.id",
    "mapred.task.id": "mapreduce.task.attempt.id",
    "mapred.task.is.map": "mapreduce.task.ismap",
    "mapred.task.partition": "mapreduce.task.partition",
    "job.local.dir": "mapreduce.job.local.dir",
    "map.input.file": "mapreduce.map.input.file",
    "map.input.start": "mapreduce.map.input.start",
    "map.input.length": "mapreduce.map.input.length",
    "mapred.cache.files": "mapreduce.job.cache.files",
    "mapred.cache.archives": "mapreduce.job.cache.archives",
    "mapred.cache.localFiles": "mapreduce.job.cache.local.files",
    "mapred.cache.localArchives": "mapreduce.job.cache.local.archives",
}

_MAX_EXPANSIONS = 20  # Hadoop's limit; it also ends a cycle


def variable_name(name: str) -> str:
    """What a property is called in a task's environment."""
    return "".join(c if c.isascii() and c.isalnum() else "_" for c in name)


class Properties(MutableMapping[str, str]):
    """Properties by current name. As in Hadoop, the last one set wins, an empty value
    unsets, and `${name}` expands when the value is read."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self._values: dict[str, str] = {}
        self.update(pairs)

    def define(self, definition: str) -> None:
        """Take the argument of a `-D`."""
        name, equals, value = definition.partition("=")
        if not (name.strip() and equals):
            raise UsageError(f"-D takes NAME=VALUE, not {quoted(definition)}")
        self[name.strip()] = value

    def integer(self, name: str, default: int, least: int = 0, most: int = 2**63 - 1) -> int:
        text = self.get(name, str(default)).strip()
        digits = text[text.startswith(("-", "+")) :]
        if not (digits.isdecimal() and len(digits) < 20 and least <= int(text) <= most):
            wanted = f"from {least} to {most}" if most < 2**63 - 1 else f"of at least {least}"
            raise UsageError(f"{name} must be a whole number {wanted}, not {quoted(text)}")
        return int(text)

    def boolean(self, name: str, default: bool = False) -> bool:
        text = self.get(name, str(default)).strip().lower()
        if text not in ("true", "false"):
            raise UsageError(f"{name} must be true or false, not {quoted(self[name])}")
        return text == "true"

    def java_class(self, name: str, known: Sequence[str]) -> str:
        """The class that a property names, or nothing if it is unset."""
        value = self.get(name, "").strip()
        if value and value not in known:
            short = value.rpartition(".")[2]
            choices = [choice for choice in known if choice.endswith(f".{short}")] or known
            advice = f"use {' or '.join(choices)}" if choices else "leave the property out"
            raise UsageError(f"the Java class {quoted(value)} in {name} is not supported; {advice}")
        return value

    def __getitem__(self, name: str) -> str:
        value = self._values[CURRENT_NAMES.get(name, name)]
        if "${" not in value:
            return value
        import re

        def expand(variable: re.Match[str]) -> str:
            return self._values.get(CURRENT_NAMES.get(variable[1], variable[1]), variable[0])

        for _ in range(_MAX_EXPANSIONS):
            if (expanded := re.sub(r"\$\{([^}$ ]+)\}", expand, value)) == value:
                return value
            value = expanded
        raise UsageError(f"{name} expands without end")

    def __setitem__(self, name: str, value: str) -> None:
        self._values[CURRENT_NAMES.get(name, name)] = value
        if not value:
            del self[name]

    def __delitem__(self, name: str) -> None:
        del self._values[CURRENT_NAMES.get(name, name)]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)
