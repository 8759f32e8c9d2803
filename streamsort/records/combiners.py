"""The built-in combiners, by name: those aggregates that take key/value records too."""

from streamsort._core import AGGREGATES

COMBINERS = {aggregate.name: aggregate for aggregate in AGGREGATES if aggregate.is_combiner}
