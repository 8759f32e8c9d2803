"""The questions about tables, as a user of DuckDB or Polars would put them.

`python -m benchmarks.table_peers TOOL QUESTION FILE [RIGHT]` writes the answer to stdout.
"""

from __future__ import annotations

import sys

_LOG = """(SELECT strptime(column3[2:12], '%d/%b/%Y')::DATE AS day,
    split_part(column5, ' ', 2) AS path
    FROM read_csv($path, delim = ' ', quote = '"', header = false))"""
_SQL = {
    "few": "SELECT id1, id2, sum(v1) FROM read_csv($path) GROUP BY ALL ORDER BY ALL",
    "many": """SELECT id3, count(*), sum(v1), max(v2) FROM read_csv($path)
        GROUP BY ALL ORDER BY ALL""",
    "median": """SELECT id4, id5, median(v2), count(DISTINCT id6) FROM read_csv($path)
        GROUP BY ALL ORDER BY ALL""",
    "rows": "FROM read_csv($path) ORDER BY id4, v3 DESC",
    "events": """SELECT "user".country, count(*), sum(ms) FROM read_json($path)
        GROUP BY ALL ORDER BY ALL""",
    "weblog": f"""SELECT day, path, count(*) AS hits FROM {_LOG} GROUP BY day, path
        QUALIFY row_number() OVER (PARTITION BY day ORDER BY hits DESC, path) <= 50
        ORDER BY day, hits DESC, path""",
    "p95": """SELECT split_part(split_part(column05, ' ', 2), '?', 1) AS page,
        round(quantile_cont(column10, 0.95), 6)
        FROM read_csv($path, delim = ' ', quote = '"', header = false) GROUP BY ALL ORDER BY ALL""",
    "levels": """SELECT split_part(split_part(line, ' level=', 2), ' ', 1), count(*)
        FROM read_csv($path, delim = '\t', quote = '', auto_detect = false,
        columns = {'line': 'text'})
        GROUP BY ALL ORDER BY ALL""",
    "columns": "SELECT order_id, placed, amount FROM read_csv($path, all_varchar = true)",
    "to-jsonl": "FROM read_csv($path)",
    "to-csv": "SELECT order_id, customer, store, placed, amount, note FROM read_json($path)",
    "firsts": """FROM read_csv($path)
        QUALIFY row_number() OVER (PARTITION BY customer ORDER BY order_id) = 1
        ORDER BY order_id""",
    "split": "FROM read_csv($path)",
    "groups": """SELECT id3, id6, count(*), sum(v1) FROM read_csv($path)
        GROUP BY ALL ORDER BY id3, id6""",
}
# Rows that tie must stay in their order, which is that of order_id.
_JOIN_SQL = {
    "inner": """FROM read_csv($path) l JOIN read_csv($right) r USING (customer)
        ORDER BY customer, order_id""",
    "anti": """FROM read_csv($path) l ANTI JOIN read_csv($right) r USING (customer)
        ORDER BY customer, order_id""",
    "diff": """SELECT CASE WHEN r.customer IS NULL THEN 'added'
        WHEN l.customer IS NULL THEN 'removed' ELSE 'changed' END, customer,
        coalesce(l.name, r.name) AS name, coalesce(l.country, r.country) AS country
        FROM read_csv($path) l FULL JOIN read_csv($right) r USING (customer)
        WHERE (l.name, l.country) IS DISTINCT FROM (r.name, r.country) ORDER BY customer""",
    "by-region": """SELECT region, round(sum(amount), 2)
        FROM read_csv($path) l JOIN read_csv($right) r USING (store)
        GROUP BY ALL ORDER BY ALL""",
    "by-country": """SELECT country, round(sum(amount), 2)
        FROM read_csv($path) l JOIN read_csv($right) r USING (customer)
        GROUP BY ALL ORDER BY ALL""",
}


def run_duckdb(question: str, path: str, right: str = "") -> None:
    import duckdb

    with duckdb.connect(config={"threads": 2}) as connection:
        connection.execute("SET enable_progress_bar = false")
        style = "format json" if question == "to-jsonl" else "header"
        target = f"'/dev/stdout' ({style}, use_tmp_file false)"
        if question == "split":
            target = "'folder' (header, partition_by store, write_partition_columns)"
        paths = {"path": path, "right": right} if right else {"path": path}
        connection.execute(f"COPY ({(_SQL | _JOIN_SQL)[question]}) TO {target}", paths)


def run_polars(question: str, path: str, right: str = "") -> None:
    import polars
    from polars import col

    def grouped(rows: polars.LazyFrame, keys: str, *aggregates: polars.Expr) -> polars.LazyFrame:
        return rows.group_by(keys.split()).agg(aggregates).sort(keys.split())

    if question == "to-jsonl":
        polars.scan_csv(path).sink_ndjson(sys.stdout.buffer)
        return
    if right:
        on, key = "store" if question == "by-region" else "customer", question.removeprefix("by-")
        rows, others = polars.scan_csv(path), polars.scan_csv(right)
        if question in ("inner", "anti"):
            joined = rows.join(others, on, "anti" if question == "anti" else "inner")
            answer = joined.sort("customer", "order_id")
        else:
            answer = grouped(rows.join(others, on), key, col("amount").sum().round(2))
    elif question == "to-csv":
        answer = polars.scan_ndjson(path)
    elif question == "columns":
        answer = polars.scan_csv(path, infer_schema=False).select("order_id", "placed", "amount")
    elif question == "events":
        rows = polars.scan_ndjson(path).select(col("user").struct["country"], "ms")
        answer = grouped(rows, "country", polars.len(), col("ms").sum())
    elif question == "weblog":
        rows = polars.scan_csv(path, separator=" ", has_header=False).select(
            day=polars.nth(3).str.slice(1, 11).str.to_date("%d/%b/%Y"),
            path=polars.nth(5).str.split(" ").list.get(1),
        )
        hits = rows.group_by("day", "path").len()
        ranked = hits.sort("day", "len", "path", descending=[False, True, False])
        answer = ranked.group_by("day", maintain_order=True).head(50)
    else:
        rows = polars.scan_csv(path)
        answer = {
            "few": grouped(rows, "id1 id2", col("v1").sum()),
            "many": grouped(rows, "id3", polars.len(), col("v1").sum(), col("v2").max()),
            "median": grouped(rows, "id4 id5", col("v2").median(), col("id6").n_unique()),
            "rows": rows.sort("id4", "v3", descending=[False, True]),
        }[question]
    answer.sink_csv(sys.stdout.buffer)


if __name__ == "__main__":
    tool, question, *paths = sys.argv[1:]
    {"DuckDB": run_duckdb, "Polars": run_polars}[tool](question, *paths)
