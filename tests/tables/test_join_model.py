"""Random joins, diffs and splits against a plain model, with buffers too small for one key."""

import csv
import json
import random
from collections import defaultdict
from pathlib import Path
from urllib.parse import quote

import join_model as model
import pytest

import streamsort
from streamsort.cli import filter
from streamsort.engine.budget import Budget
from streamsort.library import tables

TEXTS = ["", "a", "b, c", 'say "hi"', "two\nlines", "tab\there", "é", "x" * 300]
KEYS = {
    "": ["", "1", "2", "10", "-3", "2.5", "a", "B", "b", "a b"],
    "s": ["", "1", "01", "1.0", "NA", "a"],
    "n": ["", "1", "01", "1.0", "2", "-0.5", "10"],
    "f": ["", "a", "A", "ab", "aB", "c"],
}
# Whether the right side fits, and so which way is taken.
MEMORIES = [1, 6000, 1 << 26]


@pytest.fixture
def budget(request, monkeypatch):
    rng = random.Random(request.node.name)
    budget = Budget(threads=rng.choice([1, 2, 3]), width=rng.choice([2, 256]))
    budget.chunk_size = rng.choice([16, 100, 4000])
    budget.block_size = rng.choice([64, 1000])
    budget.slice_size = rng.choice([1, 200, 100_000])
    size = rng.choice([3000, 20_000, 1_000_000])
    budget.buffers = lambda one_each: (budget.threads, size)
    budget.share = lambda fraction: budget
    monkeypatch.setattr(tables, "Budget", lambda *_: budget)
    monkeypatch.setattr(filter, "Budget", lambda *_: budget)
    return budget


def any_key(rng):
    return {name: rng.choice(list(KEYS)) for name in ["k", "j"][: rng.choice([1, 1, 2])]}


def any_rows(rng, on, names):
    pools = {name: rng.sample(KEYS[letter], rng.choice([1, 3, 6])) for name, letter in on.items()}
    order = rng.sample([*on, *names], len(on) + len(names))
    rows = []
    for number in range(rng.choice([1, 5, 45])):
        cells = {name: rng.choice(pool) for name, pool in pools.items()}
        cells |= {names[0]: str(number + 1), names[1]: rng.choice(TEXTS)}
        rows.append({name: cells[name] for name in order})
    return rows


def saved(rng, stem, rows):
    path = Path(f"{stem}.{rng.choice(['csv', 'tsv', 'jsonl'])}")
    with path.open("w", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps({k: v or None for k, v in r.items()}) + "\n" for r in rows)
        else:
            writer = csv.DictWriter(file, rows[0], delimiter=",\t"[path.suffix == ".tsv"])
            writer.writeheader()
            writer.writerows(rows)
    return path


def spelt(on):
    return [f"{name}:{letter}" if letter else name for name, letter in on.items()]


def outcome(source, **options):
    """The rows as text, up to any error."""
    rows = []
    try:
        for row in streamsort.table(source, **options):
            rows.append([(name, "" if cell is None else str(cell)) for name, cell in row.items()])
    except streamsort.StreamsortError as error:
        return rows, str(error)
    return rows, None


def require(expected, budget, source, **options):
    for budget.memory in MEMORIES:
        assert outcome(source, **options) == ([list(row.items()) for row in expected], None)


@pytest.mark.parametrize("how", model.KINDS)
@pytest.mark.parametrize("seed", range(12))
def test_every_kind_in_either_order(how, seed, budget):
    rng = random.Random(f"{how}{seed}")
    on = any_key(rng)
    lefts, rights = any_rows(rng, on, ["x", "note"]), any_rows(rng, on, ["y", "note"])
    left, right = saved(rng, "l", lefts), saved(rng, "r", rights)
    for keep_order in (False, True):
        expected = model.join(lefts, rights, on, how, by_arrival=keep_order)
        require(expected, budget, left, join=right, on=spelt(on), how=how, keep_order=keep_order)


@pytest.mark.parametrize("how", ["inner", "full"])
@pytest.mark.parametrize("seed", range(10))
def test_later_stages_see_the_left_s_arrival_and_then_the_right_s(how, seed, budget):
    rng = random.Random(f"{how}{seed}")
    on = {"k": ""}
    lefts, rights = any_rows(rng, on, ["x", "note"]), any_rows(rng, on, ["y", "note"])
    left, right = saved(rng, "l", lefts), saved(rng, "r", rights)
    rows = model.join(lefts, rights, on, how, by_arrival=True)
    options = {"join": right, "on": "k", "how": how}

    by_note = sorted(rows, key=lambda row: model.place_of(row["note_2"], "s"))
    require(by_note, budget, left, by="note_2:s", **options)
    firsts = list({row["note_2"]: row for row in reversed(rows)}.values())
    firsts = [row for row in rows if any(row is first for first in firsts)]
    require(firsts, budget, left, by="note_2:s", unique=True, keep_order=True, **options)
    kept = [{"y": row["y"]} for row in model.join(lefts, rights, on, how) if row["x"] != "1"]
    require(kept[:7], budget, left, where="x!=1", columns="y", limit=7, **options)

    groups = defaultdict(list)
    for row in by_note:
        groups[row["note_2"]] += [row["x"]] if row["x"] else []
    totals = [
        {"note_2": note, "first_x": "".join(xs[:1]), "last_x": "".join(xs[-1:]), "n": str(len(xs))}
        for note, xs in groups.items()
    ]
    require(totals, budget, left, by="note_2:s", combine="first(x),last(x),n=count(x)", **options)


