"""The filter's `-D` options.

The filter honours the properties of a shuffle. It refuses any other that would change a job's
result, unless its value asks for what the filter does anyway.
"""

from __future__ import annotations

import os
from collections.abc import Iterable

from streamsort.base.errors import UsageError, quoted
from streamsort.hadoop import audit, names
from streamsort.hadoop.audit import Rule
from streamsort.hadoop.ordering import Ordering
from streamsort.hadoop.properties import Properties
from streamsort.hadoop.tuning import Tuning
from streamsort.records.formats import RecordFormat


class Defines:
    def __init__(self, definitions: Iterable[str]) -> None:
        self._properties = Properties()
        for definition in definitions:
            self._properties.define(definition)
        audit.refuse_unsupported(self._properties)
        self.ordering = Ordering.read(self._properties)
        self.tuning = Tuning.read(self._properties)
        if reasons := self._properties.ignored + audit.misspelt(self._properties, audit.OF_SORTS):
            raise UsageError(reasons[0])

    def refuse_the_rest(self, format: RecordFormat) -> None:
        """`format` is that of the filter's records, which some properties may only repeat."""
        rules = audit.IGNORED_BY_HADOOP | _rules_for(format)
        if broken := audit.broken_rules(self._properties, rules):
            name, advice = broken[0]
            shown = f"{name}={quoted(self._properties[name])}"
            raise UsageError(f"the filter cannot honour {shown}; {advice}")


def _rules_for(format: RecordFormat) -> dict[str, Rule]:
    for_jobs = "use streamsort-run"
    same_format = Rule("it reads and writes one format, chosen with --format", format.name)
    separator = os.fsdecode(format.separator or b"\t")
    same_separator = Rule(f"it keeps the records' own separator; {for_jobs}", separator)
    return {
        names.INPUT_PATHS: Rule("name the input files as arguments"),
        names.LINES_PER_MAP: Rule(for_jobs, "1"),
        names.LINE_LIMIT: Rule(f"it skips no line; {for_jobs}", str(2**31 - 1)),
        names.RECORD_DELIMITER: Rule(f"lines end in a newline, or with -z in NUL; {for_jobs}"),
        names.KEY_VALUE_SEPARATOR: Rule("name the separator with -t", separator),
        **dict.fromkeys(names.STREAMS, same_format),
        names.IGNORE_KEY: Rule(f"it gives no offsets; {for_jobs}", "true"),
        names.REDUCE_INPUT_SEPARATOR: same_separator,
        names.REDUCE_OUTPUT_SEPARATOR: same_separator,
        names.OUTPUT_SEPARATOR: same_separator,
        names.REDUCE_KEY_FIELDS: Rule(
            "all its keys have --key-fields fields", "1", str(format.key_fields)
        ),
        names.EXIT_IS_FAILURE: Rule("end the command with '|| true'", "true"),
        **dict.fromkeys(names.VARIABLES, Rule("its commands have its own environment")),
        **dict.fromkeys(names.RECORD_READER_SETTINGS, Rule(for_jobs)),
        names.MOST_UNIQUE_VALUES: Rule(for_jobs),
        **dict.fromkeys(names.SHIPPED_FILES + names.SHIPPED_ARCHIVES, Rule(for_jobs)),
        names.COMPRESS_OUTPUT: Rule(f"give -o a name like out.gz, or {for_jobs}", "false"),
        names.MARK_SUCCESS: Rule("--output-dir always writes _SUCCESS", "true"),
    }
