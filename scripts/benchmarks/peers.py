"""What a user would run instead: `python -m benchmarks.peers NAME FILE` writes to stdout."""

from __future__ import annotations

import sys
from operator import itemgetter

_CSV = "header = false, quote = '', escape = ''"
_COLUMNS = {
    "sort": "{line: 'VARCHAR'}",
    "sum": "{word: 'VARCHAR', n: 'BIGINT'}",
    "top": "{day: 'VARCHAR', path: 'VARCHAR', n: 'BIGINT'}",
}
_QUERIES = {
    "sort": "SELECT line FROM input ORDER BY line",
    "sum": "SELECT word, sum(n) FROM input GROUP BY word ORDER BY word",
    "top": """SELECT day, path, sum(n) AS hits FROM input GROUP BY day, path
        QUALIFY row_number() OVER (PARTITION BY day ORDER BY hits DESC, path) <= 50
        ORDER BY day, hits DESC, path""",
}


def run_duckdb(work: str, path: str) -> None:
    import duckdb

    csv = f"{_CSV}, delim = '{chr(1) if work == 'sort' else chr(9)}'"
    source = f"FROM read_csv($path, columns = {_COLUMNS[work]}, auto_detect = false, {csv})"
    query = f"WITH input AS ({source}) {_QUERIES[work]}"
    with duckdb.connect(config={"threads": 2}) as connection:
        connection.execute("SET enable_progress_bar = false")
        target = f"'/dev/stdout' ({csv.replace(' = ', ' ')}, use_tmp_file false)"
        connection.execute(f"COPY ({query}) TO {target}", {"path": path})


def run_polars(path: str) -> None:
    import polars

    schema = {"line": polars.String}
    lines = polars.scan_csv(path, separator="\1", has_header=False, quote_char=None, schema=schema)
    lines.sort("line").sink_csv(sys.stdout.buffer, include_header=False, quote_style="never")


def run_python(path: str) -> None:
    import msgpack

    with open(path, "rb") as file:
        pairs = sorted(msgpack.Unpacker(file), key=itemgetter(0))
    sys.stdout.buffer.writelines(map(msgpack.Packer().pack, pairs))


if __name__ == "__main__":
    name, path = sys.argv[1:]
    if name.startswith("duckdb-"):
        run_duckdb(name.removeprefix("duckdb-"), path)
    else:
        {"polars": run_polars, "python": run_python}[name](path)
