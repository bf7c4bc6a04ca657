"""A full snapshot with 1% changed: every row is compared, and missing keys are closed."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from bench.duck import digest_sql, digest_table, read_csv, timed_sql
from bench.files import copy_table, size_of
from bench.harness import Bench, Contender
from bench.results import Result, versus
from bench.users import FLAT, JOB, OPEN, USER, date_of, generated, load_sql, opened_on

ORDER = 50


def snapshot_sql(snapshot: Path) -> str:
    """One pass over the file finds the new, changed and deleted keys."""
    differs = " OR ".join(f"s.{name} IS DISTINCT FROM u.{name}" for name in USER)
    return f"""
        BEGIN;
        CREATE TEMP TABLE changes AS SELECT u.id AS old_id, s.*
        FROM {read_csv(snapshot, USER)} AS s
        FULL JOIN (FROM users WHERE end_date = {OPEN}) AS u ON s.id = u.id
        WHERE {differs};
        UPDATE users SET end_date = DATE '{date_of(0)}'
        FROM changes WHERE users.id = changes.old_id AND users.end_date = {OPEN};
        INSERT INTO users {opened_on(1, "(SELECT * EXCLUDE (old_id) FROM changes WHERE id IS NOT NULL)")};
        COMMIT;"""


def run(bench: Bench) -> Iterator[Result]:
    first, snapshot = generated(bench, "users", "csv"), generated(bench, "snapshot", "csv", day=1)
    base_database = bench.cached("first.duckdb", lambda path: timed_sql(bench, load_sql(first), path))
    base, table, database = (bench.scratch / name for name in ("base", "users", "snapshot.duckdb"))
    bench.zipper("init", base, first, "--snapshot", "--date", date_of(0), *JOB)
    ours, peer = bench.race(
        Contender(
            "zipper",
            lambda _: bench.timed("merge", table, snapshot, "--snapshot", "--date", date_of(1)),
            lambda: digest_table(bench, table, FLAT),
            prepare=lambda _: copy_table(base, table),
            reads=[snapshot, base],
        ),
        Contender(
            "DuckDB",
            lambda _: timed_sql(bench, snapshot_sql(snapshot), database),
            lambda: digest_sql(bench, "users", FLAT, database),
            prepare=lambda _: shutil.copy(base_database, database),
            reads=[snapshot],
            writes=database,
        ),
    )
    ours.limit_seconds = bench.limit_seconds(
        size_of(snapshot) + size_of(base), size_of(table) - size_of(base)
    )
    yield versus("merge --snapshot, 1% changed", ours, peer, must=2, goal=4)
