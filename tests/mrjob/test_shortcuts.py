"""A shortcut changes nothing: each job here also runs as plain mrjob commands."""

import json
import sys
from pathlib import Path

import pytest
from mrjob_support import PLAIN, both_ways, job, ours, pairs
from support import MRJOB, SANITIZED, hadoop_counters, lines, run, succeed

# The combiner shows its keys and values, their order, and how often it ran.
TELLING = """
def mapper(self, _, line):
    for number, word in enumerate(line.split()):
        yield word, number
def combiner_init(self): self.keys = []
def combiner(self, key, values):
    self.keys.append(key)
    yield key, list(values)
def combiner_final(self): yield "keys", self.keys
def reducer(self, key, values): yield key, list(values)
"""
TOLD = [("a", [[1, 1, 3]]), ("b", [[0, 2]]), ("c", [[0]]), ("keys", [["a", "b", "c"]])]
TOLD_BYTES = lines(f"{json.dumps(key)}\t{json.dumps(value)}" for key, value in TOLD)
BUFFERED, UNBUFFERED = {"PYTHONUNBUFFERED": ""}, {"PYTHONUNBUFFERED": "1"}


@pytest.mark.parametrize("protocol", ["JSONProtocol", "PickleProtocol", "ReprProtocol", "Msgpack"])
def test_batches_are_shorter_and_mean_the_same(protocol):
    job(
        f"""
        INTERNAL_PROTOCOL = {protocol}
        JOBCONF = {{"io.sort.mb": 1}}
        def mapper(self, _, line):
            shared = []
            keys = "b", 'a"\\t', 2, None, ("t", 1), ["t", 1], ("t", 1.5), {{"d": 1}}, "é"
            for number in range(20):
                shared[:] = [number]
                for value in (1, True, 1.0, number, (1, 2), shared, "\\t\\n", {{"1": None}}):
                    yield from ((key, value) for key in keys)
            yield from (("many", 1) for _ in range(20_000))
            yield from (("many", str(number) * 5000) for number in range(120))
        def combiner_init(self): self.keys = []
        def combiner(self, key, values):
            self.keys.append(repr(key))
            yield key, zlib.crc32(repr(list(values)).encode())
        def combiner_final(self): yield "keys", self.keys
        def reducer(self, key, values): yield repr(key), list(values)
        """,
        top="import zlib\nfrom streamsort.mrjob import MsgpackProtocol as Msgpack",
        text="x\n",
    )
    quick, plain = (succeed(MRJOB, "job.py", "--no-conf", *way, "in") for way in ((), PLAIN))
    assert quick.stdout == plain.stdout != b""
    quick, plain = hadoop_counters(quick.stderr), hadoop_counters(plain.stderr)
    assert quick["Spilled Records"] < plain["Spilled Records"] - 20_000
    for name in (
        "Map output records",
        "Map output bytes",
        "Combine input records",
        "Combine output records",
    ):
        assert quick[name] == plain[name] > 0


@pytest.mark.skipif(SANITIZED or sys.platform != "linux", reason="measures memory")
def test_a_mapper_holds_no_more_than_its_buffer():
    job("""
        JOBCONF = {"io.sort.mb": 1}
        def size(self): return int(open("/proc/self/statm").read().split()[1]) * 4096
        def mapper_init(self): self.before = self.size()
        def mapper(self, _, line): yield from ((n % 3, "x" * 1000) for n in range(15_000))
        def mapper_final(self): assert self.size() - self.before < 8 << 20
        def combiner(self, key, values): yield key, len(list(values))
        def reducer(self, key, counts): yield key, list(counts)
        """)
    assert pairs(ours("in")) == [(0, [10_000]), (1, [10_000]), (2, [10_000])]


