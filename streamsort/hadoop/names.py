"""The current names of the properties that streamsort reads, and of the classes they take."""

# Keys, their order and their partitions.
SEPARATOR = "stream.map.output.field.separator"
KEY_FIELDS = "stream.num.map.output.key.fields"
KEY_FIELD_SEPARATOR = "mapreduce.map.output.key.field.separator"
COMPARATOR = "mapreduce.job.output.key.comparator.class"
COMPARATOR_OPTIONS = "mapreduce.partition.keycomparator.options"
PARTITIONER = "mapred.partitioner.class"
PARTITIONER_OPTIONS = "mapreduce.partition.keypartitioner.options"
PARTITION_FIELDS = "num.key.fields.for.partition"
REDUCERS = "mapreduce.job.reduces"

# The sort's resources.
BUFFER_MB = "mapreduce.task.io.sort.mb"
SPILL_FRACTION = "mapreduce.map.sort.spill.percent"
MERGE_WIDTH = "mapreduce.task.io.sort.factor"
SORTER = "map.sort.class"
COMPRESS_SPILLS = "mapreduce.map.output.compress"
SPILL_CODEC = "mapreduce.map.output.compress.codec"

# A job's input.
INPUT_FORMAT = "mapred.input.format.class"
INPUT_PATHS = "mapreduce.input.fileinputformat.inputdir"
RECURSIVE = "mapreduce.input.fileinputformat.input.dir.recursive"
IGNORE_SUBFOLDERS = "mapreduce.input.fileinputformat.input.dir.nonrecursive.ignore.subdirs"
MAPS = "mapreduce.job.maps"
MOST_MAPS = "mapreduce.job.max.map"
SMALLEST_SPLIT = "mapreduce.input.fileinputformat.split.minsize"
LARGEST_SPLIT = "mapreduce.input.fileinputformat.split.maxsize"
BLOCK_SIZE = "fs.local.block.size"
LINES_PER_MAP = "mapreduce.input.lineinputformat.linespermap"
LINE_LIMIT = "mapreduce.input.linerecordreader.line.maxlength"
RECORD_DELIMITER = "textinputformat.record.delimiter"
KEY_VALUE_SEPARATOR = "mapreduce.input.keyvaluelinerecordreader.key.value.separator"
RECORD_READER = "stream.recordreader.class"
BEGIN_TAG = "stream.recordreader.begin"
END_TAG = "stream.recordreader.end"
RECORD_READER_SETTINGS = (RECORD_READER, BEGIN_TAG, END_TAG)

# What a job's commands read and write.
MAP_INPUT = "stream.map.input"
MAP_OUTPUT = "stream.map.output"
REDUCE_INPUT = "stream.reduce.input"
REDUCE_OUTPUT = "stream.reduce.output"
STREAMS = (MAP_INPUT, MAP_OUTPUT, REDUCE_INPUT, REDUCE_OUTPUT)
IGNORE_KEY = "stream.map.input.ignoreKey"
MAP_INPUT_SEPARATOR = "stream.map.input.field.separator"
REDUCE_INPUT_SEPARATOR = "stream.reduce.input.field.separator"
REDUCE_OUTPUT_SEPARATOR = "stream.reduce.output.field.separator"
REDUCE_KEY_FIELDS = "stream.num.reduce.output.key.fields"

# A job's tasks.
IS_MAP = "mapreduce.task.ismap"
EXIT_IS_FAILURE = "stream.non.zero.exit.is.failure"
REPORTER_PREFIX = "stream.stderr.reporter.prefix"
VARIABLE_LIMIT = "stream.jobconf.truncate.limit"
MOST_UNIQUE_VALUES = "aggregate.max.num.unique.values"
LOCAL_MAPS = "mapreduce.local.map.tasks.maximum"
LOCAL_REDUCES = "mapreduce.local.reduce.tasks.maximum"
RUNNING_MAPS = "mapreduce.job.running.map.limit"
RUNNING_REDUCES = "mapreduce.job.running.reduce.limit"
MAP_VARIABLES = "mapreduce.map.env"
REDUCE_VARIABLES = "mapreduce.reduce.env"
TASK_VARIABLES = "mapred.child.env"
VARIABLES = (MAP_VARIABLES, REDUCE_VARIABLES, TASK_VARIABLES)
SHIPPED_FILES = ("mapreduce.job.cache.files", "tmpfiles")
SHIPPED_ARCHIVES = ("mapreduce.job.cache.archives", "tmparchives")

# A job's output.
OUTPUT_FORMAT = "mapred.output.format.class"
OUTPUT_PATH = "mapreduce.output.fileoutputformat.outputdir"
OUTPUT_SEPARATOR = "mapreduce.output.textoutputformat.separator"
COMPRESS_OUTPUT = "mapreduce.output.fileoutputformat.compress"
OUTPUT_CODEC = "mapreduce.output.fileoutputformat.compress.codec"
MARK_SUCCESS = "mapreduce.fileoutputcommitter.marksuccessfuljobs"

# Those that only a job honours.
JOB_PROPERTIES = (
    INPUT_PATHS,
    RECURSIVE,
    IGNORE_SUBFOLDERS,
    MAPS,
    MOST_MAPS,
    SMALLEST_SPLIT,
    LARGEST_SPLIT,
    BLOCK_SIZE,
    LINES_PER_MAP,
    LINE_LIMIT,
    RECORD_DELIMITER,
    KEY_VALUE_SEPARATOR,
    *RECORD_READER_SETTINGS,
    *STREAMS,
    IGNORE_KEY,
    MAP_INPUT_SEPARATOR,
    REDUCE_INPUT_SEPARATOR,
    REDUCE_OUTPUT_SEPARATOR,
    REDUCE_KEY_FIELDS,
    EXIT_IS_FAILURE,
    REPORTER_PREFIX,
    VARIABLE_LIMIT,
    MOST_UNIQUE_VALUES,
    LOCAL_MAPS,
    LOCAL_REDUCES,
    RUNNING_MAPS,
    RUNNING_REDUCES,
    *VARIABLES,
    *SHIPPED_FILES,
    *SHIPPED_ARCHIVES,
    OUTPUT_SEPARATOR,
    COMPRESS_OUTPUT,
    OUTPUT_CODEC,
    MARK_SUCCESS,
)

# Java classes. Streaming uses Hadoop's old API, whose package is `mapred`.
MAPRED = "org.apache.hadoop.mapred."
CODECS = "org.apache.hadoop.io.compress."
FIELD_COMPARATOR = MAPRED + "lib.KeyFieldBasedComparator"
FIELD_PARTITIONER = MAPRED + "lib.KeyFieldBasedPartitioner"
HASH_PARTITIONER = MAPRED + "lib.HashPartitioner"
IDENTITY_MAPPER = MAPRED + "lib.IdentityMapper"
IDENTITY_REDUCER = MAPRED + "lib.IdentityReducer"
TEXT_INPUT = MAPRED + "TextInputFormat"
KEY_VALUE_INPUT = MAPRED + "KeyValueTextInputFormat"
N_LINE_INPUT = MAPRED + "lib.NLineInputFormat"
COMBINED_INPUT = MAPRED + "lib.CombineTextInputFormat"
STREAM_INPUT = "org.apache.hadoop.streaming.StreamInputFormat"
XML_READER = "org.apache.hadoop.streaming.StreamXmlRecordReader"
TEXT_OUTPUT = MAPRED + "TextOutputFormat"
