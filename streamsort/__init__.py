"""The MapReduce shuffle as a library. docs/library.md is its manual."""

from streamsort.errors import PluginError, RecordError, StorageError, StreamsortError, UsageError
from streamsort.library import sort, top
from streamsort.plugins import repeatable
from streamsort.sorters import SorterBase

__version__ = "0.1.0"

__all__ = [
    "PluginError",
    "RecordError",
    "SorterBase",
    "StorageError",
    "StreamsortError",
    "UsageError",
    "repeatable",
    "sort",
    "top",
]