def test_a_combiner_shares_nothing_with_its_mapper():
    job(
        """
        def __init__(self, arguments, given=None):
            super().__init__(arguments)
            self.given, self.seen = given, []
        seen_by_class = []
        def mapper(self, _, line):
            for seen in (self.seen, self.seen_by_class, SEEN): seen.append(line)
            os.environ["SEEN"] = line
            yield from [("k", 1), ("k", 2)]
        def combiner(self, key, values):
            state = [self.seen, self.seen_by_class, SEEN, os.environ.get("SEEN")]
            yield key, [self.given, self.options.run_combiner, ROLE, *state]
        def reducer(self, key, values): yield key, list(values)
        """,
        top="SEEN, ROLE = [], sys.argv[1:]",
        start="Mine(sys.argv[1:], 9).execute()",
    )
    role = ["--step-num=0", "--combiner"]
    assert pairs(both_ways("in")) == [("k", [[9, True, role, [], [], [], None]])]


def test_a_combiner_gets_keys_in_the_comparators_order():
    job(TELLING)
    comparator = "org.apache.hadoop.mapred.lib.KeyFieldBasedComparator"
    output = both_ways(
        f"-Dmapreduce.job.output.key.comparator.class={comparator}",
        "-Dmapreduce.partition.keycomparator.options=-r",
        "in",
    )
    assert pairs(output)[0] == ("keys", [["c", "b", "a"]])


OVERRIDES = {
    "nothing": "",
    "run_mapper": 'def run_mapper(self, n): print(\'"z"\\t1\\n"z"\\t2\')',
    "run_combiner": "def run_combiner(self, n): os.system('sed s/a/z/')",
    "run_reducer": "def run_reducer(self, n): print(sys.stdin.read().upper(), end='')",
    "map_pairs": "def map_pairs(self, pairs, step_num): return [('z', 1), ('y', 2), ('z', 3)]",
    "combine_pairs": "def combine_pairs(self, pairs, step_num): yield 'z', list(pairs)",
    "reduce_pairs": "def reduce_pairs(self, pairs, step_num): yield 'z', list(pairs)",
    "_wrap_protocols": """
def _wrap_protocols(self, *arguments):
    read, write = super()._wrap_protocols(*arguments)
    return read, lambda key, value: write(key, [value])""",
    "pick_protocols": """
def pick_protocols(self, step_num, role):
    read, write = super().pick_protocols(step_num, role)
    return (TextProtocol().read if role == "combiner" else read), write""",
    "_read_input": "def _read_input(self): return list(super()._read_input())[1:]",
    "an instance's attribute": """
def __init__(self):
    super().__init__()
    self.combine_pairs = lambda pairs, step_num: [("z", len(list(pairs)))]""",
    "execute": """
def execute(self):
    if self.options.run_combiner: os.system("tac")
    else: super().execute()""",
    "sandbox": """
def run_mapper(self, step_num):
    self.sandbox(stdin=io.BytesIO(b"y z z"))
    super().run_mapper(step_num)
    sys.stdout.buffer.write(self.stdout.getvalue() * 2)""",
}


@pytest.mark.parametrize("name", OVERRIDES)
def test_overridden_plumbing(name):
    job(TELLING + OVERRIDES[name], top="import io")
    output = both_ways("in")
    assert output
    assert (output == TOLD_BYTES) == (name == "nothing")


@pytest.mark.parametrize(
    ("top", "statement"),
    [
        ("", "pass"),
        ("", "self.arg_parser.add_argument = lambda *a, **k: add(*a, **{**k, 'help': '?'})"),
        ("from mrjob.options import _RUNNER_OPTS; del _RUNNER_OPTS['zone']", "pass"),
    ],
)
def test_a_tasks_options_are_those_that_mrjob_would_make(top, statement):
    job(
        f"""
        def configure_args(self):
            add = self.arg_parser.add_argument
            {statement}
            super().configure_args()
        def mapper(self, _, line):
            yield repr(self.options), [action.help for action in self.arg_parser._actions]
            yield "shared", self.options.setup is Mine([]).options.setup
        """,
        top=top,
        text="x\n",
    )
    assert pairs(both_ways("in"))[1] == ("shared", False)


