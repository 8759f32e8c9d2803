"""Under ThreadSanitizer, a race inside the core is reported; so a quiet run means something."""

import os
import subprocess
import sys

import pytest

RACE = r"""
from threading import Thread
from streamsort._core import Encoder, FirstOfEach
from streamsort.records.formats import RecordFormat
from streamsort.records.order import Order

text = RecordFormat()
block, _ = Encoder(text.native(), Order().native(text)).encode(b"k\n" * 100_000, 1 << 20)
shared = FirstOfEach(1, by_group=False)

def use():
    for _ in range(200):
        shared.filter(block)

Thread(target=use).start()
use()
"""


@pytest.mark.skipif(
    "tsan" not in os.environ.get("LD_PRELOAD", ""), reason="needs scripts/sanitize thread"
)
def test_two_threads_in_one_stage_are_reported():
    result = subprocess.run([sys.executable, "-c", RACE], capture_output=True, check=False)
    assert result.returncode != 0
    assert b"data race" in result.stderr
    assert b"FirstOfEach::filter" in result.stderr
