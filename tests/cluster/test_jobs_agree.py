"""The jobs in jobs/ on Hadoop, on Spark and on our runner."""

import random
import sys
from pathlib import Path

import pytest
from support import HADOOP, ROOT, access_log, lines, parts, succeed

pytestmark = pytest.mark.cluster

rng = random.Random(1)
INPUTS = {
    "top_per_day": access_log(3000)[0] + b"not a log line\n",
    "mean_per_key": lines(f"é{rng.randrange(9)}\t{rng.randrange(999) / 10}" for _ in range(3000)),
    "word_count": lines(f"The w{rng.randrange(99)}, thé w{rng.randrange(9)}" for _ in range(999)),
    "secondary_sort": lines(f"u{rng.randrange(9)}\t{rng.randrange(10**5)}" for _ in range(500)),
}


def launch(job, runner, *options):
    Path("in").write_bytes(INPUTS[job])
    script = (sys.executable, ROOT / "jobs" / f"{job}.py", "--no-conf", "-r", runner)
    if runner != "streamsort":
        options += (f"--python-bin={sys.executable}", "--no-bootstrap-mrjob")
    arguments = ("-Dmapreduce.job.reduces=2", *options, "in")
    return succeed(*script, *arguments, env={"SPARK_LOCAL_IP": "127.0.0.1"}, timeout=600).stdout


@pytest.mark.parametrize("job", INPUTS)
def test_hadoop_writes_the_same_parts(job):
    jar = succeed(HADOOP, "streaming-jar", timeout=600).stdout.decode().strip()
    here = Path.cwd().as_uri()
    hadoop = (f"--hadoop-bin={HADOOP}", f"--hadoop-streaming-jar={jar}")
    launch(job, "hadoop", *hadoop, f"--hadoop-tmp-dir={here}/dfs", f"--output-dir={here}/theirs")
    launch(job, "streamsort", "--output-dir=ours")
    assert parts("ours") == parts("theirs")
    assert [bool(part) for part in parts("ours").values()] == [True, True]


@pytest.mark.parametrize("job", INPUTS)
def test_spark_writes_the_same_lines(job):
    theirs = launch(job, "spark", "--spark-master=local[2]", "-Dspark.ui.enabled=false")
    assert sorted(launch(job, "streamsort").splitlines()) == sorted(theirs.splitlines()) != []
