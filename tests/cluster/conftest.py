import os
import shutil

import pytest


@pytest.fixture(autouse=True)
def _needs_java():
    if missing := [tool for tool in ("java", "mvn") if not shutil.which(tool)]:
        stop = pytest.fail if os.environ.get("STREAMSORT_REQUIRE_CLUSTER") else pytest.skip
        stop(f"real Hadoop and Spark need {' and '.join(missing)}")
