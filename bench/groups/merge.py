"""The daily merge, beside DuckDB's update in place, and on a table a tenth of the size."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from bench.duck import digest_sql, digest_table, timed_sql
from bench.files import copy_table, size_of
from bench.harness import Bench, Contender
from bench.results import Result, versus
from bench.users import FLAT, date_of, delta, history_database, history_table, merge_sql

ORDER = 10


def run(bench: Bench) -> Iterator[Result]:
    # Each run merges the next day, which saves copying the database again.
    deltas = [delta(bench, number + 1) for number in range(bench.runs)]
    base, small_base = history_table(bench), history_table(bench, bench.users // 10)
    table = copy_table(base, bench.scratch / "users")
    database = Path(shutil.copy(history_database(bench), bench.scratch))

    def merge(into: Path, number: int) -> float:
        return bench.timed("merge", into, deltas[number], "--date", date_of(number + 1))

    ours, peer = bench.race(
        Contender(
            "zipper",
            lambda number: merge(table, number),
            lambda: digest_table(bench, table, FLAT),
            reads=deltas,
        ),
        Contender(
            "DuckDB",
            lambda number: timed_sql(bench, merge_sql(deltas[number], number + 1), database),
            lambda: digest_sql(bench, "users", FLAT, database),
            reads=[database, *deltas],
        ),
    )

    def first_merge(name: str, of: Path) -> Contender:
        return Contender(name, lambda _: merge(table, 0), prepare=lambda _: copy_table(of, table))

    small, large = bench.race(
        first_merge("itself on a tenth of the table", small_base),
        first_merge("zipper", base),
        runs=3 * bench.runs,
    )
    ours.limit_seconds = bench.limit_seconds(size_of(deltas[0]), size_of(table) - size_of(base))
    must, goal = (6, 12) if bench.users >= 100_000_000 else (2, 4)
    yield versus(f"merge, {bench.users / 1e6:g} M users", ours, peer, must=must, goal=goal)
    yield versus("merge, same delta, table ten times larger", large, small, must=1.5, goal=1.1, at_most=True)
