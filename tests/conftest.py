import shutil

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def pytest_runtest_setup(item):
    missing = [tool for tool in ("java", "mvn") if not shutil.which(tool)]
    if missing and item.get_closest_marker("cluster"):
        pytest.skip(f"real Hadoop and Spark need {' and '.join(missing)}")