@pytest.mark.parametrize("how", model.KINDS)
@pytest.mark.parametrize("seed", range(4))
def test_rows_with_no_partner_are_counted(how, seed, budget, capfd):
    rng = random.Random(f"{how}{seed}")
    on = any_key(rng)
    lefts, rights = any_rows(rng, on, ["x", "note"]), any_rows(rng, on, ["y", "note"])
    full = model.pairs(lefts, rights, on, "full")
    words = ["--join", saved(rng, "r", rights), "--on", ",".join(spelt(on)), "--how", how]
    words += ["--stats", "-o", "out", saved(rng, "l", lefts), *["--keep-order"][: seed % 2]]
    for budget.memory in MEMORIES:
        filter.run(list(map(str, words)))
        report = capfd.readouterr().err
        assert f"left rows with no partner: {sum(not right for _, right in full)}\n" in report
        assert f"right rows with no partner: {sum(not left for left, _ in full)}\n" in report


@pytest.mark.parametrize("how", model.KINDS)
@pytest.mark.parametrize("seed", range(10))
def test_both_ways_blame_one_row_after_the_same_rows(how, seed, budget):
    rng = random.Random(f"{how}{seed}")

    def lines(header):
        faults = rng.sample(["07,1", "7.0,1", "NA,1", "7,oops", "7,1,extra"], 2)
        rows = [f"{rng.randrange(4, 10)},{number}" for number in range(30)] + ["7,1", "07,2"]
        for fault in faults if header == "k,x" else faults[: seed % 2]:
            rows.insert(rng.randrange(len(rows)), fault)
        return "\n".join([header, *rows, ""])

    Path("l.csv").write_text(lines("k,x"))
    Path("r.csv").write_text(lines("k,y"))
    for more in ({}, {"keep_order": True}, {"columns": "x:n"}, {"combine": "sum(x)"}):
        outcomes = []
        for budget.memory in MEMORIES:
            outcomes.append(outcome("l.csv", join="r.csv", on="k", how=how, **more))
        assert outcomes[0][1] is not None
        assert outcomes == outcomes[:1] * len(MEMORIES)


@pytest.mark.parametrize("seed", range(25))
def test_diffs(seed, budget):
    rng = random.Random(seed)
    on = any_key(rng)

    def one_for_each_key():
        rows = any_rows(rng, on, ["x", "note"])
        rows.append(dict.fromkeys(rows[0], "99"))
        whole = (row for row in rows if all(row[name] for name in on))
        unique = {tuple(model.key_of(row, on)): row for row in whole}.values()
        return [row | {"x": rng.choice("11112"), "note": rng.choice(TEXTS[:2])} for row in unique]

    news, olds = one_for_each_key(), one_for_each_key()
    new, old = saved(rng, "new", news), saved(rng, "old", olds)
    for keep_order in (False, True):
        expected = model.diff(news, olds, on, by_arrival=keep_order)
        require(expected, budget, new, diff=old, on=spelt(on), keep_order=keep_order)


@pytest.mark.parametrize("seed", range(20))
def test_splits(seed, budget):
    rng = random.Random(seed)
    rows = any_rows(rng, {"k": "", "j": "s"}, ["x", "note"])
    keys = ["k", "j"][: rng.choice([1, 2])]
    by_note = sorted(rows, key=lambda row: model.place_of(row["note"], "s"))
    firsts = [row for row in rows if row is next(r for r in rows if r["note"] == row["note"])]
    options, ordered = rng.choice(
        [
            ({}, rows),
            ({"by": "note:s"}, by_note),
            ({"by": "note:s", "limit": 9}, by_note[:9]),
            ({"by": "note:s", "unique": True, "keep_order": True}, firsts),
        ]
    )
    expected = defaultdict(list)
    for row in ordered:
        name = ",".join(f"{key}={quote(row[key], safe='')}" for key in keys)
        expected[f"{name}.csv"].append({"x": row["x"], "note": row["note"]})
    source = saved(rng, "in", rows)
    streamsort.table(source, split_by=keys, columns="x,note", to="csv", **options).write("out")
    found = {
        path.name: list(csv.DictReader(path.read_bytes().decode().splitlines(keepends=True)))
        for path in Path("out").iterdir()
    }
    assert found == expected
