"""Seeing to it that no property is accepted and then ignored in silence.

A property that is not honoured is one of these:

- Unsupported: it could change the result, so it is refused.
- Ignored by Hadoop Streaming too, though the user meant something by it. A job runs with a
  warning, since it would run on a cluster. The filter refuses it.
- Without effect here, and unable to change a result. A job gets a warning.
- Misspelt, which Hadoop ignores too.
- Anything else. That is the user's own, or concerns only a cluster, and passes through.

The tables were drawn from what Hadoop 3.4.2's job, task and streaming classes read.
"""

from __future__ import annotations

from streamsort.base.errors import UsageError, quoted
from streamsort.hadoop import names, ordering, tuning
from streamsort.hadoop.old_names import CURRENT_NAMES
from streamsort.hadoop.properties import Properties, unsupported_class


class Rule:
    """What to say of a property, unless its value is one that asks for what happens anyway."""

    def __init__(self, advice: str, *harmless: str) -> None:
        self.advice = advice
        self._harmless = {value.lower() for value in harmless}

    def allows(self, value: str) -> bool:
        return value.lower() in self._harmless or value.strip().lower() in self._harmless


def broken_rules(properties: Properties, rules: dict[str, Rule]) -> list[tuple[str, str]]:
    """The name and the advice for each property that its rule does not allow."""
    return [
        (name, rules[name].advice)
        for name in properties
        if name in rules and not rules[name].allows(properties[name])
    ]


_IO = "org.apache.hadoop.io."
_STOCK_CODECS = ("Default", "Deflate", "Gzip", "BZip2", "ZStandard", "Snappy", "Lz4")

# Properties that name Java classes, each with the classes whose work is done here anyway.
JAVA_CLASSES: dict[str, tuple[str, ...]] = {
    "fs.file.impl": ("org.apache.hadoop.fs.LocalFileSystem",),
    "io.compression.codecs": tuple(f"{names.CODECS}{codec}Codec" for codec in _STOCK_CODECS),
    "io.serializations": (
        _IO + "serializer.WritableSerialization",
        _IO + "serializer.avro.AvroSpecificSerialization",
        _IO + "serializer.avro.AvroReflectSerialization",
    ),
    "mapred.combiner.class": (names.IDENTITY_REDUCER,),
    "mapred.map.runner.class": (),
    "mapred.mapper.class": (names.IDENTITY_MAPPER,),
    "mapred.output.committer.class": (names.MAPRED + "FileOutputCommitter",),
    "mapred.reducer.class": (names.IDENTITY_REDUCER,),
    "mapreduce.input.multipleinputs.dir.formats": (),
    "mapreduce.input.multipleinputs.dir.mappers": (),
    "mapreduce.input.pathFilter.class": (),
    "mapreduce.job.combine.class": (),
    "mapreduce.job.combiner.group.comparator.class": (),
    "mapreduce.job.inputformat.class": (),
    "mapreduce.job.map.class": (),
    "mapreduce.job.map.output.collector.class": (names.MAPRED + "MapTask$MapOutputBuffer",),
    "mapreduce.job.output.group.comparator.class": (),
    "mapreduce.job.outputformat.class": (),
    "mapreduce.job.reduce.class": (),
    "mapreduce.job.reduce.shuffle.consumer.plugin.class": (
        "org.apache.hadoop.mapreduce.task.reduce.Shuffle",
    ),
    "mapreduce.outputcommitter.factory.class": (),
    "mapreduce.outputcommitter.factory.scheme.file": (),
    "mapreduce.task.local.output.class": (),
    "stream.io.identifier.resolver.class": ("org.apache.hadoop.streaming.io.IdentifierResolver",),
    names.RECORD_READER: (names.XML_READER,),
}

_USE_CMDENV = Rule("set the tasks' variables with -cmdenv")
_OLD_API_ONLY = Rule("Streaming uses the old API", "false")

