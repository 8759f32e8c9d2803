"""Hadoop's properties for the buffer, the merge and the algorithm. None changes a result."""

from __future__ import annotations

from streamsort.base.errors import UsageError, quoted
from streamsort.base.sizes import MIB
from streamsort.engine.budget import DEFAULT_MEMORY
from streamsort.hadoop import names

TYPE_CHECKING = False
if TYPE_CHECKING:
    from streamsort.hadoop.properties import Properties

PROPERTIES = (
    names.BUFFER_MB,
    names.SPILL_FRACTION,
    names.MERGE_WIDTH,
    names.SORTER,
    names.COMPRESS_SPILLS,
    names.SPILL_CODEC,
)
_FAST_CODECS = ("Lz4Codec", "SnappyCodec", "LzoCodec")


class Tuning:
    memory: int = DEFAULT_MEMORY
    memory_was_chosen: bool = False
    width: int | None = None  # how many runs to merge at once
    algorithm: str = "radix"
    codec: str = "none"  # for spills

    @classmethod
    def read(cls, properties: Properties) -> Tuning:
        tuning = cls()
        if megabytes := properties.integer(names.BUFFER_MB, least=1, most=2047):
            tuning.memory = megabytes * MIB
            tuning.memory_was_chosen = True
        tuning.memory = int(tuning.memory * _read_spill_fraction(properties))
        tuning.width = properties.integer(names.MERGE_WIDTH, least=2)
        tuning.algorithm = properties.get(names.SORTER, tuning.algorithm).strip()
        if properties.boolean(names.COMPRESS_SPILLS):
            favours_speed = properties.get(names.SPILL_CODEC, "").endswith(_FAST_CODECS)
            tuning.codec = "lz4" if favours_speed else "zstd"
        return tuning


def _read_spill_fraction(properties: Properties) -> float:
    text = properties.get(names.SPILL_FRACTION, "1")
    try:
        if 0 < float(text) <= 1:
            return float(text)
    except ValueError:
        pass
    raise UsageError(f"{names.SPILL_FRACTION} must be above 0 and at most 1, not {quoted(text)}")
