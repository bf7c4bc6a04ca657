"""The main workload: its files, its tables, and the SQL that a warehouse runs on it."""

import datetime
from pathlib import Path

from bench.duck import Columns, literal, read_csv, read_parquet, timed_sql
from bench.harness import ROOT, Bench

JOB = ("--job", ROOT / "jobs/user_info.toml")
# For text that DuckDB reads back as dates.
PLAIN_END = ("--open-end", "9999-12-31")
OPEN = "DATE '9999-12-31'"

USER: Columns = {
    "id": "BIGINT",
    **dict.fromkeys(["login_name", "nick_name", "name", "phone_num", "email", "gender"], "VARCHAR"),
    "user_level": "INTEGER",
    "birthday": "DATE",
    "create_time": "TIMESTAMP",
    "operate_time": "TIMESTAMP",
}
DATES: Columns = {"start_date": "DATE", "end_date": "DATE"}
FLAT = USER | DATES


def date_of(day: int) -> datetime.date:
    return datetime.date(2020, 6, 14) + datetime.timedelta(day)


def generated(bench: Bench, kind: str, extension: str, day: int = 0, users: int | None = None) -> Path:
    users = users or bench.users
    arguments = (
        "generate",
        kind,
        "--users",
        users,
        "--day",
        day,
        "-n",
        1 if kind == "delta" else bench.cores,
    )
    return bench.cached(
        f"{kind}-{users}-{day}.{extension}", lambda path: bench.zipper(*arguments, "-o", path)
    )


def delta(bench: Bench, day: int, users: int | None = None) -> Path:
    return generated(bench, "delta", "csv", day, users)


def history_table(bench: Bench, users: int | None = None) -> Path:
    """The generated history in a table directory. Copy it before changing it."""
    flat = generated(bench, "history", "parquet", users=users)
    name = f"table-{users or bench.users}"
    return bench.cached(
        name, lambda path: bench.zipper("import", path, flat, *JOB, *PLAIN_END), until_rebuilt=True
    )


def history_database(bench: Bench) -> Path:
    """The same in DuckDB, as the table `users`."""
    sql = f"CREATE TABLE users AS FROM {read_parquet(generated(bench, 'history', 'parquet'))}; CHECKPOINT"
    return bench.cached("history.duckdb", lambda path: timed_sql(bench, sql, path))


def opened_on(day: int, source: str) -> str:
    return f"SELECT *, DATE '{date_of(day)}' AS start_date, {OPEN} AS end_date FROM {source}"


def load_sql(users_csv: Path) -> str:
    return f"CREATE TABLE users AS {opened_on(0, read_csv(users_csv, USER))}; CHECKPOINT"


def merge_sql(delta_csv: Path, day: int) -> str:
    """The fastest form: it closes rows without comparing them, as every row here has changed."""
    return f"""
        BEGIN;
        CREATE OR REPLACE TEMP TABLE delta AS FROM {read_csv(delta_csv, USER)};
        UPDATE users SET end_date = DATE '{date_of(day - 1)}'
        FROM delta WHERE users.id = delta.id AND users.end_date = {OPEN};
        INSERT INTO users {opened_on(day, "delta")};
        COMMIT;"""


def rewritten(old: str, changes: str, day: int, key: str = "id") -> str:
    """The classic left join and union all, as a subquery."""
    return f"""(
        WITH delta AS MATERIALIZED (FROM {changes})
        SELECT old.* REPLACE (
            CASE WHEN changed AND old.end_date = {OPEN} THEN DATE '{date_of(day - 1)}' ELSE old.end_date END
            AS end_date)
        FROM {old} AS old LEFT JOIN (SELECT {key}, true AS changed FROM delta) USING ({key})
        UNION ALL {opened_on(day, "delta")})"""


def slice_sql(day: int, to: Path, options: str = "FORMAT csv") -> str:
    rows = f"FROM users WHERE DATE '{date_of(day)}' BETWEEN start_date AND end_date"
    return f"COPY ({rows}) TO {literal(to)} ({options});"
