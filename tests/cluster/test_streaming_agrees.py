"""The same command lines on Hadoop and on streamsort-run."""

import bz2
import gzip
import random
import shlex
import tarfile
import zipfile
import zlib
from itertools import groupby
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support import COMPARATOR, FIELD_PARTITIONER, HADOOP, RUN, hadoop_counters, lines, parts, run

pytestmark = pytest.mark.cluster

SUM = """#!/bin/sh
exec awk -F'\\t' '{ n = $NF; sub(/\\t[^\\t]*$/, "") }
  NR > 1 && $0 != key { print key "\\t" total; total = 0 }
  { key = $0; total += n } END { if (NR) print key "\\t" total }'
"""
TYPED = r"""#!/usr/bin/env python3
import struct, sys
sys.stdin.buffer.read()
def text(s): return b"\7" + struct.pack(">i", len(s)) + s
objects = [b"\1\xff", b"\2\1", b"\3\xff\xff\xff\xfe", b"\3\0\0\0\2", b"\4" + bytes(7) + b"\2",
    b"\0\0\0\0\2\1\xab", text("é".encode()), text(b"a"), b"\x08\0\0\0\2\1\1\2\0", b"\x09\1\1\xff",
    b"\x0a\0\0\0\1\1\1" + text(b"x"), b"\x32\0\0\0\1z",
    *(b"\5" + struct.pack(">f", x) for x in (0.1, 1e10, -0.0)),
    *(b"\6" + struct.pack(">d", x) for x in (0.1, 1e7, 1234567.5, 1e-4, 100.0, float("-inf")))]
for each in objects: sys.stdout.buffer.write(each + each)
"""
REPORT = """#!/bin/sh
echo 'reporter:counter:mine,tasks,1' >&2; echo 'reporter:counter:mine,bad' >&2
echo "start\t$mapreduce_task_partition $mapred_task_is_map $mapreduce_job_reduces $my_name $NAME"
echo "file\t$map_input_file $mapreduce_map_input_start $mapreduce_map_input_length"
cat
"""
STABLE_COUNTERS = (
    "Map input records",
    "Map output records",
    "Reduce input groups",
    "Reduce output records",
    "tasks",
)
FIELDS = "-Dstream.num.map.output.key.fields"
DOTS = f"-Dstream.map.output.field.separator=. {FIELDS}=3 -Dmap.output.key.field.separator=."
ORDER = f"{COMPARATOR} -Dmapreduce.partition.keycomparator.options"
PARTITION = "-Dmapreduce.partition.keypartitioner.options"
BY_FIELD = f"-partitioner {FIELD_PARTITIONER} -numReduceTasks 4"
COMBINED = "-inputformat org.apache.hadoop.mapred.lib.CombineTextInputFormat"
CAT = "-mapper cat -reducer cat"
LINE_LIMIT = "-Dmapreduce.input.linerecordreader.line.maxlength"
COMPRESS = "-Dmapreduce.output.fileoutputformat.compress=true"
CODEC = f"{COMPRESS} -Dmapred.output.compression.codec=org.apache.hadoop.io.compress"

