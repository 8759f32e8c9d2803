"""No property is accepted and then ignored in silence, by a job or by the filter."""

import re
from pathlib import Path

import pytest
from support import COMPARATOR, ROOT, refusal, streamsort

from streamsort import UsageError
from streamsort.hadoop import audit, names, ordering, tuning
from streamsort.hadoop.defines import Defines
from streamsort.hadoop.old_names import CURRENT_NAMES
from streamsort.hadoop.properties import Properties
from streamsort.records.formats import RecordFormat
from streamsort.runner.streaming import Streaming

# The properties of a job that cannot change what the filter writes.
NOTHING_TO_THE_FILTER = {
    *(names.RECURSIVE, names.IGNORE_SUBFOLDERS, names.MAPS, names.MOST_MAPS, names.BLOCK_SIZE),
    *(names.SMALLEST_SPLIT, names.LOCAL_MAPS, names.LOCAL_REDUCES, names.RUNNING_MAPS),
    *(names.RUNNING_REDUCES, names.REPORTER_PREFIX, names.VARIABLE_LIMIT, names.OUTPUT_CODEC),
    *(names.MAP_INPUT_SEPARATOR, names.LARGEST_SPLIT),
}


def warnings(*definitions, **options):
    Path("in").touch()
    properties = Properties(definition.split("=", 1) for definition in definitions)
    return "\n".join(Streaming(["in"], "out", properties, "cat", **options).job().warnings)


def in_the_filter(definition):
    Defines([definition]).refuse_the_rest(RecordFormat())


def all_names(name):
    return [name, *(old for old, current in CURRENT_NAMES.items() if current == name)]


def test_what_could_change_a_result_is_refused_under_all_its_names():
    for name in [*audit.JAVA_CLASSES, *audit.UNSUPPORTED]:
        for spelling in all_names(name):
            for use in warnings, in_the_filter:
                with pytest.raises(UsageError, match=re.escape(name)):
                    use(f"{spelling}=com.example.Mine")


def test_what_cannot_is_named_in_a_jobs_warning():
    for name in [*audit.IGNORED_BY_HADOOP, *audit.WITHOUT_EFFECT]:
        for spelling in all_names(name):
            assert name in warnings(f"{spelling}=7")


def test_the_filter_refuses_the_rest_of_a_jobs_properties():
    for name in {*names.JOB_PROPERTIES, *audit.IGNORED_BY_HADOOP} - NOTHING_TO_THE_FILTER:
        with pytest.raises(UsageError, match=re.escape(name)):
            in_the_filter(f"{name}=7")


@pytest.mark.parametrize(
    ("definitions", "options", "expected"),
    [
        ([f"{names.LINES_PER_MAP}=2"], {}, "NLineInputFormat"),
        ([f"{names.KEY_VALUE_SEPARATOR}=,"], {}, "KeyValueTextInputFormat"),
        ([f"{names.KEY_VALUE_SEPARATOR}=::"], {"input_class": names.KEY_VALUE_INPUT}, "byte, ':'"),
        ([f"{names.KEY_VALUE_SEPARATOR}=é"], {"input_class": names.KEY_VALUE_INPUT}, "xe9"),
        ([f"{names.RECORD_DELIMITER}=,"], {"input_class": names.N_LINE_INPUT}, "delimiter"),
        ([f"{names.OUTPUT_CODEC}={names.CODECS}GzipCodec"], {}, "compress=true"),
        ([f"{names.OUTPUT_CODEC}=x", f"{names.COMPRESS_OUTPUT}=false"], {}, "compress=true"),
        ([f"{names.KEY_FIELD_SEPARATOR}=,"], {}, f"did you mean {names.SEPARATOR}?"),
        ([f"{names.MOST_UNIQUE_VALUES}=2"], {}, "the reducer is not aggregate"),
        ([f"{names.MAP_OUTPUT}=rawbytes", f"{names.KEY_FIELDS}=2"], {}, names.KEY_FIELDS),
        ([f"{names.MAP_INPUT}=rawbytes", f"{names.IGNORE_KEY}=true"], {}, names.IGNORE_KEY),
        ([f"{names.REDUCERS}=0", f"{names.COMPARATOR}={names.FIELD_COMPARATOR}"], {}, "not sort"),
        ([f"{names.REDUCERS}=0"], {"combiner": "cat"}, "combiner is not run"),
        ([f"{names.REDUCERS}=0"], {"reducer": "cat"}, "reducer is not run"),
        ([], {"combiner": "cat", "reducer": "aggregate"}, "brings its own"),
        (["mapred.output.compres=true"], {}, "did you mean mapred.output.compress?"),
        (["stream.map.input.ignorekey=false"], {}, f"did you mean {names.IGNORE_KEY}?"),
        (["mapreduce.job.reducers=2"], {}, f"did you mean {names.REDUCERS}?"),
        ([f"{names.COMPARATOR_OPTIONS}=-r"], {}, f"add -D {names.COMPARATOR}="),
        ([f"{names.PARTITIONER_OPTIONS}=-k1,1"], {}, f"add -D {names.PARTITIONER}="),
        ([COMPARATOR[2:], f"{names.COMPARATOR_OPTIONS}=-rn"], {}, "write -nr"),
        ([COMPARATOR[2:], f"{names.COMPARATOR_OPTIONS}=-k2,2"], {}, f"{names.KEY_FIELDS}=2"),
        ([f"{names.COMPRESS_OUTPUT}=yes"], {}, "write true or false"),
        ([f"{names.MAP_OUTPUT}=json"], {}, "takes the format 'json' for text"),
        ([f"{names.LARGEST_SPLIT}=9"], {}, names.LARGEST_SPLIT),
        (["stream.reduce.ignoreKey=true"], {}, "stream.reduce.ignoreKey"),
    ],
)
def test_a_setting_that_this_job_has_no_use_for_is_named(definitions, options, expected):
    assert expected in warnings(*definitions, **options)


@pytest.mark.parametrize(
    "definition",
    [
        "my.own.setting=1",
        "mapreduce.job.queuename=x",
        "mapreduce.map.memory.mb=4096",
        "mapreduce.task.timeout=0",
        "mapred.output.compress=False",
        f"mapred.combiner.class={names.IDENTITY_REDUCER}",
        f"{names.OUTPUT_SEPARATOR}=\t",
        f"{names.MAP_OUTPUT}=text",
    ],
)
def test_what_has_no_bearing_or_holds_anyway_passes(definition):
    assert warnings(definition) == ""
    in_the_filter(definition)


def test_the_filter_goes_by_its_own_options():
    comma = f"-D{names.OUTPUT_SEPARATOR}=,"
    assert streamsort("--order=streaming", "-t,", comma, stdin=b"b,1\na,2\n") == b"a,2\nb,1\n"
    assert names.OUTPUT_SEPARATOR in refusal(comma)
    assert streamsort("--format=rawbytes", f"-D{names.MAP_OUTPUT}=rawbytes") == b""


def test_the_manual_lists_every_property_that_is_honoured():
    listed = re.findall("`([^`\n]+)`", (ROOT / "docs" / "hadoop.md").read_text())
    assert {*ordering.PROPERTIES, *tuning.PROPERTIES, *names.JOB_PROPERTIES} <= set(listed)