UNSUPPORTED = {
    "fs.defaultFS": Rule("only local paths can be read", "file:///", "file:/", "local"),
    "mapred.mapper.new-api": _OLD_API_ONLY,
    "mapred.reducer.new-api": _OLD_API_ONLY,
    "mapreduce.admin.user.env": _USE_CMDENV,
    "mapreduce.job.committer.setup.cleanup.needed": Rule("output is always committed", "true"),
    "mapreduce.job.partitioner.class": Rule(f"set {names.PARTITIONER} instead"),
    "mapreduce.job.working.dir": Rule("run the command in that folder"),
    "stream.recordreader.slowmatch": Rule("give begin and end as plain text", "false"),
}

_FOLLOWS_IO = Rule("it follows from -io", _IO + "Text")

IGNORED_BY_HADOOP = {
    names.INPUT_FORMAT: Rule("a job takes -inputformat", names.TEXT_INPUT),
    names.OUTPUT_FORMAT: Rule("a job takes -outputformat", names.TEXT_OUTPUT),
    names.OUTPUT_PATH: Rule("name the output with an option"),
    "mapreduce.job.output.key.class": _FOLLOWS_IO,
    "mapreduce.job.output.value.class": _FOLLOWS_IO,
    "mapreduce.map.output.key.class": _FOLLOWS_IO,
    "mapreduce.map.output.value.class": _FOLLOWS_IO,
    "mapreduce.output.basename": Rule("part files are always called part-NNNNN", "part"),
    "mapreduce.output.lazyoutputformat.outputformat": Rule("a job takes -lazyOutput"),
    "stream.addenvironment": _USE_CMDENV,
    "stream.combine.streamprocessor": Rule("name the combiner with an option"),
    "stream.map.input.writer.class": _FOLLOWS_IO,
    "stream.map.output.reader.class": _FOLLOWS_IO,
    "stream.map.streamprocessor": Rule("name the mapper with an option"),
    "stream.reduce.input.writer.class": _FOLLOWS_IO,
    "stream.reduce.output.reader.class": _FOLLOWS_IO,
    "stream.reduce.streamprocessor": Rule("name the reducer with an option"),
}

_ONE_ATTEMPT = Rule("a task gets one attempt", "1")
_NO_FAILURES = Rule("any failing task fails the job", "0", "false")
_NO_LIMIT = Rule("there is no such limit", "-1", "0")
_NOT_KEPT = Rule("a task's files are removed when it ends", "false")
_NO_SCRIPT = Rule("a failure shows the end of the task's stderr instead")
_SPLIT_SIZE = Rule(f"the size of splits follows {names.MAPS} and {names.BLOCK_SIZE}")
_USES_TMPDIR = Rule("temporary files go to TMPDIR")
_OWN_LEVEL = Rule("each codec compresses at a fixed level")

WITHOUT_EFFECT = {
    "bzip2.compress.blocksize": _OWN_LEVEL,
    "dfs.block.size": _SPLIT_SIZE,
    "dfs.blocksize": _SPLIT_SIZE,
    "file.blocksize": _SPLIT_SIZE,
    "fs.permissions.umask-mode": Rule("the output's permissions follow your umask"),
    "hadoop.tmp.dir": _USES_TMPDIR,
    "io.compression.codec.zstd.level": _OWN_LEVEL,
    "mapreduce.cluster.local.dir": _USES_TMPDIR,
    "mapreduce.framework.name": Rule("the job runs on this machine", "local"),
    "mapreduce.job.cache.limit.max-resources": _NO_LIMIT,
    "mapreduce.job.cache.limit.max-resources-mb": _NO_LIMIT,
    "mapreduce.job.cache.limit.max-single-resource-mb": _NO_LIMIT,
    "mapreduce.job.counters.max": _NO_LIMIT,
    "mapreduce.job.encrypted-intermediate-data": Rule("spills are not encrypted", "false"),
    "mapreduce.job.end-notification.url": Rule("nothing is notified"),
    "mapreduce.job.local-fs.single-disk-limit.bytes": _NO_LIMIT,
    "mapreduce.job.skiprecords": _NO_FAILURES,
    "mapreduce.map.combine.minspills": Rule("a combiner may run on any spill or merge"),
    "mapreduce.map.debug.script": _NO_SCRIPT,
    "mapreduce.map.failures.maxpercent": _NO_FAILURES,
    "mapreduce.map.maxattempts": _ONE_ATTEMPT,
    "mapreduce.map.skip.maxrecords": _NO_FAILURES,
    "mapreduce.reduce.debug.script": _NO_SCRIPT,
    "mapreduce.reduce.failures.maxpercent": _NO_FAILURES,
    "mapreduce.reduce.maxattempts": _ONE_ATTEMPT,
    "mapreduce.reduce.skip.maxgroups": _NO_FAILURES,
    "mapreduce.task.files.preserve.failedtasks": _NOT_KEPT,
    "mapreduce.task.files.preserve.filepattern": _NOT_KEPT,
    "mapreduce.task.local-fs.write-limit.bytes": _NO_LIMIT,
    "mapreduce.task.spill.files.count.limit": _NO_LIMIT,
    "mapreduce.task.timeout": Rule("a task may take any time", "0"),
    "stream.tmpdir": _USES_TMPDIR,
    "zlib.compress.level": _OWN_LEVEL,
    "zlib.compress.strategy": _OWN_LEVEL,
}

