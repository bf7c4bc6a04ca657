"""Thirty daily merges with their compactions, then one slice: the cost of comparing late is included."""

import shutil
from collections.abc import Iterator

from bench.duck import digest_file, timed_sql
from bench.files import copy_table
from bench.harness import Bench, Contender
from bench.results import Result, versus
from bench.users import FLAT, date_of, delta, history_database, history_table, merge_sql, slice_sql

ORDER = 20
DAYS = 30


def run(bench: Bench) -> Iterator[Result]:
    deltas = {day: delta(bench, day) for day in range(1, DAYS + 1)}
    base, base_database = history_table(bench), history_database(bench)
    table, database, out = (bench.scratch / name for name in ("users", "month.duckdb", "slice.csv"))
    sql = "".join(merge_sql(path, day) for day, path in deltas.items()) + slice_sql(DAYS, out)

    def ours(_: int) -> float:
        merges = sum(
            bench.timed("merge", table, path, "--date", date_of(day)) for day, path in deltas.items()
        )
        return merges + bench.timed("export", table, "--as-of", date_of(DAYS), "-o", out)

    timings = bench.race(
        Contender(
            "zipper",
            ours,
            lambda: digest_file(bench, out, FLAT),
            prepare=lambda _: copy_table(base, table),
            reads=[table, *deltas.values()],
            writes=out,
        ),
        Contender(
            "DuckDB",
            lambda _: timed_sql(bench, sql, database),
            lambda: digest_file(bench, out, FLAT),
            prepare=lambda _: shutil.copy(base_database, database),
            reads=[*deltas.values()],
            writes=out,
        ),
    )
    timings[0].command = f"zipper merge users DELTA --date DAY, {DAYS} times; {timings[0].command}"
    yield versus("30 daily merges, then one slice to CSV", *timings, must=2, goal=4)
