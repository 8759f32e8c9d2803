import gzip
import os
import sys
import textwrap
from pathlib import Path

import pytest
from mrjob_support import job, local, ours, pairs
from support import MRJOB, STREAMSORT, lines, parts, run, succeed


@pytest.mark.parametrize("sort_values", [False, True])
def test_the_filter_as_sort_bin(sort_values):
    job(
        f"""
        SORT_VALUES = {sort_values}
        def mapper(self, _, line): yield line[0], line[1:]
        def reducer(self, key, values): yield key, "".join(values)
        """,
        text="a3\nb2\na1\nb1\na2\n",
    )
    Path("spy").write_text(f'#!/bin/sh\n"{STREAMSORT}" --stats "$@" 2>>{Path.cwd()}/stats\n')
    Path("spy").chmod(0o755)
    assert sorted(pairs(local("--sort-bin", Path.cwd() / "spy", "in"))) == [
        ("a", "123"),
        ("b", "12"),
    ]
    assert "records out: 5\n" in Path("stats").read_text()


@pytest.mark.parametrize("options", [(), ("--setup", "true")], ids=["forked", "started"])
@pytest.mark.parametrize("combiner", ["", "combiner = reducer"])
def test_protocols_do_what_they_do_on_a_cluster(combiner, options):
    job(f"""
        def mapper(self, _, line):
            shared = [1]
            for key in (1, 1.0, True, ("t", 1), ["t", 1], ("s",)):
                yield key, 2
            yield "tuple", (1, 2)
            yield "mutated", shared
            shared.append(2)
            yield "dict", {{1: None}}
        def reducer(self, key, values):
            values = list(values)
            assert not isinstance(key, tuple) and not isinstance(values[0], tuple)
            yield key, sum(values) if isinstance(values[0], int) else values[0]
        {combiner}
        """)
    assert ours(*options, "in").decode().splitlines() == [
        '"dict"\t{"1": null}',
        '"mutated"\t[1]',
        '"tuple"\t[1, 2]',
        "1\t4",
        "1.0\t4",
        '["s"]\t4',
        '["t", 1]\t8',
        "true\t4",
    ]


def test_one_reducer_unless_told_otherwise():
    job("""
        def mapper(self, _, line): yield from ((word, 1) for word in line.split())
        def reducer_init(self): self.total = 0
        def reducer(self, word, ones): self.total += sum(ones)
        def reducer_final(self): yield "total", self.total
        """)
    assert pairs(ours("in")) == [("total", 6)]
    assert sorted(pairs(ours("-Dmapreduce.job.reduces=2", "in"))) == [("total", 2), ("total", 4)]


def test_the_jobs_comparator_and_partitioner_are_honoured():
    job(
        """
        INTERNAL_PROTOCOL = TextProtocol
        PARTITIONER = "org.apache.hadoop.mapred.lib.KeyFieldBasedPartitioner"
        JOBCONF = {
            "mapreduce.job.reduces": 2,
            "mapreduce.map.output.key.field.separator": ".",
            "mapreduce.partition.keypartitioner.options": "-k1,1",
            "mapreduce.partition.keycomparator.options": "-k1,1 -k2,2nr",
            "mapreduce.job.output.key.comparator.class":
                "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator",
        }
        def mapper(self, _, line): yield line, ""
        def reducer(self, key, _): yield key, 0
        """,
        text="a.9\nb.1\na.10\nb.2\n",
    )
    ours("in", "--output-dir=out")
    keys = [[key for key, _ in pairs(part)] for part in parts("out").values()]
    assert keys == [["b.2", "b.1"], ["a.10", "a.9"]]
    again = run(MRJOB, "job.py", "in", "--output-dir=out")
    assert again.returncode == 1
    assert b"already exists" in again.stderr


@pytest.mark.parametrize("options", [(), ("--python-bin", sys.executable)])
def test_a_combiner_under_sort_values(options):
    job("""
        SORT_VALUES = True
        def mapper(self, _, line): yield from (("k", word) for word in line.split())
        def combiner(self, key, values):
            values = list(values)
            assert values == sorted(values)
            yield from ((key, value) for value in reversed([*values, str(len(values))]))
        def reducer(self, key, values): yield key, "".join(values)
        """)
    assert pairs(ours(*options, "in")) == [("k", "6aaabbc")]


def test_commands_filters_files_and_setup():
    job("""
        def configure_args(self):
            super().configure_args()
            self.add_passthru_arg("--text")
            self.add_file_arg("--table")
        def describe(self, _, line):
            files = open(self.options.table).read(), open("extra").read()
            yield line.strip(), [self.options.text, *files, os.environ["A"], os.environ["B"]]
        def steps(self):
            return [
                MRStep(mapper_cmd="tr ' ' '\\\\n'", combiner_cmd="uniq", reducer_cmd="uniq"),
                MRStep(mapper_pre_filter="grep b", mapper=self.describe),
            ]
        INTERNAL_PROTOCOL = RawValueProtocol
        """)
    Path("a table").write_text("T")
    Path("extra").write_text("E")
    text = 'it\'s "$HOME" `x`'
    options = ("--text", text, "--table", "a table", "--files", "extra", "--cmdenv", f"A={text}")
    output = ours(*options, "--setup", "export B=set", stdin=Path("in").read_bytes())
    assert pairs(output) == [("b", [text, "T", "E", text, "set"])]


def test_mapper_raw_gets_whole_files_whatever_their_names():
    job("""
        def mapper_raw(self, path, uri): yield os.path.basename(uri), open(path).read()
        """)
    os.mkdir("folder")
    Path("folder/a $b 'c'.gz").write_bytes(gzip.compress(b"one\r"))
    assert sorted(pairs(ours("folder", "in"))) == [
        ("a $b 'c'.gz", "one\n"),
        ("in", "b a\nc a b a\n"),
    ]


