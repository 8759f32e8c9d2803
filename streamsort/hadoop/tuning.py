"""Hadoop's properties for the buffer, the merge and the algorithm; and misspelt ones."""

from __future__ import annotations

from streamsort.base.errors import UsageError, quoted
from streamsort.base.hints import NamedTuple
from streamsort.base.sizes import MIB
from streamsort.hadoop import ordering
from streamsort.hadoop.properties import CURRENT_NAMES, Properties
from streamsort.pipeline.budget import DEFAULT_MEMORY

_BUFFER = "mapreduce.task.io.sort.mb"
_SPILL_PERCENT = "mapreduce.map.sort.spill.percent"
_FACTOR = "mapreduce.task.io.sort.factor"
_SORTER = "map.sort.class"
_COMPRESS = "mapreduce.map.output.compress"
_CODEC = "mapreduce.map.output.compress.codec"
_SORT_PROPERTIES = {*ordering.NAMES, _BUFFER, _SPILL_PERCENT, _FACTOR, _SORTER, _COMPRESS, _CODEC}
# Real properties that are spelt much like those.
_LOOKALIKES = {
    *CURRENT_NAMES.values(),
    "stream.map.input.field.separator",
    "stream.reduce.input.field.separator",
    "stream.reduce.output.field.separator",
    "stream.num.reduce.output.key.fields",
    "mapreduce.job.output.key.class",
    "mapred.map.output.compression.type",
    "mapreduce.map.output.compress.type",
}


class Tuning(NamedTuple):
    memory: int = DEFAULT_MEMORY
    width: int | None = None
    algorithm: str = "radix"
    codec: str = "none"


def tuning_from(properties: Properties) -> Tuning:
    _refuse_misspellings(properties)
    memory = properties.integer(_BUFFER, DEFAULT_MEMORY // MIB, 1, 2047) * MIB
    try:
        fraction = float(properties.get(_SPILL_PERCENT, "1"))
    except ValueError:
        fraction = 0
    if not 0 < fraction <= 1:
        shown = quoted(properties[_SPILL_PERCENT])
        raise UsageError(f"{_SPILL_PERCENT} must be above 0 and at most 1, not {shown}")
    favours_speed = properties.get(_CODEC, "").endswith(("Lz4Codec", "SnappyCodec", "LzoCodec"))
    codec = "lz4" if favours_speed else "zstd"
    return Tuning(
        int(memory * fraction),
        properties.integer(_FACTOR, 2, least=2) if _FACTOR in properties else None,
        properties.get(_SORTER, "radix").strip(),
        codec if properties.boolean(_COMPRESS) else "none",
    )


def _refuse_misspellings(properties: Properties) -> None:
    if unknown := set(properties) - _SORT_PROPERTIES - _LOOKALIKES:
        from difflib import get_close_matches

        old = {name for name, current in CURRENT_NAMES.items() if current in _SORT_PROPERTIES}
        for name in sorted(unknown):
            if meant := get_close_matches(name.lower(), _SORT_PROPERTIES | old, 1, cutoff=0.9):
                raise UsageError(f"unknown property {quoted(name)}; did you mean {meant[0]}?")
