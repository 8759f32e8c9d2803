"""What a Streaming job uses and does not ship is lent to it, as in Hadoop's local mode."""

import os
import sys
from pathlib import Path

import pytest
from support import RUN, parts, run, succeed

FILES = {
    "in": "x\n",
    "m.sh": "#!/bin/sh\n# see notes.txt\ncat - side.txt\n",
    "bin/m.py": "import near, sys\nprint(sys.stdin.read() + near.TEXT)\n",
    "bin/near.py": "TEXT = open('side.txt').read().strip()\n",
    "guess.py": "print('x'); print(open('si' + 'de' + chr(46) + 'txt').read(), end='')\n",
    "quiet.awk": '{ print } END { while ((getline line < "side.txt") > 0) print line }\n',
    "side.txt": "y\n",
    "notes.txt": "",
    "../up.txt": "y\n",
}


@pytest.fixture(autouse=True)
def _files(_in_own_folder, monkeypatch):
    os.makedirs("here/bin")
    monkeypatch.chdir("here")
    for name, text in FILES.items():
        Path(name).write_text(text)


def job(mapper, *generic, inputs=("in",)):
    options = ("-input", *inputs, "-output", "out", "-mapper", mapper)
    log = succeed(RUN, *generic, *options).stderr.decode()
    warned = {line.split("'")[1] for line in log.splitlines() if line.startswith("warning")}
    return parts("out")["part-00000"].split(), warned


@pytest.mark.parametrize(
    ("mapper", "generic", "borrowed"),
    [
        ("./m.sh", (), {"m.sh", "side.txt"}),
        ("m.sh", (), {"m.sh", "side.txt"}),
        ("sh m.sh", ("-files", "m.sh"), {"side.txt"}),
        ("sh m.sh", ("-files", "m.sh,side.txt"), set()),
        ("sh -c 'cat - side.txt | cat'", (), {"side.txt"}),
        (f"{sys.executable} bin/m.py", (), {"bin", "near.py", "side.txt"}),
        (f"{sys.executable} m.py", ("-files", "bin/m.py"), {"near.py", "side.txt"}),
        (f"{sys.executable} guess.py", (), {"guess.py", "side.txt"}),
        ("awk -f quiet.awk", (), {"quiet.awk", "side.txt"}),
        ("cat - ../up.txt", (), {"../up.txt"}),
    ],
)
def test_it_is_found_and_named(mapper, generic, borrowed):
    assert job(mapper, *generic) == ([b"x", b"y"], borrowed)


def test_each_task_has_its_own_copy_of_a_file_that_it_writes():
    Path("other").write_text("z\n")
    mapper = "sh -c 'tee side.txt >&2; sleep 0.2; cat side.txt'"
    assert job(mapper, inputs=("in", "other"))[0] == [b"x", b"z"]
    assert Path("side.txt").read_text() == "y\n"


def test_a_program_on_the_path_is_not_replaced_by_a_file_of_its_name():
    Path("cat").write_text("#!/bin/sh\necho no")
    assert job("cat") == ([b"x"], set())


def test_a_file_that_is_nowhere_fails_the_job_at_once():
    result = run(RUN, "-input", "in", "-output", "out", "-mapper", "cat absent.txt")
    assert result.returncode == 1
    assert b"starting again" not in result.stderr
