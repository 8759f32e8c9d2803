"""Properties of the pipeline, with blocks and buffers so small that every boundary is crossed."""

import io
import random
import re
from collections import defaultdict
from contextlib import closing
from decimal import Decimal, localcontext
from fractions import Fraction
from pathlib import Path
from threading import Event, Thread

import pytest
from hypothesis import given
from hypothesis import strategies as st
from record_support import output_of, query_about
from support import COMBINER_MODELS, lines, streaming_sorted

from streamsort._core import GroupBy, LastResort, LineEnds, Rank
from streamsort.base.errors import StorageError
from streamsort.engine.budget import Budget
from streamsort.engine.chunks import read_chunks
from streamsort.engine.delivery import rendered
from streamsort.engine.keying import Keying, Ranking
from streamsort.engine.presorted import Source
from streamsort.engine.resources import Resources
from streamsort.engine.spills import CODECS, SpillFile, SpillStore
from streamsort.engine.stats import Stats
from streamsort.records.combiners import COMBINERS
from streamsort.records.formats import RecordFormat
from streamsort.records.order import COLLATIONS, KeyField, Order, natural_order
from streamsort.records.sorters import BUILT_IN

TEXT = RecordFormat()


def shuffle(data, query, rng, algorithm=None):
    budget = Budget(threads=rng.choice([0, 1, 2, 3, 5]), width=rng.choice([2, 3, 7, 256]))
    budget.memory = rng.choice([2000, 5000, 40_000, 10**6])
    budget.block_size = rng.choice([40, 300, 5000])
    budget.chunk_size, budget.slice_size = rng.choice([16, 100, 4000]), rng.choice([1, 500, 10**5])
    stats, sorter = Stats(), BUILT_IN[algorithm or rng.choice(list(BUILT_IN))]
    format = query.about.keying.format
    chunks = read_chunks(io.BytesIO(data).readinto, format, "-", budget.chunk_size)
    with closing(SpillStore(stats, codec=rng.choice(CODECS))) as store:
        blocks = output_of(query, [Source(chunks)], Resources(budget, sorter, store, stats))
        return b"".join(rendered(blocks, stats))


def awkward_records(rng, count):
    alphabet = rng.choice([b"ab", b"a\t", b"\0\1\t\x0b,:a\xff", bytes(range(14, 256))])
    stems = [bytes(rng.choices(alphabet, k=rng.choice([0, 5, 6, 7, 14, 250]))) for _ in range(4)]
    return [
        rng.choice(stems) + bytes(rng.choices(alphabet, k=rng.randrange(9))) for _ in range(count)
    ]


@pytest.mark.parametrize("algorithm", BUILT_IN)
@pytest.mark.parametrize("seed", range(12))
def test_every_algorithm_agrees_with_sorted(algorithm, seed):
    rng = random.Random(f"{algorithm}{seed}")
    records = awkward_records(rng, rng.choice([0, 1, 30, 1500]))
    separator, fields = rng.choice([b"\t", b"\t", b",", b"::"]), rng.choice([1, 1, 2, 3])
    format = RecordFormat(separator=separator, key_fields=fields)
    output = shuffle(lines(records), query_about(format), rng, algorithm)
    assert output == lines(streaming_sorted(records, fields, separator))


@pytest.mark.parametrize("algorithm", BUILT_IN)
@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_equal_keys_keep_arrival_order(algorithm, reverse, seed):
    rng = random.Random(f"{algorithm}{seed}")
    keys = [key.replace(b"\t", b"") for key in awkward_records(rng, 20)]
    records = [b"%b\t%d" % (rng.choice(keys), rng.randrange(3)) for _ in range(1500)]
    order = natural_order(TEXT).by_key_alone()
    output = shuffle(
        lines(records), query_about(TEXT, order.reversed() if reverse else order), rng, algorithm
    )
    assert output == lines(sorted(records, key=lambda r: r.split(b"\t")[0], reverse=reverse))


@given(st.lists(st.binary(max_size=20).filter(lambda r: not {10, 13} & set(r))), st.randoms())
def test_any_bytes_are_data(records, rng):
    output = shuffle(lines(records), query_about(TEXT, natural_order(TEXT).reversed()), rng)
    assert output == lines(streaming_sorted(records)[::-1])


@pytest.mark.parametrize("seed", range(4))
def test_keys_that_differ_past_the_reach_of_merge_codes(seed):
    rng = random.Random(seed)
    records = [b"x" * rng.randrange(49_130, 49_160) + b"%d" % rng.randrange(9) for _ in range(60)]
    assert shuffle(lines(records), query_about(TEXT), rng) == lines(sorted(records))


def random_number(rng):
    digits = rng.choice([1, 1, 3, 17, 18, 19, 40])
    whole = rng.randrange(-(10**digits), 10**digits)
    return rng.choice(
        [f"{whole}", f"{whole}.{rng.randrange(1000):03}", f"{whole}e{rng.randrange(-25, 25)}"]
    )


