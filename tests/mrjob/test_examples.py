"""Every example of mrjob's, here and under `-r local`. docs/jobs.md says why any differ."""

import io
from pathlib import Path

import mrjob.examples
import pytest
from mrjob_support import local, ours, pairs
from support import MRJOB, run
from warcio.warcwriter import WARCWriter

EXAMPLES = Path(mrjob.examples.__file__).parent
POEMS = sorted((EXAMPLES / "docs-to-classify").iterdir())[::4]

ALIKE = {
    "mr_count_lines_right": (),
    "mr_grep": ("-e", "the"),
    "mr_log_sampler": ("--sample-size=1000",),
    "mr_most_used_word": (),
    "mr_next_word_stats": (),
    "mr_wc": (),
    "mr_word_freq_count": (),
    "mr_words_containing_u_freq_count": (),
}
NEED_JAVA = ("mr_jar_step_example", "mr_nick_nack", "mr_nick_nack_input_format")
TESTED_ALONE = (
    "mr_boom",
    "mr_count_lines_by_file",
    "mr_count_lines_wrong",
    "mr_phone_to_url",
    "mr_text_classifier",
)


def on_both(name, *arguments):
    script = EXAMPLES / f"{name}.py"
    return (runner(*arguments, script=script) for runner in (local, ours))


def test_none_is_left_out():
    names = {path.stem for path in EXAMPLES.glob("mr_*.py") if "spark" not in path.stem}
    assert names == {*ALIKE, *NEED_JAVA, *TESTED_ALONE}


@pytest.mark.parametrize("name", ALIKE)
def test_the_same_lines(name):
    theirs, mine = on_both(name, *ALIKE[name], *POEMS)
    assert sorted(mine.splitlines()) == sorted(theirs.splitlines()) != []


def test_an_input_file_is_named_as_hadoop_names_it():
    theirs, mine = on_both("mr_count_lines_by_file", *POEMS)
    assert pairs(mine) == sorted((path.replace("file://", "file:"), n) for path, n in pairs(theirs))


def test_a_count_for_each_map_task_follows_the_splits():
    theirs, mine = map(pairs, on_both("mr_count_lines_wrong", *POEMS))
    assert len(mine) == len(POEMS)
    assert sum(n for _, n in mine) == sum(n for _, n in theirs)


def test_a_classifier_whose_dicts_are_in_the_order_of_a_set():
    theirs, mine = on_both("mr_text_classifier", "--min-df=1", "--no-test-set", *POEMS)
    theirs, mine = ({str(key): value for key, value in pairs(each)} for each in (theirs, mine))
    assert mine.keys() == theirs.keys()
    assert rounded(mine) == rounded(theirs)


def rounded(value):
    if isinstance(value, dict):
        return {key: rounded(member) for key, member in value.items()}
    return round(value, 9) if isinstance(value, float) else value


def test_phone_numbers_in_a_web_archive():
    with open("pages.wet", "wb") as file:
        writer = WARCWriter(file, gzip=False)
        for number in range(5):
            text = io.BytesIO(b"Call 612-555-010%d or (415) 555-0199." % (number % 3))
            url, kind = f"http://h{number // 3}.example/{'p' * number}", "text/plain"
            writer.write_record(
                writer.create_warc_record(url, "conversion", text, warc_content_type=kind)
            )
    theirs, mine = on_both("mr_phone_to_url", "pages.wet")
    assert sorted(pairs(mine)) == sorted(pairs(theirs)) != []


def test_a_failure():
    with pytest.raises(AssertionError, match="BOOM"):
        local(*POEMS, script=EXAMPLES / "mr_boom.py")
    result = run(MRJOB, EXAMPLES / "mr_boom.py", *POEMS)
    assert result.returncode == 1
    assert b"Exception: BOOM" in result.stderr


@pytest.mark.parametrize("name", NEED_JAVA)
def test_java_is_refused_by_name(name):
    result = run(MRJOB, EXAMPLES / f"{name}.py", *POEMS)
    assert result.returncode == 1
    assert b"-r hadoop" in result.stderr or b"the Java class 'nicknack." in result.stderr