SUCCEEDING = {
    "identity": f"-input hits {CAT}",
    "hash partitions": f"-input odd hits {CAT} -numReduceTasks 5",
    "no reducer given": "-input odd -mapper cat",
    "two key fields": f"{FIELDS}=2 -input hits odd {CAT} -numReduceTasks 3",
    "dots": f"{DOTS} -input dotted {CAT} -numReduceTasks 2",
    "long separators": "-Dstream.map.output.field.separator=:: "
    "-Dstream.reduce.input.field.separator== -Dstream.reduce.output.field.separator== "
    f"-Dmapred.textoutputformat.separator=' -> ' -input odd {CAT}",
    "reversed numbers": f"{ORDER}=-nr -input numbers {CAT} -numReduceTasks 2",
    "secondary sort": f"{DOTS} {ORDER}='-k1,1 -k2,2nr -k3' {PARTITION}=-k1,1 "
    f"-input dotted {CAT} {BY_FIELD}",
    "offsets in keys": f"{DOTS} {ORDER}='-r -k1.2,2 -k1' {PARTITION}='-k1.2,1.2 -k3' "
    f"-input dotted {CAT} {BY_FIELD}",
    "leading fields": f"{FIELDS}=2 -Dnum.key.fields.for.partition=1 -input hits {CAT} {BY_FIELD}",
    "string hash": f"-input unicode {CAT} {BY_FIELD}",
    "field hash of bad utf-8": f"{PARTITION}=-k1.2,1 -input unicode {CAT} {BY_FIELD}",
    "combiner": "-files sum -input numbers -mapper cat -combiner sum -reducer sum "
    "-numReduceTasks 3",
    "combiner with spills": "-Dio.sort.mb=1 -Dio.sort.factor=2 -Dmapred.compress.map.output=true "
    "-input big -file sum -mapper cat -combiner ./sum -reducer sum -numReduceTasks 2",
    "combiner cuts keys anew": f"{FIELDS}=2 -files sum -input hits -mapper cat "
    "-combiner sum -reducer sum -numReduceTasks 2",
    "combiner changes keys": "-input numbers -mapper cat -combiner 'tr 1 9' "
    "-reducer cat -numReduceTasks 2",
    "aggregate": "-input functions -mapper cat -reducer aggregate -numReduceTasks 2",
    "map only": "-input hits odd numbers -mapper cat -reducer NONE",
    "map only ignores the rest": "-input numbers -mapper cat -combiner false "
    "-reducer false -numReduceTasks 0",
    "splits": "-Dmapred.min.split.size=1 -input big -mapper 'wc -l' -numReduceTasks 0",
    "line ends": "-input crlf -mapper 'od -c' -reducer NONE",
    "line ends in output": "-input numbers -mapper 'tr 1 \\r' -reducer cat",
    "record delimiter": "-Dtextinputformat.record.delimiter=. -input dotted -mapper 'wc "
    "-l' -reducer cat",
    "offsets": "-Dstream.map.input.ignoreKey=false -input crlf -mapper cat -reducer NONE",
    "no mapper": "-input crlf -reducer NONE",
    "key-value input": "-Dkey.value.separator.in.input.line=. -input dotted odd "
    "-inputformat KeyValueTextInputFormat -reducer cat",
    "n lines": "-Dmapred.line.input.format.linespermap=2 -input crlf -mapper 'paste -s' "
    "-inputformat org.apache.hadoop.mapred.lib.NLineInputFormat",
    "empty file": "-input empty -mapper 'wc -l' -reducer 'wc -l' -numReduceTasks 3",
    "empty folder": "-input nothing -mapper cat -reducer 'wc -l'",
    "lazy output": f"-input crlf {CAT} -numReduceTasks 20 -lazyOutput",
    "compressed input": f"-input packed {CAT}",
    "globs": f"-input '{{odd,hits}},num*' -input odd {CAT}",
    "dot folders and escapes": f"-input 'tree/*/f' 'tree/*/\\[1\\]' 'o?[^x]' {CAT}",
    "line limit": f"{LINE_LIMIT}=5 -Dstream.map.input.ignoreKey=false -input crlf odd {CAT}",
    "block size": "-Dfs.local.block.size=700 -input numbers -mapper 'wc -l' -reducer NONE",
    "no marker": f"-Dmapreduce.fileoutputcommitter.marksuccessfuljobs=false -input crlf {CAT}",
    "paths in properties": "-Dmapred.input.dir=odd -Dmapred.cache.files=numbers#n "
    "-Dtmparchives=a.zip#z -input crlf -mapper 'cat - n z/odd' -reducer cat",
    "ignored properties": "-Dmapred.input.format.class=org.apache.hadoop.mapred.lib."
    "NLineInputFormat -Dmapreduce.output.basename=x -Dmapred.max.split.size=5 "
    "-Dstream.reduce.streamprocessor=wc -input crlf -mapper cat",
    "deflate output": f"{COMPRESS} -input hits {CAT}",
    "gzip output": f"{CODEC}.GzipCodec -input crlf {CAT} -numReduceTasks 9",
    "bzip2 output": f"{CODEC}.BZip2Codec -input hits -mapper cat -reducer NONE",
    "typedbytes": f"-io typedbytes -input crlf unicode {CAT} -numReduceTasks 3",
    "typedbytes of each type": "-files typed -io typedbytes -input crlf -mapper typed "
    "-reducer cat -numReduceTasks 2",
    "rawbytes": f"-io rawbytes -input crlf odd {CAT} -numReduceTasks 3",
    "keys only": "-Dstream.map.output=keyonlytext -Dstream.reduce.input=keyonlytext "
    f"-Dstream.reduce.output=keyonlytext -input odd {CAT}",
    "environment and counters": "-files report -Dmy.name=a=b -input crlf -cmdenv NAME=x "
    "-mapper report -reducer report -numReduceTasks 7",
    "archives": "-archives a.zip#z,packed/_a.tgz -input crlf "
    "-mapper 'cat z/odd _a.tgz/numbers' -reducer cat",
    "quoting": """-input crlf -mapper 'printf %s,%s,%s,%s\\n a"b c"$HOME *' -reducer cat""",
    "options with no class": "-Dmapreduce.partition.keycomparator.options=-r "
    f"{PARTITION}=-k1.1,1.1 -input numbers {CAT} -numReduceTasks 3",
    "words that the comparator ignores": f"{ORDER}='-rn -t, -r' -input numbers {CAT}",
    "misspelt and malformed": "-Dmapreduce.job.reducers=2 -D x -Dmapred.output.compress=yes "
    f"-conf absent -input crlf {CAT} -io json -cmdenv A",
    "repeated options": f"-input crlf {CAT} -mapper wc -numReduceTasks 2 -numReduceTasks 3",
    "options for a cluster": "-jt local -fs file:/// -libjars a.zip -input crlf -mapper cat "
    "-mapdebug x -reducedebug x -debug -background",
    "nothing shipped": "-input numbers -mapper 'sh -c \"cat - tree/.old/f\"' -combiner sum "
    "-reducer ./sum",
    "combined files": f"{COMBINED} -input odd crlf empty 'packed/[abc]*' -mapper cat -reducer NONE",
    "combined pieces": f"-Dmapred.max.split.size=900 {COMBINED} -input numbers crlf odd "
    "-mapper 'wc -l' -reducer cat",
    "long delimiter": "-Dtextinputformat.record.delimiter=:: -Dstream.map.input.ignoreKey=false "
    "-input odd crlf -mapper cat -reducer NONE",
    "long delimiter in splits": "-Dtextinputformat.record.delimiter=.x -Dfs.local.block.size=701 "
    "-input dotted -mapper 'wc -c' -reducer cat",
    "tags": "-inputreader 'StreamXmlRecordReader,begin=.x1,end=k3' -input tagged -mapper 'tr \t T'",
    "references": "-D 'v=${env.HOME} ${env.NONE:-z} ${user.name} ${mapreduce.task.partition} "
    "${os.name} ${user.dir} ${nothing} ${user.name}' -input crlf "
    "-mapper 'printenv v mapreduce_job_user_name mapreduce_input_fileinputformat_inputdir'",
    "configuration files": "-Dw=1 -conf a.xml -conf=b.xml -input crlf -mapper 'printenv u v w x'",
    "cache options": "-input crlf -cacheFile odd#o -cacheArchive a.zip#z -mapper 'cat o z/odd'",
    "no programs": "-input numbers",
    "small unread input": "-input numbers -mapper 'head -1' -reducer cat",
    "failure allowed": "-Dstream.non.zero.exit.is.failure=false -input crlf -mapper 'grep nowhere'",
}
FAILING = {
    "mapper fails": "-input hits -mapper false",
    "reducer fails": "-input hits -mapper cat -reducer false",
    "no such program": "-input hits -mapper nonesuch",
    "no such program, though failure is allowed": "-Dstream.non.zero.exit.is.failure=false "
    "-input hits -mapper nonesuch",
    "large unread input": "-input big -mapper 'head -1'",
    "missing input": f"-input absent {CAT}",
    "hidden input": f"-input packed/_hidden {CAT}",
    "too many maps": f"-Dmapreduce.job.max.map=1 -input hits odd {CAT}",
    "bad aggregate": "-input hits -mapper cat -reducer aggregate",
    "bad comparator key": f"{ORDER}=-k1,1f -input hits {CAT}",
    "bad typedbytes": "-io typedbytes -input hits -mapper 'echo text' -reducer cat",
}


