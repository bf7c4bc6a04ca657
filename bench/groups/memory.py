"""Peak memory of a rank, on data ten times the budget of all ranks together."""

from collections.abc import Iterator

from bench.duck import digest_file, digest_sql, read_csv
from bench.files import size_of
from bench.harness import Bench, require_equal
from bench.results import Ratio, Result, Table
from bench.users import FLAT, JOB, USER, date_of, delta, generated, opened_on, rewritten

ORDER = 90
ALLOWANCE_MB = 200
LEAST_BUDGET_BYTES = 16 << 20


def run(bench: Bench) -> Iterator[Result]:
    users, snapshot = generated(bench, "users", "csv"), generated(bench, "snapshot", "csv", day=1)
    changes = delta(bench, 1)
    budget_bytes = max(size_of(users) // 10 // bench.cores, LEAST_BUDGET_BYTES)
    table, old, exported, new = (
        bench.scratch / name for name in ("users", "old.parquet", "all.h5", "new.h5")
    )
    commands = {
        "init": ("init", table, users, "--snapshot", "--date", date_of(0), *JOB),
        "export, one segment": ("export", table, "-o", old),
        "merge --snapshot": ("merge", table, snapshot, "--snapshot", "--date", date_of(1)),
        "compact": ("compact", table),
        "export": ("export", table, "-o", exported),
        "rewrite": ("rewrite", old, changes, "--date", date_of(1), *JOB, "-o", new),
    }
    summaries = {
        name: bench.summary(*arguments, "--memory", budget_bytes, "-n", bench.cores)
        for name, arguments in commands.items()
    }
    expected = rewritten(f"({opened_on(0, read_csv(users, USER))})", read_csv(changes, USER), 1)
    found = {path.name: digest_file(bench, path, FLAT) for path in (exported, new)}
    require_equal({"DuckDB": digest_sql(bench, expected, FLAT), **found})

    peaks_mb = {name: summary["peak_memory_bytes"] / 1e6 for name, summary in summaries.items()}
    budget_mb = budget_bytes / 1e6
    must = (budget_mb + ALLOWANCE_MB) / budget_mb
    yield Ratio("peak memory of a rank", "--memory", max(peaks_mb.values()), budget_mb, must, 1, True, "MB")
    yield Table(
        f"{size_of(users) / 1e6:,.0f} MB of CSV on {bench.cores} ranks with {budget_mb:.0f} MB each",
        ["Command", "Peak MB", "Seconds"],
        [[name, f"{peak:.0f}", f"{summaries[name]['wall_seconds']:.2f}"] for name, peak in peaks_mb.items()],
    )
