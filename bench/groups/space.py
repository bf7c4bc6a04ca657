"""A year of daily snapshots of a tenth of the users, against the same history merged as deltas."""

from collections.abc import Iterator

from bench.duck import digest_table
from bench.files import size_of
from bench.harness import Bench, require_equal
from bench.results import Ratio, Result, Table
from bench.users import FLAT, JOB, date_of, generated

ORDER = 100


def run(bench: Bench) -> Iterator[Result]:
    users = bench.users // 10
    tables = {kind: bench.scratch / kind for kind in ("snapshot", "delta")}
    batch = bench.scratch / "batch.h5"
    segments = {}
    for kind, table in tables.items():
        options = (*JOB, "--retain", "0s", *(["--snapshot"] if kind == "snapshot" else []))
        bench.zipper(
            "init", table, generated(bench, "users", "csv", users=users), "--date", date_of(0), *options
        )
        counts = []
        for day in range(1, bench.days + 1):
            bench.zipper("generate", kind, "--users", users, "--day", day, "-o", batch)
            counts.append(bench.summary("merge", table, batch, "--date", date_of(day), *options)["segments"])
        bench.zipper("vacuum", table)
        segments[kind] = counts
    require_equal({kind: digest_table(bench, table, FLAT) for kind, table in tables.items()})

    sizes = size_of(tables["snapshot"]) / 1e6, size_of(tables["delta"]) / 1e6
    work = f"space of {bench.days} snapshots of {users:,} users"
    yield Ratio(work, "the same history as deltas", *sizes, must=1.2, goal=1, at_most=True, unit="MB")
    marks = sorted({min(mark, bench.days) for mark in (4, 16, 64, 256, bench.days)})
    yield Table(
        "The most segments that the table had",
        ["Merged as", *(f"By day {mark}" for mark in marks)],
        [[kind, *(str(max(counts[:mark])) for mark in marks)] for kind, counts in segments.items()],
    )
