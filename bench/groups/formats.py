"""Rows a second of each reader (a whole `init`) and writer (a whole `export`), on a fifth of the users."""

from collections.abc import Iterator
from pathlib import Path

from bench.duck import digest_sql, digest_table, literal, read_csv, read_parquet, timed_sql
from bench.harness import Bench, Contender
from bench.results import Result, Table, Timing
from bench.users import JOB, USER, date_of, generated

ORDER = 110

HIVE = r"header = false, delim = E'\x01', nullstr = '\N', quote = ''"
# How DuckDB writes the formats that it has.
COPY_OPTIONS = {
    "csv": "FORMAT csv",
    "hive": f"FORMAT csv, {HIVE.replace(' =', '')}",
    "jsonl": "FORMAT json",
    "parquet": "FORMAT parquet, COMPRESSION zstd",
}
# One insert a user, at noon on the first day.
LOG_RECORDS = {
    "maxwell": "'shop' AS database, 'u' AS \"table\", 'insert' AS type, 1592136000 AS ts, "
    "id AS xid, u AS data",
    "canal": "[u] AS data, 'shop' AS database, 1592136000000 AS es, id, false AS isDdl, 'u' AS \"table\", "
    "'INSERT' AS type",
    "debezium": "NULL AS before, u AS after, "
    "{db: 'shop', 'table': 'u', ts_ms: 1592136000000} AS source, 'c' AS op",
}


def duck_source(name: str, path: Path) -> str | None:
    return {
        "csv": read_csv(path, USER),
        "csv.gz": read_csv(path, USER),
        "hive": read_csv(path, USER, HIVE),
        "jsonl": f"read_ndjson({literal(path)}, columns = {USER})",
        "parquet": read_parquet(path),
    }.get(name)


def time_writer(bench: Bench, name: str, table: Path, database: Path) -> list[Timing]:
    """Leaves zipper's file for the reader, whose rows are then checked."""
    out, peer_out = bench.scratch / f"users.{name}", bench.scratch / f"peer.{name}"
    export = ("export", table, "--columns", ",".join(USER), "--format", name, "-o", out)
    contenders = [Contender(f"zipper writing {name}", lambda _: bench.timed(*export))]
    if name in COPY_OPTIONS:
        sql = f"COPY users TO {literal(peer_out)} ({COPY_OPTIONS[name]})"
        contenders.append(Contender("DuckDB", lambda _: timed_sql(bench, sql, database), writes=peer_out))
    return bench.race(*contenders)


def time_reader(bench: Bench, name: str, expected: object) -> list[Timing]:
    path, table, database = (bench.scratch / file for file in (f"users.{name}", "read", "read.duckdb"))
    options = [
        "--input-format",
        name.removesuffix(".gz"),
        *(["--names", ",".join(USER)] if name == "hive" else []),
    ]
    init = ("init", table, path, "--date", date_of(0), "--timezone", "UTC", *JOB, *options)
    contenders = [
        Contender(
            f"zipper reading {name}",
            lambda _: bench.timed(*init),
            lambda: digest_table(bench, table, USER),
            writes=table,
        )
    ]
    if source := duck_source(name, path):
        sql = f"CREATE TABLE users AS FROM {source}; CHECKPOINT"
        contenders.append(
            Contender(
                "DuckDB",
                lambda _: timed_sql(bench, sql, database),
                lambda: digest_sql(bench, "users", USER, database),
                writes=database,
            )
        )
    return bench.race(*contenders, expected=expected)


def run(bench: Bench) -> Iterator[Result]:
    users = bench.users // 5
    source = generated(bench, "users", "csv", users=users)
    table, database = bench.scratch / "table", bench.scratch / "source.duckdb"
    bench.zipper("init", table, source, "--date", date_of(0), *JOB)
    timed_sql(bench, f"CREATE TABLE users AS FROM {read_csv(source, USER)}", database)
    expected = digest_sql(bench, "users", USER, database)

    def rates(timings: list[Timing]) -> list[str]:
        return [*(f"{users / timing.seconds / 1e6:.2f}" for timing in timings), "", ""][:2]

    rows = []
    for name in ("csv", "hive", "jsonl", "parquet", "orc", "h5", "csv.gz", *LOG_RECORDS):
        path = bench.scratch / f"users.{name}"
        written = []
        if name in LOG_RECORDS:
            timed_sql(
                bench,
                f"COPY (SELECT {LOG_RECORDS[name]} FROM users u) TO {literal(path)} (FORMAT json)",
                database,
            )
        elif name == "csv.gz":
            timed_sql(bench, f"COPY users TO {literal(path)}", database)
        else:
            written = time_writer(bench, name, table, database)
        rows.append([name, *rates(time_reader(bench, name, expected)), *rates(written)])
        path.unlink()
    header = ["Format", "zipper init", "DuckDB load", "zipper export", "DuckDB COPY"]
    yield Table(f"Million rows a second, whole commands on {users:,} rows", header, rows)