@pytest.fixture(autouse=True)
def _inputs(_in_own_folder):
    rng = random.Random(1)

    def rows(count, row):
        return lines(row() for _ in range(count))

    def n(limit):
        return rng.randrange(limit)

    functions = ["LongValueSum", "longvaluemax", "LongValueMin", "DoubleValueSum"]
    functions += ["StringValueMax", "StringValueMin", "UniqValueCount", "ValueHistogram"]
    files = {
        "hits": rows(2000, lambda: f"d{n(5)}\t/{n(40)}\t{n(9)}"),
        "numbers": rows(500, lambda: f"{n(200) - 50}\t{n(9)}"),
        "dotted": rows(500, lambda: f"k{n(9)}.{n(30) + 1}.x{n(3)}.{n(99)}"),
        "big": rows(150_000, lambda: f"key{n(3000)}\t{n(9)}"),
        "functions": rows(900, lambda: f"{rng.choice(functions)}:id{n(3)}\t{n(40) * 10**6 - 7}"),
        "odd": b"k\nk\t\n\n\tv\na\1\tb\na\tz\tz\n\xff\0\t\xfe\nx::y::z\nx:::y\n" + b"L" * 300,
        "crlf": b"\xef\xbb\xbfb\t1\r\na\t2\rccc\t3\n\r\ndddddd\t4",
        "unicode": "é\n日本\n😀x\nplain\n".encode()
        + b"a\xff\na\xe6\x97b\na\xed\xa0\x80\na\xf0\x9f\n",
        "empty": b"",
        "tagged": b"a.x1b\nc.x1dk3 k3.x1k3\n",
        "a.xml": b"<configuration><property><name>v</name><value> 7</value><final>true</final>"
        b"</property><property name='w' value='8'/><property><name> u </name><value>${w}</value>"
        b"</property><property name='x' value='a'/></configuration>",
        "b.xml": b"<configuration xmlns:xi='http://www.w3.org/2001/XInclude'>"
        b"<xi:include href='absent.xml'><xi:fallback/></xi:include>"
        b"<property name='v' value='9'/><property name='x' value='b'/>"
        b"<property name='mapred.reduce.tasks' value='2'/></configuration>",
        "sum": SUM.encode(),
        "typed": TYPED.encode(),
        "report": REPORT.encode(),
        "packed/a.gz": gzip.compress(b"\xef\xbb\xbfgz\t1\n") + gzip.compress(b"gz\t2"),
        "packed/b.bz2": bz2.compress(b"bz\t1\n"),
        "packed/c.deflate": zlib.compress(b"deflate\t1\n" * 50_000),
        "tree/.old/f": b"old\n",
        "tree/_new/f": b"new\n",
        "tree/_new/[1]": b"one\n",
        "packed/_hidden": b"no\n",
        "packed/.hidden": b"no\n",
    }
    for folder in ("packed", "nothing", "tree/.old", "tree/_new"):
        Path(folder).mkdir(parents=True)
    for name, content in files.items():
        Path(name).write_bytes(content)
        Path(name).chmod(0o755)
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write("odd")
    with tarfile.open("packed/_a.tgz", "w:gz") as archive:
        archive.add("numbers")


