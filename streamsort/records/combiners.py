"""The built-in combiners, by name."""

from streamsort import _core

OPERATIONS = {operation.name: operation for operation in _core.OPERATIONS}
