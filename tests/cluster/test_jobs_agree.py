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


def runner_options(runner):
    here = Path.cwd()
    if runner == "spark":
        scratch = f"--spark-tmp-dir=file://{here}/spark"  # mrjob fails to create a plain path
        return ["--spark-master=local[2]", scratch, "-Dspark.ui.enabled=false"]
    jar = succeed(HADOOP, "streaming-jar", timeout=600).stdout.decode().strip()
    return [
        f"--hadoop-bin={HADOOP}",
        f"--hadoop-streaming-jar={jar}",
        f"--hadoop-tmp-dir=file://{here}/dfs",
    ]


@pytest.mark.parametrize("runner", ["hadoop", "spark"])
@pytest.mark.parametrize("job", INPUTS)
def test_same_answer(job, runner):
    Path("in").write_bytes(INPUTS[job])
    command = (
        sys.executable,
        ROOT / "jobs" / f"{job}.py",
        "--no-conf",
        "-Dmapreduce.job.reduces=2",
    )
    succeed(*command, "-r", "streamsort", "--output-dir=ours", "in")
    options = (*runner_options(runner), f"--python-bin={sys.executable}", "--no-bootstrap-mrjob")
    output = f"file://{Path.cwd()}/theirs" if runner == "hadoop" else "theirs"
    loopback = {"SPARK_LOCAL_IP": "127.0.0.1"}
    succeed(
        *command, "-r", runner, *options, "--output-dir", output, "in", env=loopback, timeout=600
    )
    ours, theirs = parts("ours"), parts("theirs")
    assert all(ours.values())
    if runner == "hadoop":
        assert ours == theirs
    else:
        assert sorted(b"".join(ours.values()).splitlines()) == sorted(
            b"".join(theirs.values()).splitlines()
        )