def on_both(command, **options):
    words = shlex.split(command)
    ours = run(RUN, *words, "-output", "ours", **options)
    return ours, run(HADOOP, "streaming", *words, "-output", "theirs", **options)


def by_key(folder):
    """Each part's keys in order, with the lines of each in any order."""
    unpack = {
        ".gz": gzip.decompress,
        ".bz2": bz2.decompress,
        ".deflate": zlib.decompress,
        "": bytes,
    }

    def key(line):
        return line.split(b"\t")[0].split(b" -> ")[0]

    return {
        name: [
            sorted(group) for _, group in groupby(unpack[Path(name).suffix](data).split(b"\n"), key)
        ]
        for name, data in parts(folder).items()
    }


@pytest.mark.parametrize("name", SUCCEEDING)
def test_part_files_and_counters_agree(name):
    ours, theirs = on_both(SUCCEEDING[name])
    assert theirs.returncode == 0, theirs.stderr.decode()[-3000:]
    assert ours.returncode == 0, ours.stderr.decode()
    assert by_key("ours") == by_key("theirs")
    if (
        f"{FIELDS}=2" in SUCCEEDING[name]
    ):  # the second field is part of the key, so its order counts too
        for our, their in zip(parts("ours").values(), parts("theirs").values(), strict=True):
            assert first_fields(our) == first_fields(their)
    assert Path("ours/_SUCCESS").exists() == Path("theirs/_SUCCESS").exists()
    names = STABLE_COUNTERS
    if "-combiner" not in SUCCEEDING[name] and name != "aggregate":
        names += ("Reduce input records",)
    our_counts, their_counts = hadoop_counters(ours.stderr), hadoop_counters(theirs.stderr)
    if name == "environment and counters":
        assert set(names) <= set(their_counts)  # or a misspelt name would compare as zero
    assert [our_counts.get(n, 0) for n in names] == [their_counts.get(n, 0) for n in names]


