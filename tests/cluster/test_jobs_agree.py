"""The jobs in jobs/ on Hadoop, on Spark and on our runner."""

import random
import sys
from pathlib import Path

import pytest
from mrjob_support import OUR_BASE
from mrjob_support import job as write_job
from support import HADOOP, ROOT, access_log, lines, parts, succeed

pytestmark = pytest.mark.cluster

rng = random.Random(1)
INPUTS = {
    "top_per_day": access_log(3000)[0] + b"not a log line\n",
    "mean_per_key": lines(f"é{rng.randrange(9)}\t{rng.randrange(999) / 10}" for _ in range(3000)),
    "word_count": lines(f"The w{rng.randrange(99)}, thé w{rng.randrange(9)}" for _ in range(999)),
    "secondary_sort": lines(f"u{rng.randrange(9)}\t{rng.randrange(10**5)}" for _ in range(500)),
}


def example(job):
    Path("in").write_bytes(INPUTS[job])
    return ROOT / "jobs" / f"{job}.py"


def launch(script, runner, *options):
    command = (sys.executable, script, "--no-conf", "-r", runner)
    if runner != "streamsort":
        options += (f"--python-bin={sys.executable}", "--no-bootstrap-mrjob")
    arguments = ("-Dmapreduce.job.reduces=2", *options, "in")
    return succeed(*command, *arguments, env={"SPARK_LOCAL_IP": "127.0.0.1"}, timeout=600).stdout


def assert_hadoop_agrees(script):
    jar = succeed(HADOOP, "streaming-jar", timeout=600).stdout.decode().strip()
    here = Path.cwd().as_uri()
    hadoop = (f"--hadoop-bin={HADOOP}", f"--hadoop-streaming-jar={jar}")
    launch(script, "hadoop", *hadoop, f"--hadoop-tmp-dir={here}/dfs", f"--output-dir={here}/theirs")
    launch(script, "streamsort", "--output-dir=ours")
    assert parts("ours") == parts("theirs")
    assert [bool(part) for part in parts("ours").values()] == [True, True]


@pytest.mark.parametrize("job", INPUTS)
def test_hadoop_writes_the_same_parts(job):
    assert_hadoop_agrees(example(job))


@pytest.mark.parametrize(
    "rest",
    [
        "def combiner(self, word, ones): yield word, sum(ones)",
        "OUTPUT_PROTOCOL = JSONValueProtocol",
    ],
    ids=["with a combiner", "with no tab"],
)
def test_hadoop_shuffles_a_step_with_no_reducer_alike(rest):
    mapper = "def mapper(self, _, line): yield from ((word, len(word)) for word in line.split())"
    write_job(f"{mapper}\n{rest}", base=OUR_BASE, text="bb a\nccc a bb dddd\n")
    assert_hadoop_agrees("job.py")


@pytest.mark.parametrize("job", INPUTS)
def test_spark_writes_the_same_lines(job):
    script = example(job)
    theirs = launch(script, "spark", "--spark-master=local[2]", "-Dspark.ui.enabled=false")
    assert sorted(launch(script, "streamsort").splitlines()) == sorted(theirs.splitlines()) != []
