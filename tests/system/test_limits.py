"""A container's limits, in both versions of Linux's control groups."""

import os
import sys

import pytest
from support import STREAMSORT, run, succeed

from streamsort.system import linux

MIB = 1 << 20
TREES = {
    "version 2, limited above us": {
        "/proc/self/cgroup": "0::/pod/box\n",
        "/sys/fs/cgroup/pod/memory.max": f"{64 * MIB}\n",
        "/sys/fs/cgroup/pod/cpu.max": "50000 100000\n",
        "/sys/fs/cgroup/pod/box/memory.max": "max\n",
        "/sys/fs/cgroup/pod/box/cpu.max": "max 100000\n",
    },
    "version 1, mounted at our group": {
        "/proc/self/cgroup": "4:memory:/docker/abc\n3:cpu,cpuacct:/docker/abc\n1:name=systemd:/\n",
        "/sys/fs/cgroup/memory/memory.limit_in_bytes": f"{64 * MIB}\n",
        "/sys/fs/cgroup/cpu/cpu.cfs_quota_us": "50000\n",
        "/sys/fs/cgroup/cpu/cpu.cfs_period_us": "100000\n",
    },
}


@pytest.mark.parametrize("tree", TREES.values(), ids=TREES)
def test_limits_are_found(tree, monkeypatch):
    monkeypatch.setattr(linux, "ENABLED", True)
    monkeypatch.setattr(linux, "_read", lambda *paths: "".join(tree.get(p, "") for p in paths))
    assert linux.memory_limits() == [64 * MIB]
    assert linux.cpu_limits() == [len(os.sched_getaffinity(0)), 0.5]


def test_the_defaults_fit_a_small_container():
    if run("unshare", "--map-root-user", "--mount", "true").returncode or not linux.ENABLED:
        pytest.skip("standing in for the kernel's files needs namespaces")
    limit = (
        "mount -t tmpfs none /sys/fs/cgroup && cd /sys/fs/cgroup && mkdir memory cpu && "
        f"echo {30 * MIB} | tee memory.max > memory/memory.limit_in_bytes && "
        "echo 1 2 > cpu.max && echo 1 > cpu/cpu.cfs_quota_us && echo 2 > cpu/cpu.cfs_period_us"
    )

    def inside(*command):
        script = f'({limit}) && exec "$@"'
        return succeed("unshare", "--map-root-user", "--mount", "sh", "-c", script, "-", *command)

    count = "from streamsort.system.limits import usable_cpus; print(usable_cpus())"
    assert inside(sys.executable, "-c", count).stdout == b"1\n"
    sort = (STREAMSORT, "--stats", "--mapper=seq 300000", "-o/dev/null")
    assert b"spills: 0\n" in succeed(*sort).stderr
    assert b"spills: 0\n" not in inside(*sort).stderr
