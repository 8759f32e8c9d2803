"""The filter in a real container, under a real task timeout."""

from pathlib import Path

import pytest
from support import ROOT, STREAMSORT, defines, hadoop_counters, parts, run

pytestmark = pytest.mark.cluster


@pytest.fixture(autouse=True)
def _needs_namespaces():
    isolate = "unshare --map-root-user --net --uts --pid --fork --mount-proc ip link set lo up"
    if run("sh", "-c", isolate).returncode:
        pytest.skip("scripts/yarn needs namespaces, to keep the cluster on loopback")


def reduce_on_yarn(reducer, *settings):
    Path("in").write_bytes(b"a\t1\nb\t5\na\t2\n")
    here = Path.cwd().as_uri()
    return run(
        ROOT / "scripts" / "yarn",
        *defines(
            mapreduce_task_timeout=15_000, mapreduce_job_maps=1, mapreduce_reduce_maxattempts=1
        ),
        "-Dmapreduce.task.timeout.check-interval-ms=1000",
        *settings,
        *("-input", f"{here}/in", "-output", f"{here}/out", "-mapper", "cat", "-reducer", reducer),
        timeout=600,
    )


def test_a_silent_task_is_timed_out():
    result = reduce_on_yarn("sh -c 'sleep 30; cat'")
    assert result.returncode == 1
    assert b"failedReduces:1" in result.stderr
    # The client's log gives no reason, but only the timeout can end the task this late.
    assert hadoop_counters(result.stderr)["Total time spent by all reduce tasks (ms)"] > 15_000


def test_the_filter_keeps_such_a_task_alive():
    """The one job also shows that a cluster takes the variables that local mode ignores."""
    variables = (
        "-Dmapred.child.env=A=1,B=2",
        "-Dmapreduce.reduce.env=A=3",
        "-Dmapreduce.reduce.env.C=4",
    )
    mapper = "test $A$B$C = 34 && sleep 30 && cat"
    result = reduce_on_yarn(f"{STREAMSORT} --combine mean --mapper '{mapper}'", *variables)
    assert result.returncode == 0, result.stderr.decode()[-3000:]
    assert parts("out") == {"part-00000": b"a\t1.5\nb\t5\n"}
    assert hadoop_counters(result.stderr)["Records in"] == 3
