"""The MapReduce shuffle as a library. docs/library.md is its manual."""

from streamsort.base.errors import (
    PluginError,
    RecordError,
    StorageError,
    StreamsortError,
    UsageError,
)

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

_MODULE_OF = {
    "SorterBase": "streamsort.records.sorters",
    "repeatable": "streamsort.base.plugins",
    "sort": "streamsort.library",
    "top": "streamsort.library",
}

TYPE_CHECKING = False
if TYPE_CHECKING:
    from streamsort.base.plugins import repeatable
    from streamsort.library import sort, top
    from streamsort.records.sorters import SorterBase
else:

    def __getattr__(name):
        """Load the rest on first use, since the commands import this package too."""
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'streamsort' has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(_MODULE_OF[name]), name)
