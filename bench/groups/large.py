"""init, merge and rewrite, once each on ten times the users, with their rows verified by DuckDB."""

from collections.abc import Iterator

from bench.duck import digest_file, digest_sql, digest_table, read_csv, read_parquet
from bench.files import remove
from bench.harness import Bench, require_equal, say
from bench.results import Result, Table
from bench.users import FLAT, JOB, USER, date_of, delta, opened_on, rewritten

ORDER = 140


def run(bench: Bench) -> Iterator[Result]:
    users = bench.users * 10
    first, table, old, new = (bench.scratch / name for name in ("users.csv", "users", "old", "new.h5"))
    changes, ranks = delta(bench, 1, users), ("-n", bench.cores)
    bench.zipper("generate", "users", "--users", users, "-o", first, *ranks)
    loaded = digest_sql(bench, f"({opened_on(0, read_csv(first, USER))})", FLAT)
    rows = []

    def record(expected: tuple[int, int], *arguments: object) -> None:
        summary = bench.summary(*arguments, *ranks)
        figures = [f"{summary['wall_seconds']:.2f}", f"{summary['peak_memory_bytes'] / 1e6:,.0f}"]
        rows.append([f"`{bench.last_command}`", *figures, f"{expected[0]:,}", f"{expected[1] % 2**64:016x}"])
        say(" ".join(rows[-1]))

    record(loaded, "init", table, first, "--date", date_of(0), *JOB)
    remove(first)
    bench.zipper("export", table, "--format", "parquet", "-o", f"{old}/")
    require_equal({"DuckDB": loaded, "init": digest_file(bench, old, FLAT)})

    merged = digest_sql(bench, rewritten(read_parquet(old), read_csv(changes, USER), 1), FLAT)
    record(merged, "merge", table, changes, "--date", date_of(1))
    require_equal({"DuckDB": merged, "merge": digest_table(bench, table, FLAT)})
    remove(table, bench.scratch / "digest")

    record(merged, "rewrite", old, changes, "--date", date_of(1), *JOB, "-o", new)
    require_equal({"DuckDB": merged, "rewrite": digest_file(bench, new, FLAT)})
    yield Table(
        f"{users:,} users, one state each before the delta; counts and checksums equal DuckDB's",
        ["Command", "Seconds", "Peak MB a rank", "Rows after", "Checksum"],
        rows,
    )
