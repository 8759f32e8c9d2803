"""The built-in combiners, by name."""

from streamsort._core import Operation

OPERATIONS = {operation.name.lower(): operation for operation in Operation}