# Real properties with no bearing on a result, which might be taken for misspellings.
_LOOKALIKES = (
    "mapred.map.output.compression.type",
    "mapreduce.input.fileinputformat.split.minsize.per.node",
    "mapreduce.input.fileinputformat.split.minsize.per.rack",
    "mapreduce.job.tags",
    "mapreduce.map.output.compress.type",
    "stream.joindelay.milli",
    "stream.minRecWrittenToEnableSkip_",
    "stream.recordreader.lookahead",
    "stream.recordreader.maxrec",
    "stream.shipped.hadoopstreaming",
)
OF_SORTS = {*ordering.PROPERTIES, *tuning.PROPERTIES}
_HONOURED = OF_SORTS.union(names.JOB_PROPERTIES)
_REAL = _HONOURED.union(
    CURRENT_NAMES.values(),
    JAVA_CLASSES,
    UNSUPPORTED,
    IGNORED_BY_HADOOP,
    WITHOUT_EFFECT,
    _LOOKALIKES,
)


def refuse_unsupported(properties: Properties) -> None:
    """Refuse what no command can honour."""
    for name in properties:
        if name in JAVA_CLASSES:
            for java_class in properties[name].replace(",", " ").split():
                if java_class not in JAVA_CLASSES[name]:
                    raise unsupported_class(java_class, name, "leave the property out")
    if broken := broken_rules(properties, UNSUPPORTED):
        name, advice = broken[0]
        raise UsageError(f"{name}={quoted(properties[name])} is not supported; {advice}")


def job_warnings(properties: Properties) -> list[str]:
    warnings = []
    for name, advice in broken_rules(properties, IGNORED_BY_HADOOP):
        warnings.append(ignored_by_hadoop(name, advice))
    for name, advice in broken_rules(properties, WITHOUT_EFFECT):
        warnings.append(f"{name} has no effect here: {advice}")
    warnings += misspelt(properties, _HONOURED)
    for name in properties:
        if name.startswith("stream.") and name not in _REAL and not _near_miss(name, _HONOURED):
            warnings.append(f"{quoted(name)} is not one of Hadoop Streaming's properties")
    return warnings


def ignored_by_hadoop(name: str, advice: str) -> str:
    return f"{name} is ignored, as it is by Hadoop Streaming; {advice}"


def misspelt(properties: Properties, candidates: set[str]) -> list[str]:
    near_misses = ((name, _near_miss(name, candidates)) for name in properties)
    return [
        f"unknown property {quoted(name)}; did you mean {meant}?"
        for name, meant in near_misses
        if meant
    ]


def _near_miss(name: str, candidates: set[str]) -> str | None:
    """The candidate, under its old or its current name, that `name` seems to misspell."""
    if name in _REAL or name.rpartition(".")[0] in names.VARIABLES:
        return None
    from difflib import get_close_matches

    old_names = {old for old, current in CURRENT_NAMES.items() if current in candidates}
    matches = get_close_matches(name.lower(), candidates | old_names, n=1, cutoff=0.9)
    return matches[0] if matches else None