def test_a_script_that_is_its_own_combiner():
    job(
        TELLING,
        start="""
        if "--combiner" in sys.argv: print(*reversed(sys.stdin.readlines()), sep="", end="")
        else: Mine.run()
        """,
    )
    assert pairs(both_ways("in")) == [("a", [3, 1, 1]), ("b", [2, 0]), ("c", [0])]


@pytest.mark.parametrize(
    "statement",
    [
        "sys.stdin = open('/dev/stdin')",
        "sys.stdin = open(0, encoding='utf-8')",
        "sys.stdin = io.TextIOWrapper(sys.stdin.buffer, 'utf-8')",
        "sys.stdout.buffer.write(sys.stdin.buffer.readline())",
        "sys.stdin = io.TextIOWrapper(os.popen('cat').detach())",
        "os.execvp('cat', ['cat'])",
        "assert sys.stdin.name == '<stdin>' and sys.stdin.fileno() == 0",
    ],
)
def test_a_combiners_input_is_plain_lines_to_whatever_reads_it(statement):
    job(
        """
        def mapper(self, _, line): return ((number % 7, 1) for number in range(70_000))
        def reducer(self, key, values): yield key, sum(values)
        combiner = reducer
        """,
        top=f"import io\nif '--combiner' in sys.argv: {statement}",
        text="x\n",
    )
    assert pairs(ours("in")) == [(key, 10_000) for key in range(7)]


def patched_at(place, patch):
    """TELLING, with a statement run at the top of the script or in one of its methods."""
    top = "stock_dumps, stock_loads = json.dumps, json.loads\n"
    top += f"def patch(): {patch}\n"
    places = {
        "top": "patch()",
        "mapper_init": "def mapper_init(self): patch()",
        "combiner_init": "def combiner_init(self): self.keys = []; patch()",
        "reducer_init": "def reducer_init(self): patch()",
        "mid-mapper": "def mapper(self, *_): yield from [('a', 1)] * 2; patch(); yield 'a', 1",
    }
    job(TELLING + places[place], top=top)


@pytest.mark.parametrize(
    ("place", "patch"),
    [
        ("top", "json.dumps = lambda value: stock_dumps(value).upper()"),
        ("top", "StandardJSONProtocol.write = lambda self, k, v: b'7\\t7'"),
        ("top", "json.dumps.__kwdefaults__['separators'] = ',:'"),
        ("mapper_init", "json.JSONEncoder.encode = lambda self, value: '7'"),
        ("mid-mapper", "StandardJSONProtocol._dumps = lambda self, value: b'7'"),
        ("combiner_init", "json.loads = lambda text: [stock_loads(text)]"),
        ("combiner_init", "json.loads.__kwdefaults__['parse_int'] = float"),
        ("reducer_init", "json._default_encoder.item_separator = ','"),
        ("reducer_init", "json.JSONDecoder.decode = lambda self, text: text"),
    ],
)
def test_patched_json(place, patch):
    patched_at(place, "pass")
    unpatched = ours("in")
    patched_at(place, patch)
    assert both_ways("in") != unpatched


def test_a_default_for_json_may_come_at_any_time():
    job("""
        def mapper(self, _, line):
            yield from (("k", 1) for _ in range(1000))
            json.JSONEncoder.default = lambda self, value: len(value)
            yield "k", {1, 2, 3}
        def reducer(self, key, values): yield key, sum(values)
        combiner = reducer
        """)
    assert pairs(both_ways("in")) == [("k", 2006)]


def test_a_patch_too_late_to_place_is_a_failure():
    job("""
        def mapper(self, _, line):
            yield from (("k", 1) for _ in range(1000))
            json.dumps = lambda value: "7"
        """)
    result = run(MRJOB, "job.py", "in")
    assert (result.returncode, result.stdout) == (1, b"")
    assert b"part of the way through a task" in result.stderr


