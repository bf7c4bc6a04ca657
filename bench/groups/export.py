"""A slice as of a day, to CSV, HDF5 and Parquet parts; and the size of the table."""

from collections.abc import Iterator

from bench.duck import digest_file, literal, timed_sql
from bench.files import size_of
from bench.harness import Bench, Contender
from bench.results import Ratio, Result, versus
from bench.users import FLAT, date_of, history_database, history_table, slice_sql

ORDER = 60
DAY = -7


def run(bench: Bench) -> Iterator[Result]:
    table, database = history_table(bench), history_database(bench)

    def ours(name: str, *options: str) -> Contender:
        out = bench.scratch / name
        target = f"{bench.scratch}/{name}"
        return Contender(
            f"zipper to {name}",
            lambda _: bench.timed("export", table, "--as-of", date_of(DAY), *options, "-o", target),
            lambda: digest_file(bench, out, FLAT),
            reads=[table],
            writes=out,
        )

    def duck(label: str, name: str, options: str) -> Contender:
        out = bench.scratch / name
        return Contender(
            label,
            lambda _: timed_sql(bench, slice_sql(DAY, out, options), database),
            lambda: digest_file(bench, out, FLAT),
            reads=[database],
            writes=out,
        )

    csv, duck_csv, h5, duck_parts, parts = bench.race(
        ours("slice.csv"),
        duck("DuckDB to CSV", "slice.csv", "FORMAT csv"),
        ours("slice.h5"),
        duck("DuckDB to Parquet (zstd)", "parts", "FORMAT parquet, COMPRESSION zstd, PER_THREAD_OUTPUT"),
        ours("parts/", "--format", "parquet"),
    )
    yield versus("export --as-of to CSV", csv, duck_csv, must=1.5, goal=3)
    yield versus("export --as-of to HDF5", h5, duck_csv, must=1.5, goal=3)
    yield versus("export --as-of to Parquet parts", parts, duck_parts, must=1, goal=2)

    packed = bench.cached(
        "zstd.parquet",
        lambda path: timed_sql(bench, f"COPY users TO {literal(path)} (COMPRESSION zstd)", database),
    )
    sizes = size_of(table) / 1e6, size_of(packed) / 1e6
    yield Ratio("table size", "DuckDB's Parquet with zstd", *sizes, must=1, goal=0.7, at_most=True, unit="MB")
