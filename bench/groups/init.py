"""The first load from CSV."""

from collections.abc import Iterator

from bench.duck import digest_sql, digest_table, timed_sql
from bench.harness import Bench, Contender
from bench.results import Result, versus
from bench.users import FLAT, JOB, date_of, generated, load_sql

ORDER = 40


def run(bench: Bench) -> Iterator[Result]:
    users = generated(bench, "users", "csv")
    table, database = bench.scratch / "users", bench.scratch / "loaded.duckdb"
    ours, peer = bench.race(
        Contender(
            "zipper",
            lambda _: bench.timed("init", table, users, "--date", date_of(0), *JOB),
            lambda: digest_table(bench, table, FLAT),
            reads=[users],
            writes=table,
        ),
        Contender(
            "DuckDB",
            lambda _: timed_sql(bench, load_sql(users), database),
            lambda: digest_sql(bench, "users", FLAT, database),
            reads=[users],
            writes=database,
        ),
    )
    yield versus("init from CSV", ours, peer, must=1.5, goal=3)