@pytest.mark.parametrize(
    ("protocol", "mapper", "expected"),
    [
        pytest.param(
            """
            class P:
                def write(self, key, value): return f"{key[0]}\\t{key[1]}\\t{value}".encode()
                def read(self, line):
                    *key, value = line.decode().split("\\t")
                    return key, int(value)
            """,
            "[(['m', 'x'], 1), (['m', 'x'], 2), (['m', 'y'], 4)]",
            [3, 4],
            id="a key of two fields",
        ),
        pytest.param(
            """
            class P(JSONProtocol):
                def _loads(self, text): return super()._loads(text.lower())
            """,
            "[('A', 1), ('a', 2), (1, 4), (1.0, 8)]",
            [3, 12],
            id="a subclass",
        ),
        pytest.param(
            """
            def P():
                protocol = JSONProtocol()
                protocol._dumps = lambda value: json.dumps(value).lower().encode()
                return protocol
            P = staticmethod(P)
            """,
            "[('A', 1), ('b', 2), ('a', 4)]",
            [5, 2],
            id="a patched instance",
        ),
        pytest.param(
            """
            P = PickleProtocol
            class Key:
                def __init__(self, text): self.text = text
                def __eq__(self, other): return True
            """,
            "[(Key('a'), 1), (Key('b'), 2)]",
            [3],
            id="equal objects that pickle differently",
        ),
        pytest.param(
            """
            P = ReprProtocol
            class Spaced:
                def __repr__(self): return "(\\t8)"
            """,
            "[('k', 1), ('k', 2), ('k', Spaced()), ('k', 4)]",
            [15],
            id="a repr with a tab",
        ),
        pytest.param(
            "P = JSONProtocol",
            "[(-0.0, 1), (0.0, 2), (float('nan'), 4), (float('nan'), 8)]",
            [3, 12],
            id="zeros and NaNs",
        ),
    ],
)
def test_keys_are_grouped_as_mrjob_groups_them(protocol, mapper, expected):
    job(
        f"""
        INTERNAL_PROTOCOL = P
        def mapper(self, _, line): return {mapper}
        def combiner(self, key, values): yield key, sum(values)
        def reducer(self, key, values): yield None, sum(values)
        """,
        top=protocol,
        text="x\n",
    )
    assert [total for _, total in pairs(both_ways("in"))] == expected


@pytest.mark.parametrize("environment", [BUFFERED, UNBUFFERED], ids=["buffered", "unbuffered"])
@pytest.mark.parametrize(
    "statement",
    [
        "print('\"k\"\\t3')",
        "write(b'\"k\"\\t3\\n')",
        "os.system('''printf '\"k\"\\\\t3\\\\n' ''')",
        "sys.stdout.flush(); yield 'k', 3; sys.stdout.flush(); os._exit(0)",
    ],
    ids=["print", "bound write", "subprocess", "sudden exit"],
)
def test_what_a_mapper_writes_keeps_its_place(statement, environment):
    job(
        f"""
        def mapper(self, _, line):
            yield from [("k", 1), ("k", 2)]
            {statement}
            yield from [("k", 4), ("k", 5)]
        def combiner(self, key, values): yield key, list(values)
        def reducer(self, key, values): yield from ((key, value) for value in values)
        """,
        top="write = sys.stdout.buffer.write",
        text="x\n",
    )
    [(_, values)] = pairs(both_ways("in", env=environment))
    assert {1, 2, 3} <= set(values)


def test_a_protocol_that_raises_stopiteration_does_not_end_the_input():
    job(
        """
        class INPUT_PROTOCOL:
            def read(self, line): return None, next(iter(line.split())).decode()
        def mapper(self, _, word): yield word, 1
        """,
        text="a\n\nb\n",
    )
    result = run(MRJOB, "job.py", "in")
    assert (result.returncode, result.stdout) == (1, b"")
    assert b"StopIteration" in result.stderr


def test_a_sudden_exit_loses_nothing_that_was_unbuffered():
    job("def mapper(self, _, line): yield line, 1; os._exit(0)", text="x\n")
    assert pairs(both_ways("in", env=UNBUFFERED)) == [("x", 1)]


def test_batches_pass_through_setup_and_filters():
    job(TELLING + "def mapper_pre_filter(self): return 'cat'")
    Path("note").touch()
    assert pairs(both_ways("--setup", "test -e note#", "in")) == TOLD