def plain(fraction, is_rounded):
    with localcontext(prec=200):
        number = Decimal(fraction.numerator) / fraction.denominator
    with localcontext(prec=max(17, number.adjusted() + 1) if is_rounded else 200):
        return format(number.normalize() + 0, "f")


@pytest.mark.parametrize("aggregate", COMBINERS)
@pytest.mark.parametrize("seed", range(10))
def test_combiners_are_exact(aggregate, seed):
    rng = random.Random(seed)
    keys = rng.choice([1, 5, 400])
    pairs = [(f"k{rng.randrange(keys)}", random_number(rng)) for _ in range(1200)]
    pairs += pairs[:1] * 300
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(Fraction(value))
    results = {key: COMBINER_MODELS[aggregate](values) for key, values in groups.items()}
    expected = [f"{key}\t{plain(results[key], aggregate == 'mean')}" for key in sorted(groups)]
    query = query_about(TEXT, combiner=COMBINERS[aggregate])
    assert shuffle(lines(map("\t".join, pairs)), query, rng) == lines(expected)


@pytest.mark.parametrize("seed", range(20))
def test_ranking_agrees_with_sorted(seed):
    rng = random.Random(seed)
    groups, limit = rng.choice([1, 4, 900]), rng.choice([0, 1, 5, 700])
    rank, sign = rng.choice([(Rank.LARGEST, -1), (Rank.SMALLEST, 1)])
    rows = [
        (f"g{rng.randrange(groups)}", f"p{rng.randrange(50)}", f"{rng.randrange(-30, 30) / 4}")
        for _ in range(2000)
    ]
    expected = defaultdict(list)
    for row in sorted(rows, key=lambda row: (row[0], sign * float(row[2]), row)):
        expected[row[0]].append("\t".join(row))
    format = RecordFormat(key_fields=2)
    ranking = Ranking(limit, rank, GroupBy.KEY_FIELDS, 1)
    output = shuffle(lines(map("\t".join, rows)), query_about(format, ranking=ranking), rng)
    assert output == lines(line for group in expected.values() for line in group[:limit])


def test_a_thread_that_outlives_a_failure_cannot_spill_into_another_file():
    block, _ = Keying(TEXT, natural_order(TEXT)).encoder().encode(b"k\tv\n", 100)
    has_descriptor, is_reused = Event(), Event()

    def late_blocks():
        has_descriptor.set()
        is_reused.wait(10)
        yield block

    store = SpillStore(Stats())
    spiller = Thread(target=store.write, args=(late_blocks(),))
    spiller.start()
    assert has_descriptor.wait(10)
    store.close()
    with open("innocent", "wb"):
        is_reused.set()
        spiller.join()
    assert Path("innocent").read_bytes() == b""


@pytest.mark.parametrize("codec", ["none", "zstd"])
def test_a_spill_with_any_byte_changed_or_cut_off_is_damaged(codec):
    block, _ = Keying(TEXT, natural_order(TEXT)).encoder().encode(b"k\tv\n" * 3, 100)
    with open("spill", "w+b", buffering=0) as file:
        runs = SpillFile(file, "here")
        extent = runs.append([block, block], codec)
        whole = Path("spill").read_bytes()
        assert [bytes(each) for each in runs.read(extent)] == [bytes(block)] * 2
        for at, byte in enumerate(whole):
            for damaged in whole[:at], whole[:at] + bytes([byte ^ 1]) + whole[at + 1 :]:
                Path("spill").write_bytes(damaged)
                with pytest.raises(StorageError, match="a spill in here is damaged"):
                    list(runs.read(extent))


@given(st.lists(st.text("-0019. x", max_size=19), max_size=40))
def test_short_and_long_numerals_sort_together_by_value(texts):
    def value(text):
        numeral = re.match(r" *(-?)([0-9]*)(?:\.([0-9]*))?", text).groups("")
        return Decimal("{}0{}.{}0".format(*numeral))

    format = RecordFormat(separator=b"", line_ends=LineEnds.EXACT)
    order = Order((KeyField(collation=COLLATIONS["numeric"]),), last_resort=LastResort.NONE)
    assert shuffle(lines(texts), query_about(format, order), random.Random(1)) == lines(
        sorted(texts, key=value)
    )


@given(st.lists(st.text("ab\t\r\x01\x0b", max_size=5) | st.text("ab\t", min_size=60, max_size=70)))
@pytest.mark.parametrize("key_fields", [1, 2])
def test_lines_found_many_at_a_time_make_the_frames_that_any_record_would(key_fields, texts):
    format, texts = (
        RecordFormat(key_fields=key_fields),
        [each for each in texts if each.strip("\t\r")],
    )
    quick, _ = Keying(format, natural_order(format)).encoder().encode(lines(texts), 1 << 20)
    # Skipping empty rows takes the plain path, and there are none.
    keying = Keying(format, natural_order(format), skips_empty_rows=True)
    plain, _ = keying.encoder().encode(lines(texts), 1 << 20)
    assert bytes(quick) == bytes(plain)
