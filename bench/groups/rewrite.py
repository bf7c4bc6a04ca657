"""A flat table and a delta to a new flat table, beside the left join and union all in DuckDB and Polars."""

import datetime
from collections.abc import Iterator
from pathlib import Path

import polars as pl

from bench.duck import digest_file, literal, read_csv, read_parquet, timed_sql
from bench.harness import Bench, Contender, seconds_of
from bench.results import Result, versus
from bench.users import FLAT, JOB, USER, date_of, delta, generated, history_table, rewritten

ORDER = 30

POLARS_TYPES: dict[str, pl.DataType] = {
    "BIGINT": pl.Int64(),
    "INTEGER": pl.Int32(),
    "VARCHAR": pl.String(),
    "DATE": pl.Date(),
    "TIMESTAMP": pl.Datetime("us"),
}


def rewrite_in_polars(old: Path, delta_csv: Path, new: Path) -> None:
    open_end = datetime.date(9999, 12, 31)
    changes = pl.read_csv(delta_csv, schema={name: POLARS_TYPES[kind] for name, kind in USER.items()}).lazy()
    closes = pl.col("changed") & (pl.col("end_date") == open_end)
    kept = (
        pl.scan_parquet(old)
        .join(changes.select("id", changed=pl.lit(True)), on="id", how="left")
        .with_columns(end_date=pl.when(closes).then(pl.lit(date_of(0))).otherwise("end_date"))
        .drop("changed")
    )
    opened = changes.with_columns(start_date=pl.lit(date_of(1)), end_date=pl.lit(open_end))
    pl.concat([kept, opened]).sink_parquet(new, compression="snappy", maintain_order=False)


def run(bench: Bench) -> Iterator[Result]:
    changes, by_id = delta(bench, 1), generated(bench, "history", "h5")
    # From the second night on, the old table is zipper's own output, which is in order of hash.
    own = bench.cached("own.h5", lambda path: bench.zipper("export", history_table(bench), "-o", path))
    history = read_parquet(generated(bench, "history", "parquet"))
    # All read the Parquet that DuckDB writes by default.
    old = bench.cached(
        "old.parquet", lambda path: timed_sql(bench, f"COPY (FROM {history}) TO {literal(path)}")
    )
    new = bench.scratch / "new.parquet"
    sql = f"COPY {rewritten(read_parquet(old), read_csv(changes, USER), 1)} TO {literal(new)}"

    def ours(name: str, source: Path, *options: object) -> Contender:
        out = new.with_suffix(source.suffix)
        return Contender(
            name,
            lambda _: bench.timed(
                "rewrite", source, changes, "--date", date_of(1), *JOB, "-o", out, *options
            ),
            lambda: digest_file(bench, out, FLAT),
            reads=[source, changes],
            writes=out,
        )

    h5, duck, parquet, polars, first_night, one_rank, parquet_on_one = bench.race(
        ours("zipper, HDF5", own, "-n", bench.cores),
        Contender(
            "DuckDB",
            lambda _: timed_sql(bench, sql),
            lambda: digest_file(bench, new, FLAT),
            reads=[old, changes],
            writes=new,
        ),
        ours("zipper, Parquet", old),
        Contender(
            "Polars",
            lambda _: seconds_of(lambda: rewrite_in_polars(old, changes, new)),
            lambda: digest_file(bench, new, FLAT),
            reads=[old, changes],
            writes=new,
        ),
        ours("zipper, HDF5 in order of id", by_id, "-n", bench.cores),
        ours("itself on one rank", own, "-n", 1),
        ours("itself, Parquet on one rank", old, "-n", 1),
    )
    yield versus("rewrite, its own HDF5 to HDF5", h5, duck, polars, must=1.5, goal=3)
    yield versus("rewrite, HDF5 in order of id to HDF5", first_night, duck, polars, must=1.5, goal=3)
    yield versus("rewrite, Parquet to Parquet", parquet, duck, polars, must=0.8, goal=2)
    yield versus(f"rewrite of HDF5 on {bench.cores} ranks", h5, one_rank, must=1.6, goal=1.9)
    yield versus(f"rewrite of Parquet on {bench.cores} ranks", parquet, parquet_on_one, must=1.6, goal=1.9)