def test_a_module_is_loaded_in_each_task_whether_or_not_it_is_shipped():
    Path("helper.py").write_text("import os\nTASK = os.environ.get('mapreduce_task_ismap')")
    job(
        """
        import helper
        def mapper(self, _, line): print('"printed"\\t1'); yield line[0], self.helper.TASK
        """,
        text="x\n",
    )
    for options in ("--files=helper.py",), ():
        result = succeed(MRJOB, "job.py", *options, "in")
        assert sorted(pairs(result.stdout)) == [("printed", 1), ("x", "true")]
        assert (b"add 'helper.py' to the job's FILES" in result.stderr) == (not options)


def test_make_runner():
    job(
        """
        def mapper(self, _, line):
            self.increment_counter("mine", "lines")
            yield len(line), None
        """,
        base="from streamsort.mrjob import Job as Base",
    )
    program = """
        from job import Mine
        job = Mine(["-r", "streamsort", "--no-conf", "--local-tmp-dir=tmp", "in"])
        with job.make_runner() as runner:
            runner.run()
            print(list(job.parse_output(runner.cat_output())), runner.counters()[0]["mine"])
        """
    output = succeed(sys.executable, "-c", textwrap.dedent(program)).stdout
    assert output == b"[(3, None), (7, None)] {'lines': 2}\n"
    assert os.listdir("tmp") == []
    assert pairs(succeed(sys.executable, "job.py", "-r", "inline", "in").stdout) == [
        (3, None),
        (7, None),
    ]


@pytest.mark.parametrize(
    ("step", "advice"),
    [("SparkScriptStep('x.py')", b"-r spark"), ("JarStep('x.jar')", b"-r hadoop")],
)
def test_other_steps_are_refused_with_their_runner(step, advice):
    job(f"def steps(self): return [{step}]")
    result = run(MRJOB, "job.py", "-q", "in")
    assert result.returncode == 1
    assert advice in result.stderr
    assert result.stderr.count(b"\n") == 1


def test_a_failing_task_shows_its_traceback():
    job("def reducer(self, key, values): yield 1 / 0, 0")
    result = run(MRJOB, "job.py", "in", "--output-dir=out")
    assert result.returncode == 1
    assert b"_r_000000" in result.stderr
    assert b"ZeroDivisionError" in result.stderr
    assert not Path("out").exists()


@pytest.mark.parametrize("codec", ["Default", "Gzip", "BZip2", "ZStandard"])
def test_the_output_is_printed_whatever_its_codec_and_its_folders_name(codec):
    job("def reducer(self, key, lines): yield key, len(list(lines))")
    output = ours(
        "-Dmapred.output.compress=true",
        f"-Dmapred.output.compression.codec=org.apache.hadoop.io.compress.{codec}Codec",
        "-Dmapreduce.job.reduces=2",
        *("--output-dir=out[1]", "--cat-output", "in"),
    )
    assert output == b"null\t2\n"


@pytest.mark.parametrize("closed", [">&-", "2>&-", ">&- 2>&-"])
def test_a_job_started_with_streams_closed(closed):
    job("def reducer(self, key, lines): yield key, len(list(lines))")
    succeed("bash", "-c", f'timeout 30 "$0" job.py -q in --output-dir=out {closed}', MRJOB)
    assert Path("out/part-00000").read_text() == "null\t2\n"


@pytest.mark.parametrize("setting", ["SIGPIPE, SIG_DFL", "SIGCHLD, SIG_IGN"])
def test_the_scripts_signal_settings_do_not_reach_the_engine(setting):
    job(
        "def steps(self): return [MRStep(mapper_cmd='true'), MRStep(mapper=lambda *_: ())]",
        top=f"from signal import *; signal({setting})",
        text="x\n" * 50_000,
    )
    assert ours("in") == b""


MEAN = """
    def mapper(self, _, line): yield line[0], [float(line[1:]), 1]
    def combiner(self, key, values):
        sums, counts = zip(*values)
        yield key, {}
    def reducer(self, key, values):
        sums, counts = zip(*values)
        yield key, sum(sums) / sum(counts)
    """


@pytest.mark.parametrize("values", [(1, 2, 6), range(1, 99)])
def test_check_combiner_catches_a_mean_of_means(values):
    job(MEAN.format("[sum(sums) / len(sums), 1]"), text="a5\n" + "".join(f"k{n}\n" for n in values))
    result = run(MRJOB, "job.py", "--check-combiner", "in")
    assert (result.returncode, result.stdout) == (1, b"")
    right = f"""'"k"\\t{sum(values) / len(values)}'"""
    assert f"""the key '"k"': applied never, the job writes {right}""".encode() in result.stderr
    assert b"applied repeatedly, it writes" in result.stderr


def test_check_combiner_passes_a_right_mean():
    text = lines(f"k{n * 0.37:.2f}" for n in range(999)).decode()
    job(MEAN.format("[sum(sums), sum(counts)]"), "from streamsort.mrjob import Job as Base", text)
    output = succeed(sys.executable, "job.py", "-r", "streamsort", "--check-combiner", "in").stdout
    assert pairs(output) == [("k", pytest.approx(499 * 0.37))]


def test_msgpack_protocol_in_a_job():
    job("""
        from streamsort.mrjob import MsgpackProtocol as INTERNAL_PROTOCOL
        def mapper(self, _, line):
            yield {"a": b"\\t\\r\\n", "b": 9}, b"\\n"
            yield {"b": 9, "a": b"\\t\\r\\n"}, b"\\r"
        def reducer(self, key, values): yield key["b"], sorted(b"".join(values))
        """)
    assert pairs(ours("in")) == [(9, [10, 10, 13, 13])]