def first_fields(data):
    return [line.removesuffix(b"\t").split(b"\t")[:2] for line in data.split(b"\n")]


@pytest.mark.parametrize("name", FAILING)
def test_failures_agree(name):
    ours, theirs = on_both(FAILING[name])
    assert ours.returncode == theirs.returncode != 0
    assert not Path("ours").exists()


def test_a_key_value_separator_is_cut_to_the_same_byte():
    command = "-Dkey.value.separator.in.input.line=ÿ -inputformat KeyValueTextInputFormat"
    # Java decodes its arguments by the locale.
    on_both(f"{command} -input unicode -reducer cat", env={"LC_ALL": "C.UTF-8"})
    assert parts("ours") == parts("theirs")
    assert b"\xff" not in parts("ours")["part-00000"]


def test_an_existing_output_is_refused_alike():
    Path("ours").mkdir()
    Path("theirs").mkdir()
    ours, theirs = on_both(f"-input hits {CAT}")
    assert ours.returncode == theirs.returncode != 0


def test_hadoops_own_defaults_are_accepted():
    jars = Path(run(HADOOP, "streaming-jar").stdout.decode().strip()).parent
    options = []
    for jar, name in ("mapreduce-client-core", "mapred"), ("common", "core"):
        with zipfile.ZipFile(next(jars.glob(f"hadoop-{jar}-[0-9]*.jar"))) as archive:
            for each in ElementTree.fromstring(archive.read(f"{name}-default.xml")):
                options.append(f"-D{each.findtext('name')}={each.findtext('value') or ''}")
    result = run(RUN, *options, "-input", "crlf", "-output", "ours", *CAT.split())
    assert result.returncode == 0, result.stderr
    assert b"unknown property" not in result.stderr
